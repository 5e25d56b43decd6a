//! Keeping typed text out of what is written down. Logs, recordings and the live view all write
//! about an action through [`TypedText`], which knows what is private from the tool's definition.

use std::{borrow::Cow, cmp::Reverse};

use deskhand_keys::{Chord, Key};
use serde_json::{Map, Value};

use crate::{definition::Field, tools::Action};

const HIDDEN: &str = "[typed text]";
/// Shorter text would match inside ordinary words.
const SHORTEST_HIDDEN: usize = 3;
/// Credentials come first and in few pieces, so a document need not be searched line by line.
const PIECES: usize = 32;

/// Whether to keep what the agent types, and what else could hold a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypedText {
    /// Keep only its length.
    Omit,
    /// Keep this many characters of it.
    Clip(usize),
    /// Keep all of it.
    Keep,
}

impl TypedText {
    /// `action` as the JSON object that a recording stores.
    pub fn record(self, action: &Action) -> Value {
        self.object(action.fields())
    }

    /// `action` in words. Unless all text is kept, that is only the tool's name where the rest
    /// could hold typed text or the title of a window.
    pub fn describe(self, action: &Action) -> String {
        let is_public = action.tool().is_member() && private_texts(action.fields()).is_empty();
        if self == Self::Keep || is_public { action.to_string() } else { action.tool().to_string() }
    }

    /// A sentence about `action`, such as its intent or its error, without the action's own text
    /// if that is to be omitted.
    pub fn sentence(self, sentence: &str, action: &Action) -> String {
        let mut sentence = sentence.to_owned();
        if self != Self::Omit {
            return sentence;
        }
        let texts = private_texts(action.fields());
        let mut pieces: Vec<&str> = Vec::new();
        for text in &texts {
            pieces.push(text.trim());
            pieces.extend(text.split(['\n', '\t']).take(PIECES).map(str::trim));
        }
        pieces.retain(|piece| (SHORTEST_HIDDEN..=sentence.len()).contains(&piece.len()));
        pieces.sort_by_key(|piece| Reverse(piece.len()));
        for piece in pieces {
            sentence = sentence.replace(piece, HIDDEN);
        }
        sentence
    }

    /// Whether the notes in the result of `action` may be written down. Those of the extras report
    /// what is in windows and on the clipboard.
    pub fn keeps_notes_of(self, action: &Action) -> bool {
        self == Self::Keep || action.tool().is_member()
    }

    fn object(self, fields: Vec<Field>) -> Value {
        let mut object = Map::new();
        for field in fields {
            let (name, value) = match field {
                Field::Public(name, value) => (name, value),
                Field::PrivateText(text) => {
                    object.insert("length".into(), text.chars().count().into());
                    ("text", self.text(text))
                }
                Field::PrivateList(name, texts) => {
                    (name, texts.iter().map(|text| self.text(text)).collect())
                }
                Field::Chords(name, chords) => {
                    (name, chords.iter().map(|chord| self.chord(chord)).collect())
                }
                Field::Nested(name, items) => {
                    (name, items.into_iter().map(|fields| self.object(fields)).collect())
                }
            };
            if !value.is_null() {
                object.insert(name.into(), value);
            }
        }
        object.into()
    }

    fn text(self, text: &str) -> Value {
        match self {
            Self::Omit => Value::Null,
            Self::Clip(limit) => text.chars().take(limit).collect::<String>().into(),
            Self::Keep => text.into(),
        }
    }

    fn chord(self, chord: &Chord) -> Value {
        if self == Self::Omit && types_text(chord) { Value::Null } else { chord.to_string().into() }
    }
}

fn private_texts(fields: Vec<Field<'_>>) -> Vec<Cow<'_, str>> {
    let mut texts = Vec::new();
    for field in fields {
        match field {
            Field::Public(..) => {}
            Field::PrivateText(text) => texts.push(text.into()),
            Field::PrivateList(_, list) => texts.extend(list.iter().map(Cow::from)),
            Field::Chords(_, chords) => {
                if chords.iter().any(types_text) {
                    let keys = chords.iter().filter(|it| types_text(it)).flat_map(Chord::keys);
                    texts.push(keys.filter_map(|key| key.to_char()).collect());
                }
            }
            Field::Nested(_, items) => texts.extend(items.into_iter().flat_map(private_texts)),
        }
    }
    texts
}

/// Whether a printable key goes down before any modifier has made the chord a shortcut.
fn types_text(chord: &Chord) -> bool {
    let commands = |key: &&Key| matches!(key.either_side(), Key::CTRL | Key::ALT | Key::SUPER);
    // Dead keys, then the keypad's space, signs and digits.
    let prints = |key: &Key| {
        key.to_char().is_some()
            || matches!(key.keysym(), 0xfe50..=0xfe93 | 0xff80 | 0xffaa..=0xffb9 | 0xffbd)
    };
    chord.keys().iter().take_while(|key| !commands(key)).any(prints)
}
