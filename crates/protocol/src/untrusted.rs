//! Showing text that the model or the screen wrote.

use std::fmt::Write;

/// Puts `text` in double quotes on one line, with every invisible character escaped.
///
/// ```
/// assert_eq!(deskhand_protocol::quote("é\n\u{202e}"), r#""é\n\u{202e}""#);
/// ```
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            c if is_invisible(c) => _ = write!(quoted, "{}", c.escape_unicode()),
            c => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Like [`quote`], for at most `limit` characters; an ellipsis after the quotes marks a cut.
pub fn quote_start(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => quote(&text[..end]) + "…",
        None => quote(text),
    }
}

/// Controls, unusual spaces, Unicode's default-ignorable code points, blanks and private use.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c as u32,
            0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F
            | 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x206F | 0x2800 | 0x3164
            | 0xE000..=0xF8FF | 0xFDD0..=0xFDEF | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0
            | 0xFFF0..=0xFFFC | 0xFFFE..=0xFFFF | 0x13430..=0x1343F | 0x1BCA0..=0x1BCA3
            | 0x1D173..=0x1D17A | 0xE0000..)
}
