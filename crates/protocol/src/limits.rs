//! The sizes past which a call is refused.

/// Characters typed by one call.
pub const TEXT: usize = 100_000;
/// Bytes written to the clipboard.
pub const CLIPBOARD: usize = 4 << 20;
/// Characters in a name, a search or a program's argument.
pub const PHRASE: usize = 4096;
/// Arguments of a launched program.
pub const ARGUMENTS: usize = 100;
/// Steps in a batch.
pub const BATCH: usize = 100;
/// Screenshots and zooms in a batch. Clients refuse a result with many more pictures.
pub const PICTURES: usize = 10;
/// Characters of an `intent` that are kept.
pub const INTENT: usize = 500;
/// Bytes in one message: room for the largest clipboard text with every character escaped.
pub const MESSAGE: usize = 32 << 20;
/// JSON values in one message. Parsed, each takes a hundred times the room of its text.
pub const VALUES: usize = 100_000;

/// A message past [`MESSAGE`] or [`VALUES`].
#[derive(Debug, thiserror::Error)]
#[error("a message may be at most {} MiB and hold at most {VALUES} values", MESSAGE >> 20)]
pub struct TooLarge;

/// Checks the size of a JSON message without parsing it.
pub fn check_message(json: &[u8]) -> Result<(), TooLarge> {
    let (mut values, mut in_string, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    if json.len() <= MESSAGE && values <= VALUES { Ok(()) } else { Err(TooLarge) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_count_only_outside_strings() {
        let commas = "0,".repeat(VALUES + 1);
        assert!(check_message(format!(r#"["\"{commas}"]"#).as_bytes()).is_ok());
        assert!(check_message(format!(r#"["\\",{commas}0]"#).as_bytes()).is_err());
    }
}
