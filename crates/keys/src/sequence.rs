use std::{fmt, str::FromStr};

use crate::{Chord, Error, ErrorKind, spelling};

/// Chords pressed one after another, such as `ctrl+a BackSpace`.
///
/// `ctrl a` and `ctrl + a` are refused: by the rules they are two and three presses, but their writer
/// probably meant one. So is the comma in `Tab , Return`.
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
        parse(text).map(Self).map_err(|error| match spelling::guess(text) {
            Some(meant) => error.misspelling(text, &meant),
            None => error,
        })
    }
}

fn parse(text: &str) -> Result<Vec<Chord>, Error> {
    let words: Vec<_> = text.split_ascii_whitespace().collect();
    if words.len() > Sequence::MAX_CHORDS {
        return Err(ErrorKind::TooManyChords.into());
    }
    let chords = words.iter().map(|word| Chord::parse(word)).collect::<Result<Vec<_>, _>>()?;
    let Some(first) = chords.first() else { return Err(ErrorKind::Empty.into()) };
    if let Some(alone) = chords.iter().find(|chord| chord.is_only_modifiers())
        && chords.iter().any(|chord| chord != first)
    {
        return Err(Error::quoting(ErrorKind::LoneModifier, &alone.to_string()));
    }
    let is_character = |chord: &Chord| matches!(chord.keys(), [key] if key.to_char().is_some());
    for (words, chords) in words.windows(3).zip(chords.windows(3)) {
        if ["+", ","].contains(&words[1]) && !is_character(&chords[0]) && !is_character(&chords[2])
        {
            return Err(Error::quoting(ErrorKind::StraySeparator, words[1]));
        }
    }
    Ok(chords)
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Chord::to_string).collect::<Vec<_>>().join(" "))
    }
}
