//! The person at a real screen, who is always in charge of it.
//!
//! A backend that shares a screen with someone has a [`Seat`]. Its watcher reports what the person
//! does to that screen's [`Takeover`] machine, and the desktop obeys that between any two primitives.

mod monitor;
mod takeover;

use std::sync::{Arc, Mutex, MutexGuard};

pub use monitor::Monitor;
pub use takeover::{Input, Stop, Takeover, Tick};

use crate::{Result, lock};

/// The [`Takeover`] of one real screen, shared by its watcher and each desktop that opens on it. The
/// backend keeps it beyond those desktops, so that no call can clear a stop.
#[derive(Clone, Default)]
pub struct SharedTakeover(Arc<Mutex<Takeover>>);

impl SharedTakeover {
    /// Keep the lock only briefly, since the watcher needs it for each of the person's inputs.
    pub fn lock(&self) -> MutexGuard<'_, Takeover> {
        lock(&self.0)
    }
}

/// Held by a watcher's thread: however that ends, the agent stops.
pub struct WatcherGuard(pub SharedTakeover);

impl Drop for WatcherGuard {
    fn drop(&mut self) {
        self.0.lock().halt(Stop::Blind);
    }
}

/// What a system tells about the person's side of a screen, and does for them.
pub trait Seat {
    /// Reports to the machine whatever input the watcher has been sent and has not yet read.
    fn catch_up(&mut self) {}

    /// Whether a key or button is down, the left button aside if `except_left`.
    fn is_held(&mut self, except_left: bool) -> Result<bool>;

    /// The window that has the keyboard.
    fn focus(&mut self) -> Result<Option<Window>>;

    /// The [`family`](Window::family) of the window under the pointer.
    fn under_pointer(&mut self) -> Result<Option<u64>>;

    /// Asks for `window` to have the keyboard. The system may take a while, or decline.
    fn give_focus(&mut self, window: Window) -> Result<()>;

    /// Before input: sets aside whatever of the person's would change its meaning.
    fn borrow(&mut self) -> Result<()> {
        Ok(())
    }

    /// After input: puts that back.
    fn hand_back(&mut self) -> Result<()> {
        Ok(())
    }
}

/// A top-level window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// The system's number for it.
    pub id: u64,
    /// The number that it shares with its dialogs, or with the window whose dialog it is.
    pub family: u64,
    /// Whether any of it is on the agent's monitor.
    pub in_sight: bool,
}
