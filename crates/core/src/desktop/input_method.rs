//! Keeping the person's input method from changing text, and leaving it as it was.

use std::{
    thread,
    time::{Duration, Instant},
};

use deskhand_keys::Key;

use super::Operator;
use crate::{
    Result,
    backend::{Passage, Suspension},
    settle::SAMPLE,
};

/// How long the last keys may take to pass through.
const PATIENCE: Duration = Duration::from_secs(2);
/// A key goes from the application to the input method and back, so one look at each is not enough.
const LOOKS: usize = 2;
/// How long each look waits for the application.
const FENCE: Duration = Duration::from_millis(50);
/// X's `VoidSymbol`.
const NO_MEANING: Key = Key::from_keysym(0xff_ffff);

impl Operator {
    /// Whether text can now go by keys. An input method that cannot be suspended would change it.
    pub fn suspend_input_method(&mut self) -> Result<bool> {
        let mut passage = self.ask_input_method()?;
        if passage == Passage::Unknown {
            self.tap(&[NO_MEANING])?;
            self.keep_up()?;
            self.let_work_finish()?;
            self.await_input_method()?;
            passage = self.ask_input_method()?;
        }
        Ok(passage != Passage::Changed)
    }

    fn ask_input_method(&mut self) -> Result<Passage> {
        let Some(method) = &mut self.parts.abilities.input_method else {
            return Ok(Passage::Unchanged);
        };
        let before = method.suspension();
        let passage = method.suspend()?;
        if method.suspension() != before {
            // Each method can have a layout of its own.
            self.refresh_keymap()?;
        }
        Ok(passage)
    }

    /// Before a chord: one that types a character is text, and any other may leave the field.
    pub fn prepare_input_method_for(&mut self, chord: &[Key]) -> Result<()> {
        let Some(method) = &self.parts.abilities.input_method else { return Ok(()) };
        let mut keys = chord.iter().filter(|key| key.either_side() != Key::SHIFT).peekable();
        let is_text = keys.peek().is_some() && keys.all(|key| key.to_char().is_some());
        if !is_text {
            if method.suspension() == Some(Suspension::Field) {
                self.resume_input_method();
            }
        } else if !self.suspend_input_method()? {
            self.note("The user's input method may have changed these keys; `type` is exact.");
        }
        Ok(())
    }

    /// After a fence. An application that has handed a key to the input method passes one, and
    /// reads the key only when it comes back.
    pub fn await_input_method(&mut self) -> Result<()> {
        if self.parts.abilities.input_method.as_ref().is_some_and(|method| method.is_running()) {
            self.watch_for(PATIENCE, |it| Ok(it.keys_are_through()?.then_some(())))?;
        }
        Ok(())
    }

    /// It runs after a cancel too, so it has no checkpoint.
    pub fn resume_input_method(&mut self) {
        if self.parts.abilities.input_method.as_ref().is_none_or(|it| it.suspension().is_none()) {
            return;
        }
        let end = Instant::now() + PATIENCE;
        while !self.has_come_to_rest().unwrap_or(true) && Instant::now() < end {
            thread::sleep(SAMPLE);
        }
        if let Some(Err(error)) = self.parts.abilities.input_method.as_mut().map(|it| it.resume()) {
            tracing::warn!("the input method could not be switched on again: {error}");
        }
    }

    /// Toolkits hand keys over on a thread that no fence reaches.
    fn has_come_to_rest(&mut self) -> Result<bool> {
        if !self.keys_are_through()? {
            return Ok(false);
        }
        let Some(signals) = &mut self.parts.signals else { return Ok(true) };
        Ok(self.settler.is_idle(signals.as_mut())? && self.keys_are_through()?)
    }

    fn keys_are_through(&mut self) -> Result<bool> {
        let (Some(signals), Some(method)) =
            (&mut self.parts.signals, &mut self.parts.abilities.input_method)
        else {
            return Ok(true);
        };
        for _ in 0..LOOKS {
            signals.raise_fence()?;
            if method.is_busy() || !signals.fence_passed(FENCE)? {
                return Ok(false);
            }
        }
        Ok(!method.is_busy())
    }
}
