//! A desktop's screen as a person reaches it: beside the agent, never through its queue or thread.

use std::sync::{Arc, Mutex, mpsc};

use deskhand_keys::{Key, check_typed_text};
use deskhand_picture::{DisplayPoint, Encoder, Image, Limits, Size};
use deskhand_protocol::Direction;
use tokio_util::sync::CancellationToken;

use super::{Operator, worker::Job};
use crate::{
    ErrorKind, Result, ToolError,
    backend::{Backend, Button, Options, Stroke, Twin},
};

/// The largest picture that a person is sent, and its budget in bytes.
const LARGEST: Size = Size::new(2560, 2560);
const BUDGET: usize = 1 << 20;

/// What other threads may know of an opened screen.
#[derive(Clone)]
pub struct Opened {
    pub name: String,
    picture: Size,
    twin: Option<Twin>,
}

impl Opened {
    pub fn of(operator: &Operator) -> Self {
        let Operator { parts, scale, .. } = operator;
        Self { name: parts.name.clone(), picture: scale.picture, twin: parts.twin.clone() }
    }
}

/// A handle on a [`Desktop`](super::Desktop)'s screen. It neither starts it nor keeps it open.
#[derive(Clone)]
pub struct Screen {
    pub(super) opened: Arc<Mutex<Option<Opened>>>,
    pub(super) jobs: mpsc::Sender<Job>,
}

impl Screen {
    /// What results call it, while it runs.
    pub fn name(&self) -> Option<String> {
        self.opened().map(|opened| opened.name)
    }

    /// The size of the agent's screenshots, in which its points are given.
    pub fn picture(&self) -> Option<Size> {
        self.opened().map(|opened| opened.picture)
    }

    /// Opens a way to look at it, for the calling thread.
    pub fn eyes(&self) -> Result<Eyes> {
        Ok(Eyes { backend: self.twin()?()?.backend, encoder: None })
    }

    /// Opens a mouse and keyboard on it, for the calling thread, once the agent has let go of its
    /// own. Cancelling `stop` cuts typing short.
    pub fn hands(&self, stop: CancellationToken) -> Result<Hands> {
        _ = self.release().recv();
        Ok(Hands(Operator::new(self.twin()?()?, Options::default(), stop)?))
    }

    /// Has the agent let go of what it holds between actions. The channel closes when it has.
    pub fn release(&self) -> mpsc::Receiver<()> {
        let (done, released) = mpsc::channel();
        _ = self.jobs.send(Box::new(move |worker| {
            if let Some(operator) = worker.operator() {
                _ = operator.unlatch();
                _ = operator.restore_keymap();
            }
            drop(done);
        }));
        released
    }

    fn opened(&self) -> Option<Opened> {
        self.opened.lock().ok()?.clone()
    }

    fn twin(&self) -> Result<Twin> {
        let opened = self.opened().ok_or_else(|| ToolError::new("the desktop is not running"))?;
        opened.twin.ok_or_else(|| ToolError::unsupported("a second connection"))
    }
}

/// Pictures of a screen as it is now, with no waiting for it to come to rest.
pub struct Eyes {
    backend: Box<dyn Backend>,
    encoder: Option<Encoder>,
}

impl Eyes {
    /// The screen with its pointer.
    pub fn look(&mut self) -> Result<Image> {
        let frame = self.backend.capture()?;
        let limits = Limits::within(LARGEST).with_byte_budget(BUDGET);
        let size = limits.fit(frame.size);
        self.encoder.take_if(|encoder| encoder.picture() != size);
        let encoder = self.encoder.get_or_insert_with(|| Encoder::new(limits, size));
        Ok(encoder.screenshot(&frame)?.image)
    }
}

/// A person's mouse and keyboard: unpaced, but as exact as the agent's. Dropping it releases
/// whatever it holds.
pub struct Hands(Operator);

impl Hands {
    /// Moves the pointer to fractions, from 0 to 1, of the screen's width and height.
    pub fn point(&mut self, across: f64, down: f64) -> Result<()> {
        let Size { width, height } = self.0.parts.backend.size()?;
        let pixel = |part: f64, side: u32| ((part * f64::from(side)) as u32).min(side - 1) as i32;
        let to = DisplayPoint { x: pixel(across, width), y: pixel(down, height) };
        self.0.parts.backend.move_pointer(to)
    }

    /// Has this button down, and no other.
    pub fn hold_button(&mut self, button: Option<Button>) -> Result<()> {
        let Operator { parts, button_down, .. } = &mut self.0;
        if *button_down != button {
            let before = std::mem::replace(button_down, button);
            before.map_or(Ok(()), |it| parts.backend.button(it, Stroke::Release))?;
            button.map_or(Ok(()), |it| parts.backend.button(it, Stroke::Press))?;
        }
        Ok(())
    }

    /// Turns the wheel by one notch.
    pub fn wheel(&mut self, direction: Direction) -> Result<()> {
        self.0.parts.backend.wheel(direction)
    }

    /// Has these keys down, and no others.
    pub fn hold_keys(&mut self, keys: &[Key]) -> Result<()> {
        while let Some(index) = self.0.keys_down.iter().rposition(|key| !keys.contains(key)) {
            let key = self.0.keys_down.remove(index);
            self.0.parts.backend.key(key, Stroke::Release)?;
        }
        for &key in keys {
            if !self.0.keys_down.contains(&key) {
                self.0.refresh_keymap()?;
                self.0.reach(&[key])?;
                self.0.keys_down.push(key);
                self.0.parts.backend.key(key, Stroke::Press)?;
            }
        }
        Ok(())
    }

    /// Types text, with no key held.
    pub fn type_text(&mut self, text: &str) -> Result<()> {
        check_typed_text(text).map_err(|why| ToolError::of(ErrorKind::Invalid, why.to_string()))?;
        self.hold_keys(&[])?;
        let mut chars = text.chars();
        match (chars.next(), chars.next()) {
            // A person sees where a keystroke goes, be it to a menu or to a prompt with a grab.
            (Some(only), None) => {
                self.hold_keys(&[Key::from_char(only)]).and_then(|()| self.hold_keys(&[]))
            }
            _ => self.0.type_text(text),
        }
    }
}

impl Drop for Hands {
    fn drop(&mut self) {
        _ = self.hold_button(None);
        _ = self.hold_keys(&[]);
        _ = self.0.with_keymap(|keymap| keymap.relock());
    }
}
