//! Holding a selection: a thread that answers whoever pastes.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    thread::{self, JoinHandle},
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

use super::{Contents, Exchange, contents::Form};
use crate::Result;

/// More goes in pieces of this many bytes: Tk refuses a much larger property.
const PIECE: usize = 200_000;

/// Gives the selection up when dropped.
pub struct Owner {
    exchange: Weak<Exchange>,
    thread: Option<JoinHandle<()>>,
}

impl Owner {
    /// `supply` says what the selection holds for whoever made a request. The claim fails if somebody
    /// else has made one after `since`.
    pub fn claim(
        exchange: Exchange,
        since: Timestamp,
        supply: impl FnMut(&Exchange, &SelectionRequestEvent) -> Contents + Send + 'static,
    ) -> Result<Self> {
        exchange.link.x.set_selection_owner(exchange.link.window, exchange.selection, since)?;
        if exchange.owner()? != exchange.link.window {
            let why = "another application took the clipboard at the same moment; try again";
            return Err(ToolError::new(why).into());
        }
        let exchange = Arc::new(exchange);
        let weak = Arc::downgrade(&exchange);
        let mut offer = Offer { exchange, since, supply, transfers: HashMap::new() };
        let thread = thread::Builder::new().name("clipboard".into());
        Ok(Self { exchange: weak, thread: Some(thread.spawn(move || _ = offer.serve())?) })
    }

    /// Lets it hold the selection until another takes it, or the display or this process ends.
    pub fn detach(mut self) -> Option<JoinHandle<()>> {
        self.exchange = Weak::new();
        self.thread.take()
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(exchange) = self.exchange.upgrade() {
            _ = shutdown(exchange.link.x.stream(), Shutdown::Both);
        }
    }
}

struct Offer<S> {
    exchange: Arc<Exchange>,
    since: Timestamp,
    supply: S,
    /// Each form that is going in pieces, and the bytes sent of it, by window and property.
    transfers: HashMap<(Window, Atom), (Form, usize)>,
}

impl<S: FnMut(&Exchange, &SelectionRequestEvent) -> Contents> Offer<S> {
    /// Errors that concern a requestor's window arrive as events, and are its own loss.
    fn serve(&mut self) -> Result<()> {
        let mut owns = true;
        while owns || !self.transfers.is_empty() {
            match self.exchange.link.next_event(None)? {
                Some(Event::SelectionRequest(request)) => self.answer(request)?,
                Some(Event::PropertyNotify(change)) if change.state == Property::DELETE => {
                    self.send_piece(change.window, change.atom)?;
                }
                Some(Event::DestroyNotify(gone)) => {
                    self.transfers.retain(|(window, _), _| *window != gone.window);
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
        let contents = (self.supply)(&self.exchange, &request);
        let property = if property == NONE { target } else { property };
        let provided = self.provide(&contents, requestor, property, target)?;
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time,
            requestor,
            selection,
            target,
            property: if provided { property } else { NONE },
        };
        self.exchange.link.x.send_event(false, requestor, EventMask::NO_EVENT, answer)?;
        Ok(())
    }

    /// Puts the form `target` on the requestor's window, if there is such a form.
    fn provide(
        &mut self,
        contents: &Contents,
        window: Window,
        property: Atom,
        target: Atom,
    ) -> Result<bool> {
        let Exchange { link, atoms, .. } = &*self.exchange;
        let put = |kind: Atom, numbers: &[u32]| {
            link.x.change_property32(PropMode::REPLACE, window, property, kind, numbers).map(drop)
        };
        match contents.form(target) {
            Some(form) if form.bytes.len() > PIECE => {
                link.listen(window, EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY)?;
                self.transfers.insert((window, property), (form.clone(), 0));
                put(atoms.INCR, &[form.bytes.len() as u32])?;
            }
            Some(form) => self.put_part(window, property, form, &form.bytes)?,
            None if target == atoms.TIMESTAMP => put(AtomEnum::INTEGER.into(), &[self.since])?,
            None if target == atoms.TARGETS => {
                let names = contents.0.iter().map(|form| form.target);
                let names: Vec<_> = names.chain([atoms.TARGETS, atoms.TIMESTAMP]).collect();
                put(AtomEnum::ATOM.into(), &names)?;
            }
            None => return Ok(false),
        }
        Ok(true)
    }

    /// The requestor has taken a piece. An empty one ends the transfer.
    fn send_piece(&mut self, window: Window, property: Atom) -> Result<()> {
        let Some((form, sent)) = self.transfers.remove(&(window, property)) else { return Ok(()) };
        let end = form.bytes.len().min(sent + PIECE);
        self.put_part(window, property, &form, &form.bytes[sent..end])?;
        if end > sent {
            self.transfers.insert((window, property), (form, end));
        }
        Ok(())
    }

    fn put_part(&self, window: Window, property: Atom, form: &Form, part: &[u8]) -> Result<()> {
        let (x, units) = (&self.exchange.link.x, part.len() as u32 / u32::from(form.format / 8));
        x.change_property(
            PropMode::REPLACE,
            window,
            property,
            form.kind,
            form.format,
            units,
            part,
        )?;
        Ok(())
    }
}
