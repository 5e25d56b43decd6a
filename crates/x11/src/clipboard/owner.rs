//! Holding the clipboard: a thread that answers whoever pastes.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    thread,
};

use deskhand_core::ToolError;
use rustix::net::{Shutdown, shutdown};
use x11rb::{
    NONE,
    protocol::{
        Event,
        xproto::{
            Atom, AtomEnum, ConnectionExt as _, EventMask, PropMode, Property,
            SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, Timestamp, Window,
        },
    },
    wrapper::ConnectionExt as _,
};

use super::Exchange;
use crate::Result;

/// Longer text goes in pieces of this many bytes: Tk refuses a much larger property.
const PIECE: usize = 200_000;

/// Gives the clipboard up when dropped.
pub struct Owner(Weak<Exchange>);

impl Owner {
    pub fn claim(exchange: Exchange, text: &str) -> Result<Self> {
        let (x, window, selection) =
            (&exchange.link.x, exchange.link.window, exchange.atoms.CLIPBOARD);
        // A claim needs the server's time, which only an event tells.
        x.change_property8(PropMode::APPEND, window, selection, AtomEnum::STRING, &[])?;
        let since = exchange.await_event(|event| match event {
            Event::PropertyNotify(change) => Some(change.time),
            _ => None,
        })?;
        x.set_selection_owner(window, selection, since)?;
        if x.get_selection_owner(selection)?.reply()?.owner == NONE {
            return Err(ToolError::new("the display did not take the text; try again").into());
        }
        let exchange = Arc::new(exchange);
        let owner = Self(Arc::downgrade(&exchange));
        let text = text.to_owned();
        let serve = move || {
            let latin1 = text.chars().map(|c| u8::try_from(c).ok()).collect::<Option<Vec<_>>>();
            let (utf8, latin1) = (text.as_bytes(), latin1.as_deref());
            _ = Offer { exchange: &exchange, since, utf8, latin1, rests: HashMap::new() }.serve();
        };
        thread::Builder::new().name("clipboard".into()).spawn(serve)?;
        Ok(owner)
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(exchange) = self.0.upgrade() {
            _ = shutdown(exchange.link.x.stream(), Shutdown::Both);
        }
    }
}

struct Offer<'a> {
    exchange: &'a Exchange,
    since: Timestamp,
    utf8: &'a [u8],
    /// The same text, if Latin-1 has all its characters.
    latin1: Option<&'a [u8]>,
    /// What is left of each transfer in pieces, and its type, by window and property.
    rests: HashMap<(Window, Atom), (Atom, &'a [u8])>,
}

impl Offer<'_> {
    /// Errors that concern a requestor's window arrive as events, and are its own loss.
    fn serve(&mut self) -> Result<()> {
        let mut owns = true;
        while owns || !self.rests.is_empty() {
            match self.exchange.link.next_event(None)? {
                Some(Event::SelectionRequest(request)) => self.answer(request)?,
                Some(Event::PropertyNotify(change)) if change.state == Property::DELETE => {
                    self.send_piece(change.window, change.atom)?;
                }
                Some(Event::SelectionClear(_)) => owns = false,
                _ => {}
            }
        }
        // The last piece may not have left yet.
        Ok(self.exchange.link.x.sync()?)
    }

    fn answer(&mut self, request: SelectionRequestEvent) -> Result<()> {
        let SelectionRequestEvent { time, requestor, selection, target, property, .. } = request;
        let property = if property == NONE { target } else { property };
        let property = if self.provide(requestor, property, target)? { property } else { NONE };
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time,
            requestor,
            selection,
            target,
            property,
        };
        self.exchange.link.x.send_event(false, requestor, EventMask::NO_EVENT, answer)?;
        Ok(())
    }

    /// Puts the form `target` on the requestor's window, if there is such a form.
    fn provide(&mut self, window: Window, property: Atom, target: Atom) -> Result<bool> {
        let Exchange { link, atoms, .. } = self.exchange;
        let put = |kind: Atom, numbers: &[u32]| {
            link.x.change_property32(PropMode::REPLACE, window, property, kind, numbers)
        };
        let string = Atom::from(AtomEnum::STRING);
        let mut forms = vec![
            (atoms.UTF8_STRING, atoms.UTF8_STRING, self.utf8),
            (atoms.PLAIN_TEXT, atoms.PLAIN_TEXT, self.utf8),
            (atoms.TEXT, atoms.UTF8_STRING, self.utf8),
        ];
        forms.extend(self.latin1.map(|bytes| (string, string, bytes)));
        match forms.iter().find(|(name, ..)| *name == target) {
            Some(&(_, kind, bytes)) if bytes.len() > PIECE => {
                self.exchange.follow_properties(window)?;
                self.rests.insert((window, property), (kind, bytes));
                put(atoms.INCR, &[bytes.len() as u32])?
            }
            Some(&(_, kind, bytes)) => {
                link.x.change_property8(PropMode::REPLACE, window, property, kind, bytes)?
            }
            None if target == atoms.TIMESTAMP => put(AtomEnum::INTEGER.into(), &[self.since])?,
            None if target == atoms.TARGETS => {
                let names = forms.iter().map(|(name, ..)| *name);
                let names: Vec<_> = names.chain([atoms.TARGETS, atoms.TIMESTAMP]).collect();
                put(AtomEnum::ATOM.into(), &names)?
            }
            None => return Ok(false),
        };
        Ok(true)
    }

    /// The requestor has taken a piece. An empty one ends the transfer.
    fn send_piece(&mut self, window: Window, property: Atom) -> Result<()> {
        let Some((kind, rest)) = self.rests.remove(&(window, property)) else { return Ok(()) };
        let (piece, rest) = rest.split_at(rest.len().min(PIECE));
        self.exchange.link.x.change_property8(PropMode::REPLACE, window, property, kind, piece)?;
        if !piece.is_empty() {
            self.rests.insert((window, property), (kind, rest));
        }
        Ok(())
    }
}
