//! Text that is not Unicode, in a message that is otherwise JSON.
//!
//! JavaScript and Python write half a surrogate pair as an escape, which JSON's grammar allows and
//! no Rust string can hold. A parser would refuse the whole message, id and all, and its sender would
//! wait for ever. So each such piece becomes a mark, and the argument that holds it is refused.

use std::borrow::Cow;

use serde_json::Value;

/// A noncharacter: Unicode reserves it for a program's own use.
const MARK: char = '\u{fdd0}';
/// The length of an escape such as `\ud83d`.
const ESCAPE: usize = 6;

/// `json` with a mark for each half of a surrogate pair and each byte that is not UTF-8.
/// [`Call::parse`](crate::Call::parse) refuses an argument that holds one.
pub fn mark_broken_text(json: &[u8]) -> Cow<'_, [u8]> {
    let mut marked = Cow::Borrowed(json);
    if str::from_utf8(json).is_err() {
        let mend = |chunk: std::str::Utf8Chunk<'_>| match chunk.invalid() {
            [] => chunk.valid().to_owned(),
            _ => format!("{}{MARK}", chunk.valid()),
        };
        marked = json.utf8_chunks().map(mend).collect::<String>().into_bytes().into();
    }
    let mut at = 0;
    while let Some(gap) = marked.iter().skip(at).position(|&byte| byte == b'\\') {
        at += gap;
        match (unit_at(&marked, at), unit_at(&marked, at + ESCAPE)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at += 2 * ESCAPE,
            (Some(0xd800..=0xdfff), _) => {
                let mark = format!("\\u{:04x}", u32::from(MARK));
                marked.to_mut()[at..at + ESCAPE].copy_from_slice(mark.as_bytes());
                at += ESCAPE;
            }
            _ => at += 2,
        }
    }
    marked
}

/// Whether a string, or one in a list, holds the mark.
pub(crate) fn is_broken(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(MARK),
        Value::Array(items) => items.iter().any(is_broken),
        _ => false,
    }
}

/// The UTF-16 unit of the escape that starts at `at`.
fn unit_at(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE)?.strip_prefix(b"\\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_broken_is_marked() {
        for (json, text) in [
            (&br#""\ud83d\ude00 \u00e9 \\ud83d""#[..], "😀 é \\ud83d"),
            (br#""a\ud83d""#, "a\u{fdd0}"),
            (br#""\uDE00\ud83d\ud83d\ude00\n""#, "\u{fdd0}\u{fdd0}😀\n"),
            (b"\"caf\xe9 \\udc00\"", "caf\u{fdd0} \u{fdd0}"),
        ] {
            assert_eq!(serde_json::from_slice::<String>(&mark_broken_text(json)).unwrap(), text);
        }
    }
}
