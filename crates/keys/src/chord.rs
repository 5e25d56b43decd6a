use std::{fmt, str::FromStr};

use crate::{Error, ErrorKind, Key};

/// Keys held down together, such as `ctrl+shift+t`.
///
/// Beside ctrl, alt or super a capital names the letter's key, so `Ctrl+A` is `ctrl+a`; otherwise
/// it is the capital. A key that is named twice is pressed once. A `+` where a key is expected is
/// the plus key, as in `ctrl++`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chord(Vec<Key>);

impl Chord {
    /// The most keys that a parsed chord may have.
    pub const MAX_KEYS: usize = 10;

    /// The keys, in the order in which they are pressed.
    pub fn keys(&self) -> &[Key] {
        &self.0
    }
}

impl FromIterator<Key> for Chord {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        let written: Vec<Key> = keys.into_iter().collect();
        let is_shortcut = written
            .iter()
            .any(|key| matches!(key.either_side(), Key::CTRL | Key::ALT | Key::SUPER));
        let mut keys = Vec::with_capacity(written.len());
        for key in written {
            let key = if is_shortcut { key.to_lowercase() } else { key };
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        Self(keys)
    }
}

impl FromStr for Chord {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim_ascii();
        if text.is_empty() {
            return Err(ErrorKind::Empty.into());
        }
        if text.contains(|c: char| c.is_ascii_whitespace()) {
            return Err(Error::quoting(ErrorKind::SpaceInChord, text));
        }
        let mut keys = Vec::new();
        let mut rest = text;
        while keys.len() < Self::MAX_KEYS {
            let (token, after) = rest.split_at(rest.find('+').map_or(rest.len(), |at| at.max(1)));
            keys.push(token.parse()?);
            if after.is_empty() {
                return Ok(keys.into_iter().collect());
            }
            rest = after
                .strip_prefix('+')
                .filter(|rest| !rest.is_empty())
                .ok_or_else(|| Error::quoting(ErrorKind::MisplacedPlus, text))?;
        }
        Err(ErrorKind::TooManyKeys.into())
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Key::to_string).collect::<Vec<_>>().join("+"))
    }
}
