//! A running desktop as a person reaches it: beside the agent, and never through its queue.

use std::{sync::mpsc, time::Instant};

use deskhand_keys::Key;
use deskhand_picture::{Image, Size};
use deskhand_protocol::Direction;
use tokio_util::sync::CancellationToken;

use crate::{Result, ToolError, backend::Button};

/// What a [`Driver`](crate::Driver) tells about its desktop, and offers to a person, outside the
/// agent's calls. Every method is optional, and may be called from any thread while a call runs or
/// after the driver has closed.
#[allow(unused_variables)]
pub trait LiveDesktop: Send + Sync {
    /// What results, the live view and recordings call the desktop, such as `DISPLAY=:417`.
    fn name(&self) -> Option<String> {
        None
    }

    /// The size of the agent's screenshots, in which its points are given. Without it, the size is
    /// learnt from the first screenshot.
    fn screenshot_size(&self) -> Option<Size> {
        None
    }

    /// Opens a source of pictures for the calling thread, which it may block. Without one, the live
    /// view shows the agent's latest screenshot.
    fn open_capture(&self) -> Result<Box<dyn LiveCapture>> {
        Err(ToolError::unsupported("a live picture"))
    }

    /// Opens a mouse and keyboard for the calling thread, which it may block. Cancelling `stop`
    /// cuts typing short. Without them, a person cannot take control.
    fn open_input(&self, stop: CancellationToken) -> Result<Box<dyn PersonInput>> {
        Err(ToolError::unsupported("taking control"))
    }

    /// Has the agent let go of what it holds between calls. The channel closes when it has.
    fn release_agent_input(&self) -> mpsc::Receiver<()> {
        mpsc::channel().1
    }

    /// On a person's own screen: whether any agent has sent input there since `then`. That input
    /// could have answered a question that was meant for the person.
    fn agent_acted_since(&self, then: Instant) -> bool {
        false
    }

    /// On a person's own screen: whether the latest click or key may be an agent's. It is `None` if
    /// the driver cannot tell whose input it sees.
    fn agent_pressed_last(&self) -> Option<bool> {
        None
    }
}

/// Pictures of a screen as it is now, with no waiting for it to come to rest.
pub trait LiveCapture {
    /// The whole screen, with its pointer.
    fn capture(&mut self) -> Result<Image>;
}

/// A person's mouse and keyboard. The methods say what is down from now on, so that no release can
/// go missing. Dropping it must release whatever it holds.
pub trait PersonInput {
    /// Moves the pointer to fractions, from 0 to 1, of the screen's width and height.
    fn point(&mut self, across: f64, down: f64) -> Result<()>;

    /// Has this button down, and no other.
    fn hold_button(&mut self, button: Option<Button>) -> Result<()>;

    /// Turns the wheel by one notch.
    fn wheel(&mut self, direction: Direction) -> Result<()>;

    /// Has these keys down, and no others.
    fn hold_keys(&mut self, keys: &[Key]) -> Result<()>;

    /// Types text, with no key held.
    fn type_text(&mut self, text: &str) -> Result<()>;
}

/// What a driver has if it offers nothing beside its calls.
pub(crate) struct CallsOnly;

impl LiveDesktop for CallsOnly {}
