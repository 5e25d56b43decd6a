use std::{fmt, str::FromStr};

use crate::{Chord, Error, ErrorKind};

/// Chords pressed one after another, such as `ctrl+a BackSpace`.
///
/// `ctrl + a` is refused: by the rules it is three presses, but its writer probably meant one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sequence(Vec<Chord>);

impl Sequence {
    /// The most chords that a parsed sequence may have.
    pub const MAX_CHORDS: usize = 500;

    /// The chords, in order. There is at least one.
    pub fn chords(&self) -> &[Chord] {
        &self.0
    }
}

impl From<Chord> for Sequence {
    fn from(chord: Chord) -> Self {
        Self(vec![chord])
    }
}

impl FromStr for Sequence {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut chords: Vec<Chord> = Vec::new();
        for word in text.split_ascii_whitespace() {
            if chords.len() == Self::MAX_CHORDS {
                return Err(ErrorKind::TooManyChords.into());
            }
            let only_modifiers = |chord: &&Chord| chord.keys().iter().all(|key| key.is_modifier());
            if let Some(held) = chords.last().filter(only_modifiers)
                && word == "+"
            {
                return Err(Error::quoting(ErrorKind::SpaceInChord, &format!("{held} +")));
            }
            chords.push(word.parse()?);
        }
        if chords.is_empty() { Err(ErrorKind::Empty.into()) } else { Ok(Self(chords)) }
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Chord::to_string).collect::<Vec<_>>().join(" "))
    }
}
