//! How a desktop is set up.

use std::time::Duration;

use deskhand_keys::{Chord, Key};
use deskhand_picture::{Limits, Size};

use super::Launching;

/// The settings of a desktop. Each backend reads those that concern it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The size of a virtual display.
    pub size: Size,
    /// How large a screenshot may be.
    pub limits: Limits,
    /// The longest that a screenshot waits for the screen to come to rest.
    pub settle_timeout: Duration,
    /// The pause after each typed character. `None` picks one by the text and the application.
    pub typing_delay: Option<Duration>,
    /// Whether a virtual display can be watched over VNC.
    pub vnc: bool,
    /// How a virtual display's applications are launched.
    pub launching: Launching,
    /// Which monitor of a real screen, by name or number. `None` is the primary one.
    pub monitor: Option<String>,
    /// The chord with which the person at a real screen stops the agent.
    pub kill_hotkey: Chord,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            size: Size::new(1280, 800),
            limits: Limits::default(),
            settle_timeout: Duration::from_secs(2),
            typing_delay: None,
            vnc: false,
            launching: Launching::default(),
            monitor: None,
            kill_hotkey: Chord::from_iter([Key::CTRL, Key::ALT, Key::SHIFT, Key::from_char('k')]),
        }
    }
}
