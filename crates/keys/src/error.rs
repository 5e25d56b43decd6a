use std::fmt;

use crate::{Chord, Sequence};

/// Why some text is not a key, a chord, a sequence or text that can be typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    /// The offending part, cut short and escaped. Empty when the kind says it all.
    excerpt: String,
    /// What to write, quoted. Empty when there is no telling.
    spelling: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No key was given.
    Empty,
    /// A word is not the name of a key.
    UnknownKey,
    /// A name matches several keys that differ only in letter case.
    AmbiguousKey,
    /// A number was given, which other tools read as a hardware key code.
    KeyCode,
    /// A `+` lacks a key on one side.
    MisplacedPlus,
    /// A chord has white space in it.
    SpaceInChord,
    /// A chord names a key twice.
    RepeatedKey,
    /// A modifier stands alone among other keys of a sequence, as in `ctrl a`.
    LoneModifier,
    /// A `+` or a comma stands alone between two keys that are not characters.
    StraySeparator,
    /// A character that stands for a key, such as `⌘` or `↑`, would be typed.
    Lookalike,
    /// Command or Option is named for a desktop that is no Mac.
    MacKey,
    /// A chord has more than [`Chord::MAX_KEYS`] keys.
    TooManyKeys,
    /// A sequence has more than [`Sequence::MAX_CHORDS`] chords.
    TooManyChords,
    /// Text to type holds a control character.
    ControlCharacter {
        /// Where it is, counting characters from 1.
        position: usize,
        /// The control character.
        character: char,
    },
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn quoting(kind: ErrorKind, text: &str) -> Self {
        const LONGEST: usize = 32;
        let mut characters = text.chars();
        let mut excerpt: String =
            characters.by_ref().take(LONGEST).flat_map(char::escape_default).collect();
        if characters.next().is_some() {
            excerpt.push_str("...");
        }
        Self { excerpt, ..kind.into() }
    }

    /// Offers `meant` in place of `text`, unless that would be a wild guess.
    pub(crate) fn misspelling(self, text: &str, meant: &[Chord]) -> Self {
        let has_spaces = text.trim().contains(char::is_whitespace);
        match self.kind {
            // `ctrl+` and `ctrl++a` may have lost a key.
            ErrorKind::MisplacedPlus if !has_spaces => self,
            _ => self.meaning(meant),
        }
    }

    /// Offers `chords` as what to write.
    pub(crate) fn meaning(self, chords: &[Chord]) -> Self {
        let written =
            |chords: &[Chord]| chords.iter().map(Chord::to_string).collect::<Vec<_>>().join(" ");
        let elsewhere: Vec<_> = chords.iter().map(Chord::off_mac).collect();
        let mut spelling = format!(r#""{}""#, written(&elsewhere));
        if elsewhere != chords {
            spelling += &format!(r#" (on a Mac, "{}")"#, written(chords).replace("super", "cmd"));
        }
        if spelling.is_ascii() { Self { spelling, ..self } } else { self }
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, excerpt: String::new(), spelling: String::new() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.explain(f)?;
        if !self.spelling.is_empty() {
            write!(f, "; you probably mean {}", self.spelling)?;
        }
        Ok(())
    }
}

impl Error {
    fn explain(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let excerpt = &self.excerpt;
        match self.kind {
            ErrorKind::Empty => write!(f, r#"no key was given; the space bar is "space""#),
            ErrorKind::UnknownKey => write!(
                f,
                r#""{excerpt}" is not a key; use one character or a name such as "Return", "Page_Down" or "F5", and join keys with "+""#
            ),
            ErrorKind::AmbiguousKey => write!(
                f,
                r#""{excerpt}" matches more than one key; write the character itself, or the name in its exact letter case"#
            ),
            ErrorKind::KeyCode => write!(
                f,
                r#""{excerpt}" looks like a key code, and those are refused; name the key, or separate digits with spaces"#
            ),
            ErrorKind::MisplacedPlus => write!(
                f,
                r#""{excerpt}" needs a key on both sides of each "+"; write "ctrl+a", or "ctrl++" for the plus key"#
            ),
            ErrorKind::SpaceInChord => write!(
                f,
                r#""{excerpt}" has a space inside a chord; join keys with "+" alone, as in "ctrl+a""#
            ),
            ErrorKind::RepeatedKey => write!(
                f,
                r#""{excerpt}" names a key twice; "+" holds keys together, and a space presses one after another"#
            ),
            ErrorKind::LoneModifier => write!(
                f,
                r#""{excerpt}" would be pressed and let go on its own; join it to its key with "+" and no spaces, or press it in a call of its own"#
            ),
            ErrorKind::StraySeparator => write!(
                f,
                r#"the "{excerpt}" would be typed; separate chords with spaces alone, or name that key "plus" or "comma""#
            ),
            ErrorKind::Lookalike => write!(
                f,
                r#""{excerpt}" would be typed as a character; name the key, or enter the character as text"#
            ),
            ErrorKind::MacKey => write!(
                f,
                r#"this desktop is no Mac, and has no Command, Meta or Option key; its modifiers are "ctrl", "alt", "shift" and "super""#
            ),
            ErrorKind::TooManyKeys => write!(f, "a chord has at most {} keys", Chord::MAX_KEYS),
            ErrorKind::TooManyChords => {
                write!(f, "a sequence has at most {} chords", Sequence::MAX_CHORDS)
            }
            ErrorKind::ControlCharacter { position, character } => write!(
                f,
                "character {position} is the control character U+{:04X}, and only tabs and line breaks can be typed; press keys such as BackSpace or Escape by name",
                u32::from(character)
            ),
        }
    }
}

impl std::error::Error for Error {}
