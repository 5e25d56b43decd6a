//! Every wait of the desktop. Each is bounded, and ends when the call is cancelled.

use std::{
    thread,
    time::{Duration, Instant},
};

use super::Operator;
use crate::{
    Result, ToolError,
    backend::Focus,
    settle::{Rest, SAMPLE, Settler, Source},
};

/// The longest that a wait goes without a checkpoint.
const SLICE: Duration = Duration::from_millis(5);
/// How long an application may take over input that the action does not depend on.
pub const SHORT_PATIENCE: Duration = Duration::from_secs(2);

pub const UNRESPONSIVE: &str =
    "The focused application is not responding: it has not yet taken the input.";

impl Operator {
    pub fn pause(&mut self, duration: Duration) -> Result<()> {
        self.pause_until(Instant::now() + duration)
    }

    pub fn pause_until(&mut self, end: Instant) -> Result<()> {
        loop {
            self.checkpoint()?;
            match end.saturating_duration_since(Instant::now()) {
                Duration::ZERO => return Ok(()),
                left => thread::sleep(left.min(SLICE)),
            }
        }
    }

    /// Asks until there is an answer, for at most `patience`.
    pub fn watch_for<T>(
        &mut self,
        patience: Duration,
        mut look: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let end = Instant::now() + patience;
        loop {
            match look(self)? {
                None if Instant::now() < end => self.pause(SAMPLE)?,
                answer => return Ok(answer),
            }
        }
    }

    /// The member `wait`. The last input's reaction is followed meanwhile.
    pub fn wait(&mut self, duration: Duration) -> Result<()> {
        let end = Instant::now() + duration;
        while Instant::now() + SAMPLE < end && self.sample()?.is_none() {
            self.pause(SAMPLE)?;
        }
        self.pause_until(end)
    }

    /// Waits until the application has handled all input so far; false if `patience` ran out.
    pub fn fence(&mut self, patience: Duration) -> Result<bool> {
        let Some(signals) = &mut self.parts.signals else { return Ok(true) };
        signals.raise_fence()?;
        let end = Instant::now() + patience;
        while let Some(signals) = &mut self.parts.signals
            && !signals.fence_passed(SLICE)?
        {
            self.checkpoint()?;
            if Instant::now() >= end {
                return Ok(false);
            }
        }
        self.await_input_method()?;
        Ok(true)
    }

    /// Waits briefly until the application's threads have done what the input so far set off.
    pub fn let_work_finish(&mut self) -> Result<()> {
        let end = Instant::now() + Duration::from_millis(500);
        while let Some(signals) = &mut self.parts.signals
            && !self.settler.is_idle(signals.as_mut())?
            && Instant::now() < end
        {
            self.pause(Duration::from_millis(1))?;
        }
        Ok(())
    }

    /// Lets a slow application keep up in the middle of a gesture.
    pub fn catch_up(&mut self) -> Result<()> {
        self.confirm_taken()?;
        self.let_work_finish()
    }

    /// Waits until the application has the input so far, and says so if it has not.
    pub fn confirm_taken(&mut self) -> Result<()> {
        let given_up = self.notes.iter().any(|note| note == UNRESPONSIVE);
        if !given_up && !self.fence(SHORT_PATIENCE)? {
            self.note(UNRESPONSIVE);
        }
        Ok(())
    }

    /// After input that takes no fence, only a sign of trouble is worth one.
    pub fn confirm_if_stopped(&mut self) -> Result<()> {
        if self.parts.signals.as_mut().map_or(Ok(false), |signals| signals.any_stopped())? {
            self.confirm_taken()?;
        }
        Ok(())
    }

    /// Fails if the application that had `focus` has ended: further input would go astray.
    pub fn check_running(&mut self, focus: Option<Focus>) -> Result<()> {
        if let Some((signals, focus)) = self.parts.signals.as_mut().zip(focus)
            && signals.has_quit(focus)?
        {
            return Err(ToolError::new("the application ended before it had all the input"));
        }
        Ok(())
    }

    /// Waits until the reaction to the last input is over, or the settle timeout has passed.
    pub fn settle(&mut self) -> Result<Rest> {
        loop {
            match self.sample()? {
                Some(rest) => return Ok(rest),
                None => self.pause(SAMPLE)?,
            }
        }
    }

    /// Before input: waits for the previous input, then learns what goes on regardless.
    pub fn get_ready(&mut self) -> Result<()> {
        if self.settle()? == Rest::Unresponsive {
            self.confirm_taken()?;
        }
        let end = Instant::now() + Duration::from_millis(200);
        while !self.with_source(|it, source| it.survey(source))? && Instant::now() < end {
            self.pause(Duration::from_micros(500))?;
        }
        self.checkpoint()
    }

    pub fn sample(&mut self) -> Result<Option<Rest>> {
        if !self.settler.is_watching() {
            return Ok(Some(self.settler.rest()));
        }
        let rest = self.with_source(|it, source| it.sample(source))?;
        self.follow_focus(rest.is_some())?;
        // An action that was cut short could not wait to give back the spare keys.
        if rest == Some(Rest::Settled) && !self.aim.is_sending() {
            self.with_keymap(|keymap| keymap.restore())?;
        }
        Ok(rest)
    }

    fn with_source<T>(
        &mut self,
        read: impl FnOnce(&mut Settler, Source<'_>) -> Result<T>,
    ) -> Result<T> {
        let source = match &mut self.parts.signals {
            Some(signals) => Source::Signals(signals.as_mut()),
            None => {
                let frame = self.parts.backend.capture()?;
                self.encoder.note_damage(&frame);
                Source::Frames(self.comparer.drawings(&frame))
            }
        };
        read(&mut self.settler, source)
    }
}
