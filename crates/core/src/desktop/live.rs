//! A desktop's screen as a person reaches it: beside the agent, never through its queue or thread.

use std::{
    sync::{Arc, mpsc},
    time::Instant,
};

use deskhand_keys::{Key, check_typed_text};
use deskhand_picture::{DisplayPoint, Encoder, Image, Limits, Size};
use deskhand_protocol::Direction;
use tokio_util::sync::CancellationToken;

use super::{Operator, published::Published, worker::Job};
use crate::{
    ErrorKind, LiveCapture, LiveDesktop, PersonInput, Result, ToolError,
    backend::{Backend, Button, Options, Parts, Stroke},
};

/// The largest picture that a person is sent, and its budget in bytes.
const LARGEST: Size = Size::new(2560, 2560);
const BUDGET: usize = 1 << 20;

/// Reaches a desktop's screen past its thread. It neither starts the desktop nor keeps it open.
pub struct SecondConnection {
    published: Arc<Published>,
    jobs: mpsc::Sender<Job>,
}

impl SecondConnection {
    pub fn new(published: Arc<Published>, jobs: mpsc::Sender<Job>) -> Self {
        Self { published, jobs }
    }

    fn connect(&self) -> Result<Parts> {
        let opened = self.published.screen();
        let opened = opened.ok_or_else(|| ToolError::new("the desktop is not running"))?;
        let connect = opened.twin.ok_or_else(|| ToolError::unsupported("a second connection"))?;
        connect()
    }
}

impl LiveDesktop for SecondConnection {
    fn name(&self) -> Option<String> {
        Some(self.published.screen()?.name)
    }

    fn screenshot_size(&self) -> Option<Size> {
        Some(self.published.screen()?.picture)
    }

    fn open_capture(&self) -> Result<Box<dyn LiveCapture>> {
        Ok(Box::new(BackendCapture { backend: self.connect()?.backend, encoder: None }))
    }

    fn open_input(&self, stop: CancellationToken) -> Result<Box<dyn PersonInput>> {
        Ok(Box::new(BackendInput(Operator::new(self.connect()?, Options::default(), stop)?)))
    }

    fn release_agent_input(&self) -> mpsc::Receiver<()> {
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

    fn agent_acted_since(&self, then: Instant) -> bool {
        self.published.takeover().is_some_and(|takeover| takeover.lock().agent_acted_since(then))
    }

    fn agent_pressed_last(&self) -> Option<bool> {
        Some(self.published.takeover()?.lock().agent_pressed_last(Instant::now()))
    }
}

struct BackendCapture {
    backend: Box<dyn Backend>,
    encoder: Option<Encoder>,
}

impl LiveCapture for BackendCapture {
    fn capture(&mut self) -> Result<Image> {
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
struct BackendInput(Operator);

impl PersonInput for BackendInput {
    fn point(&mut self, across: f64, down: f64) -> Result<()> {
        let Size { width, height } = self.0.parts.backend.size()?;
        let pixel = |part: f64, side: u32| ((part * f64::from(side)) as u32).min(side - 1) as i32;
        let to = DisplayPoint { x: pixel(across, width), y: pixel(down, height) };
        self.0.parts.backend.move_pointer(to)
    }

    fn hold_button(&mut self, button: Option<Button>) -> Result<()> {
        let Operator { parts, button_down, .. } = &mut self.0;
        if *button_down != button {
            let before = std::mem::replace(button_down, button);
            before.map_or(Ok(()), |it| parts.backend.button(it, Stroke::Release))?;
            button.map_or(Ok(()), |it| parts.backend.button(it, Stroke::Press))?;
        }
        Ok(())
    }

    fn wheel(&mut self, direction: Direction) -> Result<()> {
        self.0.parts.backend.wheel(direction)
    }

    fn hold_keys(&mut self, keys: &[Key]) -> Result<()> {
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

    fn type_text(&mut self, text: &str) -> Result<()> {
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

impl Drop for BackendInput {
    fn drop(&mut self) {
        _ = self.hold_button(None);
        _ = self.hold_keys(&[]);
        _ = self.0.with_keymap(|keymap| keymap.relock());
    }
}
