//! Asking the owner of a selection for what it holds.

use std::time::{Duration, Instant};

use deskhand_core::ToolError;
use x11rb::{
    CURRENT_TIME, NONE,
    protocol::{
        Event,
        xproto::{
            Atom, AtomEnum, ConnectionExt as _, EventMask, GetPropertyReply, PropMode, Property,
            Timestamp, Window,
        },
    },
    wrapper::ConnectionExt as _,
};

use super::contents::Form;
use crate::{Address, Link, Result};

/// How long an owner may take over one form of what it holds.
pub const PATIENCE: Duration = Duration::from_secs(5);

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        CLIPBOARD,
        DELETE,
        INCR,
        INSERT_PROPERTY,
        INSERT_SELECTION,
        MULTIPLE,
        SAVE_TARGETS,
        TARGETS,
        TEXT,
        TIMESTAMP,
        UTF8_STRING,
        PLAIN_TEXT: b"text/plain;charset=utf-8",
        SECRET_HINT: b"x-kde-passwordManagerHint",
    }
}

/// A connection whose window takes part in the transfers of one selection.
pub struct Exchange {
    pub link: Link,
    pub atoms: Atoms,
    pub selection: Atom,
}

impl Exchange {
    /// For the clipboard.
    pub fn open(address: &Address) -> Result<Self> {
        let link = Link::connect(address)?;
        let atoms = Atoms::new(&link.x)?.reply()?;
        let exchange = Self { link, atoms, selection: atoms.CLIPBOARD };
        exchange.link.listen(exchange.link.window, EventMask::PROPERTY_CHANGE)?;
        Ok(exchange)
    }

    pub fn about(self, selection: Atom) -> Self {
        Self { selection, ..self }
    }

    pub fn owner(&self) -> Result<Window> {
        Ok(self.link.x.get_selection_owner(self.selection)?.reply()?.owner)
    }

    /// The server's time, which only an event tells.
    pub fn now(&self) -> Result<Timestamp> {
        let (Link { x, window, .. }, property) = (&self.link, self.atoms.TIMESTAMP);
        x.change_property8(PropMode::APPEND, *window, property, AtomEnum::STRING, &[])?;
        self.await_event(Instant::now() + PATIENCE, |event| match event {
            Event::PropertyNotify(change) if change.atom == property => Some(change.time),
            _ => None,
        })
    }

    /// The form `target`, if the owner has that. More than `limit` bytes are an error.
    pub fn fetch(&self, target: Atom, limit: usize) -> Result<Option<Form>> {
        let (Link { x, window, .. }, deadline) = (&self.link, Instant::now() + PATIENCE);
        x.convert_selection(*window, self.selection, target, self.selection, CURRENT_TIME)?;
        let granted = self.await_event(deadline, |event| match event {
            Event::SelectionNotify(answer) => Some(answer.property != NONE),
            _ => None,
        })?;
        if !granted {
            return Ok(None);
        }
        let mut whole = self.take(0, limit)?;
        if whole.type_ == self.atoms.INCR {
            whole.value.clear();
            loop {
                self.await_event(deadline, |event| match event {
                    Event::PropertyNotify(it) if it.state == Property::NEW_VALUE => Some(()),
                    _ => None,
                })?;
                let piece = self.take(whole.value.len(), limit)?;
                (whole.type_, whole.format) = (piece.type_, piece.format);
                if piece.value.is_empty() {
                    break;
                }
                whole.value.extend(piece.value);
            }
        }
        if whole.type_ == NONE {
            return Ok(None);
        }
        let GetPropertyReply { type_: kind, format, value, .. } = whole;
        Ok(Some(Form { target, kind, format, bytes: value.into() }))
    }

    /// Reads and deletes what the owner has put on our window, after `taken` bytes.
    fn take(&self, taken: usize, limit: usize) -> Result<GetPropertyReply> {
        let (Link { x, window, .. }, units) = (&self.link, (limit / 4 + 1) as u32);
        let piece = x.get_property(true, *window, self.selection, AtomEnum::ANY, 0, units)?;
        let piece = piece.reply()?;
        if taken + piece.value.len() > limit {
            return Err(ToolError::new("the clipboard holds too much").into());
        }
        Ok(piece)
    }

    pub fn await_event<T>(
        &self,
        deadline: Instant,
        wanted: impl Fn(Event) -> Option<T>,
    ) -> Result<T> {
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            if let Some(found) = self.link.next_event(Some(left))?.and_then(&wanted) {
                return Ok(found);
            }
        }
        Err(ToolError::new("the application that holds the clipboard is not responding").into())
    }
}
