//! What a system can tell about its applications.

use std::time::{Duration, Instant};

use deskhand_picture::Rect;

use crate::Result;

/// Raw facts from which the desktop works out when applications are done.
pub trait Signals {
    /// Puts a fence behind all input sent so far.
    fn raise_fence(&mut self) -> Result<()>;

    /// Whether the focused application has handled everything before the fence, waiting for that
    /// for at most `patience`.
    fn fence_passed(&mut self, patience: Duration) -> Result<bool>;

    /// What was drawn since the last call, oldest first. Only the recent past need be kept.
    fn drawings(&mut self) -> Result<Vec<Drawing>>;

    /// The threads of the applications in use that are running or waiting for a CPU or a disk.
    fn busy_threads(&mut self) -> Result<Vec<Thread>>;

    /// Whether more threads wanted a CPU than there are CPUs, at the last look for busy ones.
    fn is_crowded(&self) -> bool;

    /// The window that keys would go to.
    fn focus(&mut self) -> Result<Option<Focus>>;

    /// Whether another application has taken the keyboard from that window.
    fn keyboard_is_diverted(&mut self) -> Result<bool>;

    /// Who has grabbed the keyboard, if anyone has.
    fn keyboard_grabber(&mut self) -> Result<Option<Grabber>> {
        Ok(self.keyboard_is_diverted()?.then_some(Grabber::Other))
    }

    /// The menus and lists that are open. It is called for every click, so it must be cheap.
    fn popups(&mut self) -> Result<Vec<Popup>> {
        Ok(Vec::new())
    }

    /// Whether the application that had `focus` has ended.
    fn has_quit(&mut self, focus: Focus) -> Result<bool>;

    /// Whether an application in use is known to be stopped: a hint that costs less than a fence.
    fn any_stopped(&mut self) -> Result<bool>;

    /// When a window last opened.
    fn last_opened(&mut self) -> Option<Instant>;
}

/// Something drawn on the screen.
#[derive(Clone, Copy, Debug)]
pub struct Drawing {
    /// When.
    pub at: Instant,
    /// Where.
    pub area: Rect,
}

/// A busy thread.
#[derive(Clone, Copy, Debug)]
pub struct Thread {
    /// The system's number for it.
    pub id: u32,
    /// The CPU time that it has used in all.
    pub cpu: Duration,
}

/// The window that has the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Focus {
    /// The system's number for it.
    pub id: u64,
    /// How it takes input.
    pub kind: WindowKind,
}

/// How a window takes input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowKind {
    /// It acts on each key at once, as xterm does.
    Plain,
    /// It may run timers between keys.
    Scripted,
    /// A dialog, which may check its text on a timer before it takes Return.
    Dialog,
}

/// Who has grabbed the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grabber {
    /// The focused application, as for a menu or a list.
    Focused,
    /// Another application, or one that cannot be told.
    Other,
}

/// Where keys would go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    /// The window that has the focus, as in [`Focus`].
    pub window: Option<u64>,
    /// Whether an application has grabbed the keyboard.
    pub grabbed: bool,
}

/// Something that lies over the windows, and closes at a click outside it.
#[derive(Clone, Copy, Debug)]
pub struct Popup {
    /// Where it is on the screen.
    pub area: Rect,
    /// What it does with text.
    pub kind: PopupKind,
}

/// What a popup does with text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PopupKind {
    /// It takes letters for commands.
    Menu,
    /// It offers options or completions, and text chooses among them.
    List,
    /// Its application does not show which of the two it is.
    MenuOrList,
}
