//! Screenshots and zoom.

use std::time::Instant;

use deskhand_protocol::Region;

use super::{Operator, waiting::UNRESPONSIVE};
use crate::{Outcome, Result, settle::Rest};

impl Operator {
    pub fn screenshot(&mut self) -> Result<Outcome> {
        let rest = self.await_result()?;
        let frame = self.parts.backend.capture()?;
        let shot = self.encoder.screenshot(&frame)?;
        self.scale.screen = frame.size;
        self.aim.see(&frame);
        if !shot.changed && rest == Rest::Settled {
            self.note("The screen has not changed since the last screenshot.");
        }
        Ok(shot.image.into())
    }

    pub fn zoom(&mut self, region: Region) -> Result<Outcome> {
        self.check_size()?;
        let area = self.scale.area(region)?;
        self.await_result()?;
        let frame = self.parts.backend.capture()?;
        Ok(self.encoder.zoom(&frame, area)?.into())
    }

    /// Waits until the screen shows the result of the last input, or of a window's opening.
    pub fn await_result(&mut self) -> Result<Rest> {
        let opened = self.parts.signals.as_mut().and_then(|signals| signals.last_opened());
        let unseen = |opened: &Instant| self.last_look.is_none_or(|look| look < *opened);
        match opened.filter(unseen) {
            Some(opened) if !self.settler.is_unseen() => self.settler.follow_opening(opened),
            _ => self.settler.reopen(),
        }
        let rest = self.settle()?;
        match rest {
            Rest::Settled => {}
            Rest::Changing => self.note("The screen is still changing."),
            Rest::Unresponsive => self.note(UNRESPONSIVE),
        }
        if rest != Rest::Unresponsive {
            self.settler.forget();
        }
        self.see_focus()?;
        self.last_look = Some(Instant::now());
        Ok(rest)
    }
}
