use std::{fmt, str::FromStr};

use crate::{Error, ErrorKind, generated::LEGACY_CHARACTERS, names};

/// Keysyms from here on are this offset plus a code point.
const UNICODE: u32 = 0x0100_0000;

/// One key, identified by its X keysym.
///
/// A character has one `Key` however it is spelled: `в`, `Cyrillic_ve`, `U0432` and `0x6d7` are
/// equal. The left and right modifiers are different keys, and so are `a` and `A`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(u32);

impl Key {
    /// The left Control key.
    pub const CTRL: Self = Self(0xffe3);
    /// The left Alt (Option) key.
    pub const ALT: Self = Self(0xffe9);
    /// The left Shift key.
    pub const SHIFT: Self = Self(0xffe1);
    /// The left Super (Windows, Command) key.
    pub const SUPER: Self = Self(0xffeb);
    /// The main Return (Enter) key.
    pub const RETURN: Self = Self(0xff0d);
    /// The Tab key.
    pub const TAB: Self = Self(0xff09);
    /// The Caps Lock key.
    pub const CAPS_LOCK: Self = Self(0xffe5);
    /// The BackSpace key.
    pub const BACKSPACE: Self = Self(0xff08);
    /// The Delete key, which deletes forwards.
    pub const DELETE: Self = Self(0xffff);
    /// The Escape key.
    pub const ESCAPE: Self = Self(0xff1b);

    /// The key with this keysym. A keysym that stands for a character gives that character's key.
    pub const fn from_keysym(keysym: u32) -> Self {
        let character = match keysym.checked_sub(UNICODE) {
            Some(code_point) => char::from_u32(code_point),
            None => legacy_character(keysym),
        };
        match character {
            Some(character) => Self::from_char(character),
            None => Self(keysym),
        }
    }

    /// The key that types this character. Both `\n` and `\r` are Return.
    pub const fn from_char(character: char) -> Self {
        match character {
            '\n' | '\r' => Self::RETURN,
            '\t' => Self::TAB,
            '\u{8}' => Self::BACKSPACE,
            '\u{1b}' => Self::ESCAPE,
            '\u{7f}' => Self::DELETE,
            ' '..='~' | '\u{a0}'..='\u{ff}' => Self(character as u32),
            _ => Self(UNICODE + character as u32),
        }
    }

    /// The keysym. Characters beyond Latin-1 have their Unicode keysym, never a legacy one.
    pub const fn keysym(self) -> u32 {
        self.0
    }

    /// The character that this key stands for. Return, Tab, keypad keys and dead keys have none.
    pub fn to_char(self) -> Option<char> {
        let code_point = if self.0 <= 0xff { self.0 } else { self.0.checked_sub(UNICODE)? };
        char::from_u32(code_point).filter(|character| !character.is_control())
    }

    /// Whether this key changes other keys while it is held, as Shift and AltGr do. Lock keys do not.
    pub fn is_modifier(self) -> bool {
        const ISO_LEVEL3_SHIFT: u32 = 0xfe03;
        const ISO_LEVEL5_SHIFT: u32 = 0xfe11;
        const MODE_SWITCH: u32 = 0xff7e;
        matches!(self.either_side(), Self::CTRL | Self::ALT | Self::SHIFT | Self::SUPER)
            || matches!(self.0, ISO_LEVEL3_SHIFT | ISO_LEVEL5_SHIFT | MODE_SWITCH)
    }

    /// The one key that stands for all keys with this one's effect as a modifier. The usual X
    /// layouts give Meta the effect of Alt, and Hyper that of Super.
    pub fn either_side(self) -> Self {
        match self.0 {
            0xffe1..=0xffe2 => Self::SHIFT,
            0xffe3..=0xffe4 => Self::CTRL,
            0xffe7..=0xffea => Self::ALT,
            0xffeb..=0xffee => Self::SUPER,
            _ => self,
        }
    }

    /// The small letter for a capital; any other key as it is.
    pub(crate) fn to_lowercase(self) -> Self {
        self.to_char().and_then(|c| c.to_lowercase().next()).map_or(self, Self::from_char)
    }

    /// Reads `0xffe9` (a keysym) and `U0077` (a code point).
    pub(crate) fn from_number(token: &str) -> Option<Self> {
        let hex = |digits: &str| {
            u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
        };
        let key = match token.strip_prefix("0x").or_else(|| token.strip_prefix("0X")) {
            Some(digits) => Self::from_keysym(hex(digits)?),
            None => {
                let digits = token.strip_prefix(['U', 'u']).filter(|digits| digits.len() >= 4)?;
                Self::from_char(char::from_u32(hex(digits)?)?)
            }
        };
        (key.to_char().is_some() || names::name_of(key).is_some()).then_some(key)
    }
}

/// A binary search, written out because the one on slices is not `const`.
const fn legacy_character(keysym: u32) -> Option<char> {
    let (mut low, mut high) = (0, LEGACY_CHARACTERS.len());
    while low < high {
        let middle = low.midpoint(high);
        let (candidate, character) = LEGACY_CHARACTERS[middle];
        if candidate == keysym {
            return Some(character);
        } else if candidate < keysym {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    None
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(token: &str) -> Result<Self, Error> {
        let mut characters = token.chars();
        let key = match (characters.next(), characters.next()) {
            (None, _) => return Err(ErrorKind::Empty.into()),
            (Some(only), None) if only != ' ' && !only.is_control() => Ok(Self::from_char(only)),
            _ if token.bytes().all(|byte| byte.is_ascii_digit()) => Err(ErrorKind::KeyCode),
            _ => names::look_up(token).or_else(|kind| Self::from_number(token).ok_or(kind)),
        };
        key.map_err(|kind| Error::quoting(kind, token))
    }
}

/// The canonical name, which parses back to the same key and holds nothing invisible.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_char() {
            Some(character) if speaks_for_itself(character) => write!(f, "{character}"),
            character => match (names::name_of(*self), character) {
                (Some(name), _) => f.write_str(name),
                (None, Some(character)) => write!(f, "U{:04X}", u32::from(character)),
                (None, None) => write!(f, "{:#x}", self.0),
            },
        }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({self})")
    }
}

/// ASCII and cased letters are always visible, and never reorder the text around them. Three signs
/// could be taken for syntax.
fn speaks_for_itself(character: char) -> bool {
    (character.is_ascii_graphic() && !"+,^".contains(character))
        || character.is_lowercase()
        || character.is_uppercase()
}
