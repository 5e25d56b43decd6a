use std::{
    fmt,
    hash::{Hash, Hasher},
    str::FromStr,
};

use crate::{Error, ErrorKind, Key, mac, spelling};

/// Keys held down together, such as `ctrl+shift+t`.
///
/// Beside ctrl, alt or super a capital names the letter's key, so `Ctrl+A` is `ctrl+a`; otherwise
/// it is the capital. Modifiers go down first, wherever they are written. A `+` where a key is
/// expected is the plus key, as in `ctrl++`. Chords with the same keys in the same order are equal.
#[derive(Clone, Debug)]
pub struct Chord {
    keys: Vec<Key>,
    /// Whether it names Command or Option.
    for_mac: bool,
}

impl Chord {
    /// The most keys that a parsed chord may have.
    pub const MAX_KEYS: usize = 10;

    /// The keys, in the order in which they are pressed.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// For a desktop that is no Mac: refuses a chord that names Command or Option, and says what to
    /// press there. `cmd+a` has the keys of `super+a`, which would type an `a`.
    ///
    /// ```
    /// let chord: deskhand_keys::Chord = "cmd+a".parse()?;
    /// assert!(chord.check_not_for_mac().unwrap_err().to_string().contains("\"ctrl+a\""));
    /// # Ok::<(), deskhand_keys::Error>(())
    /// ```
    pub fn check_not_for_mac(&self) -> Result<(), Error> {
        if self.for_mac {
            return Err(Error::from(ErrorKind::MacKey).meaning(&[self.off_mac()]));
        }
        Ok(())
    }

    /// What does this chord's job on Linux and Windows.
    pub(crate) fn off_mac(&self) -> Self {
        if self.for_mac { mac::counterpart(&self.keys) } else { self.clone() }
    }

    pub(crate) fn is_only_modifiers(&self) -> bool {
        self.keys.iter().all(|key| key.is_modifier())
    }

    /// Reads one chord. Its error offers no other spelling.
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let tokens = split(text)?;
        let mut keys = tokens.iter().map(|token| key(token)).collect::<Result<Vec<_>, _>>()?;
        // Terminals and AutoHotkey write ctrl like this.
        if tokens.len() > 1 && tokens[0] == "^" {
            return Err(Error::quoting(ErrorKind::Lookalike, "^"));
        }
        keys.sort_by_key(|key| !key.is_modifier());
        let chord = Self::from_iter(keys);
        if chord.keys.len() < tokens.len() {
            return Err(Error::quoting(ErrorKind::RepeatedKey, text));
        }
        Ok(Self { for_mac: tokens.into_iter().any(mac::is_name), ..chord })
    }
}

/// The names between the plus signs.
fn split(text: &str) -> Result<Vec<&str>, Error> {
    if text.is_empty() {
        return Err(ErrorKind::Empty.into());
    }
    if text.contains(|c: char| c.is_ascii_whitespace()) {
        return Err(Error::quoting(ErrorKind::SpaceInChord, text));
    }
    let (mut tokens, mut rest) = (Vec::new(), text);
    while tokens.len() < Chord::MAX_KEYS {
        let (token, after) = rest.split_at(rest.find('+').map_or(rest.len(), |at| at.max(1)));
        tokens.push(token);
        if after.is_empty() {
            return Ok(tokens);
        }
        rest = after
            .strip_prefix('+')
            .filter(|rest| !rest.is_empty())
            .ok_or_else(|| Error::quoting(ErrorKind::MisplacedPlus, text))?;
    }
    Err(ErrorKind::TooManyKeys.into())
}

/// A character that looks like another key is taken only by its number.
fn key(token: &str) -> Result<Key, Error> {
    let key: Key = token.parse()?;
    if key.to_char().and_then(spelling::lookalike).is_some() && Key::from_number(token).is_none() {
        return Err(Error::quoting(ErrorKind::Lookalike, token));
    }
    Ok(key)
}

impl PartialEq for Chord {
    fn eq(&self, other: &Self) -> bool {
        self.keys == other.keys
    }
}

impl Eq for Chord {}

impl Hash for Chord {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.keys.hash(state);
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
        Self { keys, for_mac: false }
    }
}

impl FromStr for Chord {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text.trim_ascii()).map_err(|error| match spelling::guess(text) {
            Some(meant) if meant.len() == 1 => error.misspelling(text, &meant),
            _ => error,
        })
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.keys.iter().map(Key::to_string).collect::<Vec<_>>().join("+"))
    }
}
