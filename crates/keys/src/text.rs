use crate::{Error, ErrorKind};

/// Refuses control characters other than tab, newline and carriage return.
///
/// U+007F is what the Delete key produces, so typing it would press a key that no check on chords
/// has seen. The error gives a position and a code point, never the text.
///
/// ```
/// use deskhand_keys::check_typed_text;
///
/// assert!(check_typed_text("天气\tÉ\r\n").is_ok());
/// assert!(check_typed_text("ab\u{8}c").is_err());
/// ```
pub fn check_typed_text(text: &str) -> Result<(), Error> {
    let refused = |c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r');
    match text.chars().zip(1..).find(|&(character, _)| refused(character)) {
        Some((character, position)) => {
            Err(ErrorKind::ControlCharacter { position, character }.into())
        }
        None => Ok(()),
    }
}
