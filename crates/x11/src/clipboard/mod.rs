//! The `CLIPBOARD` selection (ICCCM). X stores no text: its owner hands it to each one who asks.

mod contents;
mod exchange;
mod keeper;
mod owner;
mod paste;
mod recipient;

use contents::Contents;
use deskhand_core::backend::Clipboard;
use exchange::Exchange;
use owner::Owner;
pub use paste::SelectionPaster;
use x11rb::protocol::xproto::{Atom, AtomEnum};

use crate::{Address, Result, windows::decode};

/// The bytes of text that are fetched at most.
const LONGEST_TEXT: usize = 64 << 20;

/// The clipboard of a display. What it was given stays there until it is replaced or dropped.
pub struct Selection {
    address: Address,
    owner: Option<Owner>,
}

impl Selection {
    /// The clipboard of the display at `address`. Nothing connects until it is used.
    pub fn new(address: &Address) -> Self {
        Self { address: address.clone(), owner: None }
    }
}

impl Clipboard for Selection {
    fn read(&mut self) -> deskhand_core::Result<Option<String>> {
        // On a new connection, a late answer to an earlier request cannot be taken for this one's.
        let exchange = Exchange::open(&self.address)?;
        Ok(match text_as(&exchange, exchange.atoms.UTF8_STRING)? {
            None => text_as(&exchange, AtomEnum::STRING.into())?,
            text => text,
        })
    }

    fn write(&mut self, text: &str) -> deskhand_core::Result<()> {
        let exchange = Exchange::open(&self.address)?;
        let (contents, now) = (Contents::text(&exchange.atoms, text), exchange.now()?);
        self.owner = Some(Owner::claim(exchange, now, move |_, _| contents.clone())?);
        Ok(())
    }
}

/// The text in the form `target`, if the owner has that.
fn text_as(exchange: &Exchange, target: Atom) -> Result<Option<String>> {
    let Some(form) = exchange.fetch(target, LONGEST_TEXT)? else { return Ok(None) };
    // Some owners answer every request with what they have, be it a picture.
    let is_text = [target, AtomEnum::STRING.into()].contains(&form.kind) && form.format == 8;
    Ok(is_text.then(|| decode(form.kind, &form.bytes)))
}
