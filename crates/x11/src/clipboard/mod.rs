//! The `CLIPBOARD` selection (ICCCM). X stores no text: its owner hands it to each one who asks.

mod owner;

use std::time::{Duration, Instant};

use deskhand_core::{ToolError, backend::Clipboard, protocol::limits};
use owner::Owner;
use x11rb::{
    CURRENT_TIME, NONE,
    protocol::{
        Event,
        xproto::{
            Atom, AtomEnum, ConnectionExt as _, EventMask, GetPropertyReply, Property, Window,
        },
    },
};

use crate::{Address, Link, Result, windows::decode};

/// How long an owner may take over the whole text.
const PATIENCE: Duration = Duration::from_secs(5);

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        CLIPBOARD,
        INCR,
        TARGETS,
        TEXT,
        TIMESTAMP,
        UTF8_STRING,
        PLAIN_TEXT: b"text/plain;charset=utf-8",
    }
}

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
        Ok(match exchange.fetch(exchange.atoms.UTF8_STRING)? {
            None => exchange.fetch(AtomEnum::STRING.into())?,
            text => text,
        })
    }

    fn write(&mut self, text: &str) -> deskhand_core::Result<()> {
        self.owner = Some(Owner::claim(Exchange::open(&self.address)?, text)?);
        Ok(())
    }
}

/// A connection whose window takes part in transfers.
struct Exchange {
    link: Link,
    atoms: Atoms,
    deadline: Instant,
}

impl Exchange {
    fn open(address: &Address) -> Result<Self> {
        let link = Link::connect(address)?;
        let atoms = Atoms::new(&link.x)?.reply()?;
        let exchange = Self { link, atoms, deadline: Instant::now() + PATIENCE };
        exchange.follow_properties(exchange.link.window)?;
        Ok(exchange)
    }

    fn follow_properties(&self, window: Window) -> Result<()> {
        self.link.listen(window, EventMask::PROPERTY_CHANGE)
    }

    /// The text in the form `target`, if the owner has that.
    fn fetch(&self, target: Atom) -> Result<Option<String>> {
        let Atoms { CLIPBOARD: clipboard, INCR: in_pieces, .. } = self.atoms;
        self.link.x.convert_selection(
            self.link.window,
            clipboard,
            target,
            clipboard,
            CURRENT_TIME,
        )?;
        let granted = self.await_event(|event| match event {
            Event::SelectionNotify(answer) => Some(answer.property != NONE),
            _ => None,
        })?;
        if !granted {
            return Ok(None);
        }
        let mut whole = self.take(0)?;
        if whole.type_ == in_pieces {
            whole.value.clear();
            loop {
                self.await_event(|event| {
                    matches!(event, Event::PropertyNotify(it) if it.state == Property::NEW_VALUE)
                        .then_some(())
                })?;
                let piece = self.take(whole.value.len())?;
                if piece.value.is_empty() {
                    break;
                }
                (whole.type_, whole.format) = (piece.type_, piece.format);
                whole.value.extend(piece.value);
            }
        }
        // Some owners answer every request with what they have, be it a picture.
        let is_text = [target, AtomEnum::STRING.into()].contains(&whole.type_) && whole.format == 8;
        Ok(is_text.then(|| decode(whole.type_, &whole.value)))
    }

    /// Reads and deletes what the owner has put on our window, after `taken` bytes.
    fn take(&self, taken: usize) -> Result<GetPropertyReply> {
        let (Link { x, window, .. }, units) = (&self.link, (limits::CLIPBOARD / 4 + 1) as u32);
        let piece = x.get_property(true, *window, self.atoms.CLIPBOARD, AtomEnum::ANY, 0, units)?;
        let piece = piece.reply()?;
        if taken + piece.value.len() > limits::CLIPBOARD {
            let limit = limits::CLIPBOARD;
            let why = format!("the clipboard holds more than {limit} bytes; copy less at a time");
            return Err(ToolError::new(why).into());
        }
        Ok(piece)
    }

    fn await_event<T>(&self, wanted: impl Fn(Event) -> Option<T>) -> Result<T> {
        while let Some(left) = self.deadline.checked_duration_since(Instant::now()) {
            if let Some(found) = self.link.next_event(Some(left))?.and_then(&wanted) {
                return Ok(found);
            }
        }
        Err(ToolError::new("the application that holds the clipboard is not responding").into())
    }
}
