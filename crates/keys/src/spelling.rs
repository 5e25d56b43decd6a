//! The right spelling of keys that were written in some other way. It is only ever offered in an
//! error: a guess is never pressed.

use crate::{Chord, Key};

/// Characters that stand for a key in menus and manuals, or whose X name reads like a key's (`cr`,
/// `hyphen`, `leftarrow`). Pressed, they would be typed.
const LOOKALIKES: &[(&str, &str)] = &[
    ("⌘", "cmd"),
    ("⌥", "option"),
    ("⌃⎈", "ctrl"),
    ("⎇", "alt"),
    ("⇧", "shift"),
    ("⊞❖", "super"),
    ("⏎↵↩⌤␍␊␤", "Return"),
    ("⇥↹␉", "Tab"),
    ("⌫␈", "BackSpace"),
    ("⌦␡", "Delete"),
    ("⎋␛", "Escape"),
    ("␣␠", "space"),
    ("⇪", "Caps_Lock"),
    ("⇞", "Page_Up"),
    ("⇟", "Page_Down"),
    ("↑⬆", "Up"),
    ("↓⬇", "Down"),
    ("←⬅", "Left"),
    ("→➡", "Right"),
    ("\u{ad}", "minus"),
    ("‸", "asciicircum"),
];
/// Names from other tools. `C`, `M` and `S` are Emacs's, and count only before a hyphen.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("mod", "cmd"),
    ("primary", "cmd"),
    ("cmdorctrl", "cmd"),
    ("commandorcontrol", "cmd"),
    ("controlormeta", "cmd"),
    ("strg", "ctrl"),
    ("c-", "ctrl"),
    ("m-", "alt"),
    ("s-", "shift"),
    ("ret", "Return"),
    ("spc", "space"),
];
/// Words around a key's name, as in `Key.enter` and `the Tab key`.
const FILLERS: &[&str] = &["key", "keys", "press", "the", "then", "and"];
const SEPARATORS: &str = "+＋-,;";
const BRACKETS: &str = "<>[]{}()\"'`";
/// Longer text is no shortcut, and may be a secret.
const LONGEST: usize = 48;

/// The name of the key that `character` would be taken for.
pub(crate) fn lookalike(character: char) -> Option<&'static str> {
    LOOKALIKES.iter().find(|(characters, _)| characters.contains(character)).map(|row| row.1)
}

/// The chords that `text` probably means: modifiers go with the key that follows them.
pub(crate) fn guess(text: &str) -> Option<Vec<Chord>> {
    if text.chars().nth(LONGEST).is_some() {
        return None;
    }
    let (mut chords, mut held) = (Vec::new(), Vec::new());
    for name in names(&words(text.trim())) {
        let is_modifier = name.parse::<Key>().ok()?.is_modifier();
        held.push(name);
        if !is_modifier {
            chords.push(Chord::parse(&held.join("+")).ok()?);
            held.clear();
        }
    }
    if !held.is_empty() {
        chords.push(Chord::parse(&held.join("+")).ok()?);
    }
    (!chords.is_empty()).then_some(chords)
}

/// The words and signs of `text`, without what only separates or encloses them.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
        let before = text[..text.len() - rest.len()].trim_end();
        let (word, after) = rest.split_at(length);
        // As in `ctrl--` and `ctrl + [`.
        let is_last_key = after.is_empty() && before.ends_with(['+', '-']);
        let only_divides = first.is_whitespace()
            || first == '.' && !after.is_empty()
            || !is_last_key && (SEPARATORS.contains(first) || BRACKETS.contains(first));
        if ["C", "M", "S"].contains(&word) && after.starts_with('-') && after.len() > 1 {
            words.push(&rest[..2]);
        } else if first == '^' && !after.is_empty() {
            words.push("ctrl");
        } else if !only_divides {
            words.push(word);
        }
        rest = after;
    }
    words
}

/// A key's name for each of `words`, or for two that make one name, such as `Page Down`.
fn names(words: &[&str]) -> Vec<String> {
    let (mut names, mut rest) = (Vec::new(), words);
    while let [word, after @ ..] = rest {
        rest = after;
        let joined = after.first().filter(|next| word.len() > 1 && next.len() > 1);
        let joined = joined.map(|next| format!("{word}_{next}"));
        if let Some(name) = joined.filter(|name| name.parse::<Key>().is_ok()) {
            names.push(name);
            rest = &after[1..];
        } else if !FILLERS.contains(&word.to_lowercase().as_str()) {
            names.push(name(word));
        }
    }
    names
}

fn name(word: &str) -> String {
    let foreign = FOREIGN_NAMES.iter().find(|(foreign, _)| foreign.eq_ignore_ascii_case(word));
    let character = word.parse::<Key>().ok().and_then(Key::to_char);
    if let Some(name) = foreign.map(|row| row.1).or(character.and_then(lookalike)) {
        return name.into();
    }
    // The DOM's codes, such as `KeyA` and `Digit1`.
    match word.strip_prefix("Key").or(word.strip_prefix("Digit")) {
        Some(character) if character.len() == 1 => character.to_lowercase(),
        _ => word.into(),
    }
}
