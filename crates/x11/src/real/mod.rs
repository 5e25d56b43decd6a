//! A display that a person is using.

mod guardian;
mod ledger;
mod manager;
mod seat;
mod watcher;

use std::sync::Arc;

use deskhand_core::{ToolError, backend::Parts, keys::Chord, person::SharedTakeover};
use guardian::Guardian;
pub(crate) use ledger::Ledger;
pub(crate) use manager::ManagerFence;
use seat::XSeat;
use watcher::Watcher;
use x11rb::protocol::xproto::ConnectionExt as _;

use crate::{Address, Area, Link, Result, display::Display, signals::Scope};

/// A display that the agent shares with a person, whose input is watched from here on.
#[derive(Clone)]
pub struct RealScreen {
    address: Address,
    watcher: Arc<Watcher>,
}

impl RealScreen {
    /// Starts the watcher, which runs until the process or the display ends.
    pub fn watch(address: Address, hotkey: &Chord) -> Result<Self> {
        let link = Link::connect(&address)?;
        if link.x.query_extension(b"XWAYLAND")?.reply()?.present {
            return Err(Self::wayland().into());
        }
        Ok(Self { watcher: Watcher::start(link, hotkey)?, address })
    }

    /// The refusal for a Wayland session.
    pub fn wayland() -> ToolError {
        ToolError::new(
            "the host backend cannot run under Wayland, which shows it neither the whole screen nor \
             the user's input; use --backend virtual, which works there, or log in to an X11 session",
        )
    }

    /// Where it is.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Who has the screen, as its watcher has seen.
    pub fn takeover(&self) -> &SharedTakeover {
        &self.watcher.takeover
    }

    /// Takes the screen for one agent, on `area`. It fails while another has it.
    pub fn open(&self, area: &Area) -> Result<Parts> {
        let mut link = Link::connect(&self.address)?;
        link.keyboard = self.watcher.own_keyboard;
        let guardian = Guardian::start(&self.address, link.keyboard)?;
        link.ledger = Some(Box::new(Ledger::new(guardian, self.watcher.clone())));
        let display = Display::on(link, area.clone())?;
        let seat = XSeat::new(display.link(), area.clone());
        let mut parts = display.into_parts(&self.address, Scope::Focused)?;
        parts.seat = Some(Box::new(seat));
        parts.takeover = self.takeover().clone();
        let (address, area) = (self.address.clone(), area.clone());
        parts.twin = Some(Arc::new(move || {
            let display = Display::on(Link::connect(&address)?, area.clone())?;
            Ok(display.into_parts(&address, Scope::Focused)?)
        }));
        Ok(parts)
    }
}
