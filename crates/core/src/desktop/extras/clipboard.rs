//! The clipboard. A copy or paste that is under way finishes first.

use deskhand_protocol::Tool;

use super::{Operator, UNTRUSTED, able};
use crate::Result;

/// The bytes of a reading. Clients cut or refuse a result of more than about 25,000 tokens.
const LONGEST_READ: usize = 40_000;

impl Operator {
    pub(super) fn read_clipboard(&mut self) -> Result<String> {
        self.settle()?;
        Ok(match able(&mut self.parts.abilities.clipboard, Tool::Clipboard)?.read()? {
            Some(text) if !text.is_empty() => describe(&text),
            _ => "The clipboard holds no text.".into(),
        })
    }

    pub(super) fn write_clipboard(&mut self, text: &str) -> Result<String> {
        self.get_ready()?;
        able(&mut self.parts.abilities.clipboard, Tool::Clipboard)?.write(text)?;
        // Applications keep a copy of the old text until they hear of the new owner.
        self.confirm_taken()?;
        Ok(format!("Put {} characters on the clipboard.", text.chars().count()))
    }
}

fn describe(text: &str) -> String {
    let (length, start) = (text.chars().count(), &text[..text.floor_char_boundary(LONGEST_READ)]);
    if start.len() == text.len() {
        return format!("The clipboard holds these {length} characters ({UNTRUSTED}):\n{text}");
    }
    format!(
        "The clipboard holds {length} characters, too many to show. It is unchanged; copy a smaller \
         part to read the rest. These are the first {} ({UNTRUSTED}):\n{start}",
        start.chars().count()
    )
}
