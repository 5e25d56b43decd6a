//! Keeping typed text out of what is written down.

use deskhand_keys::{Chord, Key};

use crate::Action;

const HIDDEN: &str = "[typed text]";
/// Shorter text would match inside ordinary words.
const SHORTEST_HIDDEN: usize = 3;

impl Action {
    /// Takes this action's own text out of a sentence about it, such as its `intent`.
    pub fn hide_text_in(&self, sentence: &str) -> String {
        let mut texts: Vec<_> = self.steps().iter().flat_map(texts_of).collect();
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let texts = texts.iter().map(|text| text.trim());
        texts
            .filter(|text| (SHORTEST_HIDDEN..=sentence.len()).contains(&text.len()))
            .fold(sentence.to_owned(), |sentence, text| sentence.replace(text, HIDDEN))
    }
}

/// The text in a step: whole, and by line and field.
fn texts_of(step: &Action) -> Vec<String> {
    let whole = match step {
        Action::Type(text) => &text.string,
        Action::Clipboard(Some(text)) | Action::Read(Some(text)) => text,
        Action::Launch(Some(launch)) => return launch.args.clone(),
        Action::WaitFor(wait) => return wait.text.iter().cloned().collect(),
        _ => {
            let typed = step.chords().iter().filter(|chord| types_text(chord));
            return vec![typed.flat_map(Chord::keys).filter_map(|key| key.to_char()).collect()];
        }
    };
    // Credentials come first and in few pieces; a document need not be searched line by line.
    let pieces = whole.split(['\n', '\t']).take(32);
    pieces.chain([whole.as_str()]).map(str::to_owned).collect()
}

/// Whether a printable key goes down before any modifier has made the chord a shortcut.
pub fn types_text(chord: &Chord) -> bool {
    let commands = |key: &&Key| matches!(key.either_side(), Key::CTRL | Key::ALT | Key::SUPER);
    // Dead keys, then the keypad's space, signs and digits.
    let prints = |key: &Key| {
        key.to_char().is_some()
            || matches!(key.keysym(), 0xfe50..=0xfe93 | 0xff80 | 0xffaa..=0xffb9 | 0xffbd)
    };
    chord.keys().iter().take_while(|key| !commands(key)).any(prints)
}
