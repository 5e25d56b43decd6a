//! What a system must supply for a [`Desktop`](crate::Desktop) to run on it.
//!
//! A backend is a [`Backend`], whatever optional abilities it has, and one
//! [`inventory::submit!`] of a [`Registration`]. All of it runs on the desktop's own thread and may
//! block, but never without bound.

mod abilities;
mod finding;
mod helper;
mod key_filter;
mod launching;
mod life;
mod options;
mod registry;
mod service;
mod signals;
mod text;

use std::sync::Arc;

pub use abilities::{
    Abilities, Clipboard, Element, Launcher, Progress, ReadRequest, Reader, Reading, Started,
    Window, Windows,
};
use deskhand_keys::{Chord, Key};
use deskhand_picture::{DisplayPoint, Frame, Size};
use deskhand_protocol::Direction;
pub use finding::Finding;
pub use helper::Helper;
pub use inventory;
pub use key_filter::{Control, ControlKind, Filtered, Intruder, KeyFilter};
pub use launching::{Launching, Sandbox};
pub use life::{Life, Unfinished};
pub use options::Options;
pub use registry::Registration;
pub use service::{Service, UnknownService};
pub use signals::{Drawing, Focus, Grabber, Popup, PopupKind, Route, Signals, Thread, WindowKind};
pub use text::{Handover, InputMethod, Passage, Paster, Suspension};

use crate::{
    Result,
    person::{Seat, SharedTakeover},
};

/// The primitives of a screen with a pointer and a keyboard. Each returns once the system has the
/// event; pacing and waiting are the desktop's job.
pub trait Backend {
    /// The screen's size now.
    fn size(&mut self) -> Result<Size>;

    /// The screen's pixels now.
    fn capture(&mut self) -> Result<Frame<'_>>;

    /// Where the pointer is.
    fn pointer(&mut self) -> Result<DisplayPoint>;

    /// Puts the pointer on a point of the screen.
    fn move_pointer(&mut self, to: DisplayPoint) -> Result<()>;

    /// Presses or releases a button.
    fn button(&mut self, button: Button, stroke: Stroke) -> Result<()>;

    /// Turns the wheel by one notch.
    fn wheel(&mut self, direction: Direction) -> Result<()>;

    /// Presses or releases a key, with whatever modifiers the layout needs for it.
    fn key(&mut self, key: Key, stroke: Stroke) -> Result<()>;

    /// Types printable characters, as fast as the system takes them.
    fn type_text(&mut self, text: &[char]) -> Result<()> {
        text.iter().map(|&c| Key::from_char(c)).try_for_each(|key| {
            self.key(key, Stroke::Press)?;
            self.key(key, Stroke::Release)
        })
    }

    /// If keys would take `route`, keeps that so until [`unpin_keyboard`](Self::unpin_keyboard) and
    /// returns true. Only keys are sent in between, with no waiting.
    fn pin_keyboard(&mut self, _route: Route) -> Result<bool> {
        Ok(true)
    }

    /// Lets the focus move, and applications grab the keyboard, again.
    fn unpin_keyboard(&mut self) -> Result<()> {
        Ok(())
    }

    /// See [`Driver::keys_pressed`](crate::Driver::keys_pressed).
    fn keys_pressed(&mut self, chord: &Chord) -> Result<Vec<Key>> {
        Ok(chord.keys().to_vec())
    }

    /// The keymap, on a system that can press only what its keymap holds.
    fn keymap(&mut self) -> Option<&mut dyn Keymap> {
        None
    }
}

/// A keymap that must be changed to reach keys that the layout lacks.
///
/// Applications read a key's meaning when they handle it, not when it is sent. So the desktop lets
/// them catch up before it calls [`lend`](Self::lend) or [`restore`](Self::restore).
pub trait Keymap {
    /// Reads the layout and the locks anew, at the start of an action.
    fn refresh(&mut self) -> Result<()>;

    /// How many of the first `keys` can be pressed as the keymap is.
    fn reach(&self, keys: &[Key]) -> usize;

    /// Whether the layout itself has `key`, with no modifier but Shift.
    fn has_plainly(&self, key: Key) -> bool {
        self.reach(&[key]) == 1
    }

    /// Puts missing keys on spare keycodes, to reach as many of the first `keys` as can be.
    fn lend(&mut self, keys: &[Key]) -> Result<()>;

    /// Whether any spare keycode is in use.
    fn has_lent(&self) -> bool;

    /// Empties the spare keycodes again.
    fn restore(&mut self) -> Result<()>;

    /// Puts back the locks that typing had to lift, at the end of an action.
    fn relock(&mut self) -> Result<()>;
}

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    /// The primary button.
    Left,
    /// The wheel's button.
    Middle,
    /// The secondary button.
    Right,
}

/// Half of a click or a keystroke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// Down.
    Press,
    /// Up.
    Release,
}

/// Opens the same screen again, on the calling thread, for a person who watches it or takes over.
pub type Twin = Arc<dyn Fn() -> Result<Parts> + Send + Sync>;

/// An opened screen: its backend, and the optional abilities that it has.
#[non_exhaustive]
pub struct Parts {
    /// What results call it, such as `DISPLAY=:417`.
    pub name: String,
    /// The primitives.
    pub backend: Box<dyn Backend>,
    /// What tells when applications are done. Without it, frames are compared.
    pub signals: Option<Box<dyn Signals>>,
    /// The side of a person who shares the screen. Without it, the agent is alone there.
    pub seat: Option<Box<dyn Seat>>,
    /// Where the backend's watcher reports what that person does. Set it together with `seat`.
    pub takeover: SharedTakeover,
    /// A second way in. Without it, the live view has no picture.
    pub twin: Option<Twin>,
    /// What the tools beyond the 17 need.
    pub abilities: Abilities,
    /// The processes behind it. Last, so that they outlive the other parts.
    pub life: Option<Box<dyn Life>>,
}

impl Parts {
    /// A screen with no optional abilities.
    pub fn new(name: impl Into<String>, backend: impl Backend + 'static) -> Self {
        Self {
            name: name.into(),
            backend: Box::new(backend),
            signals: None,
            seat: None,
            takeover: SharedTakeover::default(),
            twin: None,
            abilities: Abilities::default(),
            life: None,
        }
    }
}
