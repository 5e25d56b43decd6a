//! Closing the applications before the desktop ends.

use super::Operator;
use crate::{Result, ToolError, backend::Unfinished};

impl Operator {
    /// Fails if ending the desktop now would lose work.
    pub(super) fn close_windows(&mut self) -> Result<()> {
        self.settle()?;
        let Some(life) = &mut self.parts.life else { return Ok(()) };
        let is_cancelled = || self.cx.cancel.is_cancelled() || self.closing.is_cancelled();
        let unfinished = life.close_windows(&is_cancelled)?;
        self.checkpoint()?;
        self.settler.stir();
        if unfinished.writing {
            return Err(ToolError::new("an application is still writing a file; let it finish"));
        }
        if unfinished.windows == 0 {
            return Ok(());
        }
        let why = "a window stayed open when it was asked to close, and may be asking about unsaved \
                   work; take a screenshot and answer it";
        Err(ToolError::new(why).with_detail(format!("Still open: {}.", self.name_open_windows()?)))
    }

    /// The last use of the screen: what is unfinished after this is lost.
    pub(super) fn finish(&mut self) -> Unfinished {
        if self.parts.life.is_none() {
            return Unfinished::default();
        }
        // The last input may be a save that has yet to begin, so closing must not cut this short.
        self.closing = Default::default();
        _ = self.unlatch();
        _ = self.settle();
        // A display that does not answer has no windows to ask.
        let finished = self.parts.life.as_mut().and_then(|life| life.finish().ok());
        let unfinished = finished.unwrap_or_default();
        if let Some(loss) = unfinished.loss() {
            tracing::warn!(name = self.parts.name, "the desktop was closed: {loss}");
        }
        unfinished
    }
}
