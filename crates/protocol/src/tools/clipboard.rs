//! The tool that reads and writes the clipboard.

use crate::{
    definition::{Ability, Definition, Field, Hint, Listing, Origin},
    effects::{Changes, Effects, KeyboardUse, PointerUse, Risk, Shows},
    limits,
    param::{Kind, Param},
    untrusted::quote,
    valid::{Check, Invalid, Result, Valid},
};

/// Text to put on the clipboard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClipboardText(pub String);

impl ClipboardText {
    /// The text itself.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Check for ClipboardText {
    fn check(&self) -> Result<()> {
        if self.0.len() > limits::CLIPBOARD {
            return Err(Invalid(format!("`text` must be at most {} bytes", limits::CLIPBOARD)));
        }
        if self.0.is_empty() {
            return Err(Invalid(
                "`text` is empty; leave it out to read the clipboard, or write a space to clear it"
                    .into(),
            ));
        }
        Ok(())
    }
}

const TEXT: Param = Param::new("text", Kind::Text(limits::CLIPBOARD), "").optional();

pub const CLIPBOARD: Definition<Option<Valid<ClipboardText>>> = Definition {
    listing: Listing {
        name: "clipboard",
        description: "Read the clipboard's text, or replace it when text is given.",
        params: &[TEXT],
        origin: Origin::Extra(&[Ability::Clipboard]),
        hint: Hint::Destructive,
        label: "Clipboard",
        icon: "text",
    },
    parse: |args| args.optional(TEXT)?.map(|text| Valid::new(ClipboardText(text))).transpose(),
    effects: |text| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::None,
        changes: if text.is_some() { Changes::Data } else { Changes::Nothing },
        shows: Shows::Nothing,
        risk: match text {
            Some(_) => Risk::None,
            None => Risk::OnPersonalDesktop("The user's own clipboard can hold a password."),
        },
    },
    describe: |text| match text {
        Some(text) => format!("write {}", quote(text.as_str())),
        None => "read".into(),
    },
    done: |_| None,
    record: |text| text.iter().map(|text| Field::PrivateText(text.as_str())).collect(),
};
