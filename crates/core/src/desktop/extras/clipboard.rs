//! The clipboard. A copy or paste that is under way finishes first.

use deskhand_protocol::Tool;

use super::{Operator, UNTRUSTED, able};
use crate::Result;

impl Operator {
    pub(super) fn read_clipboard(&mut self) -> Result<String> {
        self.settle()?;
        Ok(match able(&mut self.parts.abilities.clipboard, Tool::Clipboard)?.read()? {
            Some(text) if !text.is_empty() => {
                let length = text.chars().count();
                format!("The clipboard holds these {length} characters ({UNTRUSTED}):\n{text}")
            }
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
