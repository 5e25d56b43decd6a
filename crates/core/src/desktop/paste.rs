//! Entering text whole, through the clipboard.

use std::time::{Duration, Instant};

use deskhand_keys::Key;
use deskhand_protocol::{Effects, KeyboardUse};

use super::Operator;
use crate::{
    Result, ToolError,
    backend::{Focus, Paster, WindowKind},
    settle::Rest,
};

/// How long an application that has handled the chord gets to ask for the text.
const TIME_TO_ASK: Duration = Duration::from_secs(2);
/// How long one that is still at work may go on asking.
const TIME_TO_FINISH: Duration = Duration::from_secs(5);

impl Operator {
    /// Refuses a step that pastes, on a backend that cannot.
    pub fn check_can_paste(&mut self, step: &Effects) -> Result<()> {
        if step.keyboard == KeyboardUse::Pastes {
            self.paster()?;
        }
        Ok(())
    }

    /// The member `type` with `paste`.
    pub fn paste_text(&mut self, text: &str) -> Result<()> {
        self.refresh_keymap()?;
        self.keep_up()?;
        let window = self.typing_target()?;
        if text.is_empty() {
            return Ok(());
        }
        if let Err(error) = self.paste(window, &text.replace("\r\n", "\n").replace('\r', "\n")) {
            // A dialog that kept the chord from the application is the better reason.
            self.check_none_withheld().map_err(|cause| cause.and("nothing was pasted"))?;
            return Err(error);
        }
        if self.focus()?.is_some_and(|now| now.id != window.id && now.kind == WindowKind::Dialog) {
            self.note("A dialog has opened; the text may not go in until it is answered.");
        }
        Ok(())
    }

    /// Clears the way for `keys`. It is false if they would still arrive in `window` as other text,
    /// so that they must be pasted.
    pub fn clear_way_for_keys(&mut self, window: Focus, keys: &[Key]) -> Result<bool> {
        if !self.suspend_input_method()? {
            return Ok(false);
        }
        let is_ascii = keys.iter().filter_map(|key| key.to_char()).all(|c| c.is_ascii());
        let keymap = self.parts.backend.keymap();
        if is_ascii && keymap.is_none_or(|keymap| keys.iter().all(|&key| keymap.has_plainly(key))) {
            return Ok(true);
        }
        let Some(paster) = &mut self.parts.abilities.paster else { return Ok(true) };
        Ok(!paster.misreads_keys(window.id)?)
    }

    /// Pastes into `window`, and leaves the clipboard as it was.
    pub fn paste(&mut self, window: Focus, text: &str) -> Result<()> {
        let pressed = match self.offer_and_press(window, text) {
            Ok(pressed) => pressed,
            Err(error) => {
                _ = self.paster()?.withdraw();
                return Err(error.and("nothing was pasted"));
            }
        };
        let taken = self.follow_paste(window, pressed).map_err(|error| {
            _ = self.paster().map(Paster::withdraw_once_taken);
            error.and("the paste can still arrive, so take a screenshot before going on")
        })?;
        let displaced = self.paster()?.handover().is_ok_and(|handover| handover.displaced);
        if self.paster()?.withdraw().is_err() {
            self.note("What the clipboard held before could not be put back.");
        }
        match (taken, displaced) {
            (true, _) => Ok(()),
            (false, true) => Err(displacement().and("other text may have been pasted, so look")),
            (false, false) => Err(ToolError::new(
                "the application did not take the pasted text; click a field that accepts a paste",
            )),
        }
    }

    fn paster(&mut self) -> Result<&mut (dyn Paster + 'static)> {
        self.parts.abilities.paster.as_deref_mut().ok_or_else(ToolError::cannot_paste)
    }

    /// Gives the time just before the chord.
    fn offer_and_press(&mut self, window: Focus, text: &str) -> Result<Instant> {
        let chord = self.paster()?.offer(window.id, text)?;
        // Applications keep a copy of the old text until they hear of the new owner.
        self.keep_up()?;
        self.let_work_finish()?;
        if self.typing_target()?.id != window.id {
            return Err(ToolError::new("the window closed or lost the keyboard focus"));
        }
        if self.paster()?.handover()?.displaced {
            return Err(displacement());
        }
        let pressed = Instant::now();
        self.tap(&chord)?;
        Ok(pressed)
    }

    /// Waits until the application is done with the chord, and says whether it took the text.
    fn follow_paste(&mut self, window: Focus, pressed: Instant) -> Result<bool> {
        let taken = |it: &mut Self| Ok(it.paster()?.handover()?.taken.filter(|at| *at >= pressed));
        self.keep_up()?;
        let was_prompt = self.watch_for(TIME_TO_ASK, taken)?.is_some();
        if was_prompt && window.kind == WindowKind::Plain {
            self.keep_up()?;
            return Ok(true);
        }
        // A browser asks once for the page's scripts, and again when they have run.
        let rested = self.watch_for(TIME_TO_FINISH, |it| {
            it.settler.stir();
            Ok(Some(it.settle()?).filter(|rest| *rest == Rest::Settled))
        })?;
        self.keep_up()?;
        match taken(self)? {
            None if rested.is_none() => Err(ToolError::new("the application is busy")),
            taken => Ok(taken.is_some()),
        }
    }
}

fn displacement() -> ToolError {
    ToolError::new("another application took the clipboard during the paste")
}
