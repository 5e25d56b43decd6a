//! Noticing a dialog that has come up while keys were being sent.

use std::time::Duration;

use deskhand_keys::Key;

use super::{DIMMED, Loss, MENU, Operator, Shade, dialog_label, label};
use crate::{
    Result, ToolError,
    backend::{Filtered, Focus, Intruder, Window},
};

/// How long a dialog that has begun to open gets to show its title.
const OPENING: Duration = Duration::from_secs(2);

const DIALOG: &str = "a dialog took the keyboard, so the keys stopped; take a screenshot";

impl Operator {
    /// Fails if a dialog or a menu has taken the keyboard since the action began, or is about to.
    pub fn check_for_dialog(&mut self, focus: Option<Focus>) -> Result<()> {
        if self.filtered().intruder.is_some() {
            return Err(self.explain_intruder()?);
        }
        if self.is_dimmed()? {
            self.aim.course.loss.uncertain = true;
            self.aim.expects_dialog = false;
            return Err(ToolError::new(DIALOG).with_detail(DIMMED));
        }
        let Some(window) = self.new_dialog(focus)? else { return Ok(()) };
        self.release_keys()?;
        // An application drops or diverts the keys that it has yet to handle when it opens one.
        self.aim.course.loss.uncertain = self.is_of_receiver(&window);
        if self.aim.course.loss.uncertain && self.aim.course.is_filtered {
            self.keep_up()?;
            if self.filtered().intruder.is_some() {
                return Err(self.explain_intruder()?);
            }
        }
        self.aim.expects_dialog = false;
        Err(ToolError::new(DIALOG).with_detail(label(&window)))
    }

    /// After the last key of an action: fails if any was withheld. A dialog that it may have opened
    /// is no fault.
    pub fn check_none_withheld(&mut self) -> Result<()> {
        let Filtered { withheld, intruder, exact, .. } = self.filtered();
        if withheld > 0 {
            return Err(self.explain_intruder()?);
        }
        if self.aim.course.is_text && intruder.is_some() && !exact {
            self.note("A dialog has opened. Unless the text opened it, the last keys may be lost.");
        }
        Ok(())
    }

    /// After a last burst of text, whose end may have been lost to whatever came up meanwhile.
    pub fn check_text_arrived(&mut self) -> Result<()> {
        let focus = self.focus()?;
        let Err(error) = self.check_for_dialog(focus) else { return self.check_text_window(focus) };
        match self.aim.loss() {
            Loss { withheld: 0, uncertain: false } if error.detail().is_some() => Ok(()),
            _ => Err(error),
        }
    }

    /// Before `keys` that follow others: a browser that tells nothing gets to draw its prompt.
    pub fn let_prompt_show(&mut self, keys: &[Key]) -> Result<()> {
        let may_answer = |key: &Key| *key == Key::RETURN || key.to_char() == Some(' ');
        if self.aim.silent_browser().is_none() || !keys.iter().any(may_answer) {
            return Ok(());
        }
        // It may have asked about the keys so far.
        if !self.filtered().asks {
            self.settler.stir();
            self.settle()?;
            self.settler.stir();
        }
        Ok(())
    }

    /// When the application has stalled: the keys in its queue arrive unless it has opened a dialog.
    pub fn doubt_queued_keys(&mut self) {
        self.aim.course.loss.uncertain |= self.filtered().intruder.is_some();
    }

    /// Waits until the keys on their way have been withheld, and the dialog can be named.
    fn explain_intruder(&mut self) -> Result<ToolError> {
        self.release_keys()?;
        self.keep_up()?;
        self.watch_for(OPENING, |it| {
            Ok(it.filtered().intruder.filter(|found| *found != Intruder::Dialog(None)))
        })?;
        // The window manager gets to list it.
        self.keep_up()?;
        let Filtered { intruder, withheld, exact, .. } = self.filtered();
        self.aim.course.loss = Loss { withheld, uncertain: !exact };
        self.aim.expects_dialog = false;
        let Some(Intruder::Dialog(title)) = intruder else { return Ok(ToolError::new(MENU)) };
        let detail = match self.new_dialog(None)? {
            Some(window) if !window.title.is_empty() => label(&window),
            _ => dialog_label(&title.unwrap_or_default()),
        };
        Ok(ToolError::new(DIALOG).with_detail(detail))
    }

    /// A dialog that has opened during the action, and has the focus or blocks the receiver. For
    /// text, any new window that has the focus counts.
    fn new_dialog(&mut self, focus: Option<Focus>) -> Result<Option<Window>> {
        // A window manager gives a new window the focus before it lists it.
        let focused = focus.map(|focus| focus.id).filter(|&id| !self.is_receiver(id));
        for id in self.open_window_ids()?.into_iter().chain(focused) {
            if self.aim.is_unfamiliar(id)
                && let Some(window) = self.window(id)?
            {
                let has_focus = focus.is_some_and(|focus| focus.id == id);
                let intrudes = if window.dialog {
                    has_focus || self.is_of_receiver(&window)
                } else {
                    has_focus && self.aim.course.is_text
                };
                if intrudes {
                    return Ok(Some(window));
                }
            }
        }
        Ok(None)
    }

    fn is_receiver(&self, window: u64) -> bool {
        self.aim.course.receiver.is_some_and(|(receiver, _)| receiver.id == window)
    }

    fn is_of_receiver(&self, window: &Window) -> bool {
        self.aim.course.receiver.is_some_and(|(_, process)| process == window.process)
    }

    /// Whether the receiver is a browser that tells nothing, and has dimmed its page.
    pub(super) fn is_dimmed(&mut self) -> Result<bool> {
        let Some(area) = self.aim.silent_browser() else { return Ok(false) };
        let now = self.shade()?;
        Ok(self.aim.shade.as_ref().is_some_and(|before| now.is_dimmed(before, area)))
    }

    pub(super) fn shade(&mut self) -> Result<Shade> {
        let frame = self.parts.backend.capture()?;
        self.encoder.note_damage(&frame);
        Ok(Shade::of(&frame))
    }
}
