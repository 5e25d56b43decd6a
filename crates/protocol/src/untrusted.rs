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
            c if hazard(c).is_some() => _ = write!(quoted, "{}", c.escape_unicode()),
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

/// Whether `c` can command a terminal, end a line, or change the order in which a line is shown.
pub fn disrupts_line(c: char) -> bool {
    hazard(c) == Some(Hazard::DisruptsLine)
}

#[derive(PartialEq)]
enum Hazard {
    DisruptsLine,
    /// A reader cannot see it, or takes it for a plain space.
    Invisible,
}

/// The one table of characters that are unsafe to show.
fn hazard(c: char) -> Option<Hazard> {
    let code = c as u32;
    // Beside the controls: the separators of lines and paragraphs, and the marks of direction.
    if c.is_control() || matches!(code, 0x61C | 0x200E | 0x200F | 0x2028..=0x202E | 0x2066..=0x2069)
    {
        return Some(Hazard::DisruptsLine);
    }
    // Beside unusual spaces: Unicode's default-ignorable code points, blanks and private use.
    if (c.is_whitespace() && c != ' ')
        || matches!(code,
            0xAD | 0x34F | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F | 0x200B..=0x200D
            | 0x2060..=0x206F | 0x2800 | 0x3164 | 0xE000..=0xF8FF | 0xFDD0..=0xFDEF
            | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFFC | 0xFFFE..=0xFFFF
            | 0x13430..=0x1343F | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..)
    {
        return Some(Hazard::Invisible);
    }
    None
}
