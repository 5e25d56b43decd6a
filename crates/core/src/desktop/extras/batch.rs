//! Several actions in one call.

use deskhand_protocol::{Action, Tool};

use super::{Operator, able};
use crate::{Outcome, Result, ToolError, desktop::check_chord};

/// Bytes of text in a result: several of the longest readings.
const TEXT: usize = 200_000;

impl Operator {
    /// Refuses whatever can be known to be wrong before any part of `action` runs.
    pub fn check_ahead(&mut self, action: &Action) -> Result<()> {
        let Action::Batch(steps) = action else { return self.check_input(action) };
        (1..).zip(steps.iter()).try_for_each(|(number, step)| {
            self.check_step(step)
                .map_err(|error| error.and(format!("that is step {number}, and no step has run")))
        })
    }

    pub(super) fn batch(&mut self, steps: &[Action]) -> Result<Outcome> {
        let (total, known) = (steps.len(), self.news.known.clone());
        let mut all = Outcome::default().note(format!("Ran {total} of {total} steps."));
        for (done, step) in steps.iter().enumerate() {
            if let Err(error) = self.run_step(done + 1, step, &mut all) {
                // An error names no window, so the next result does.
                self.news.known = known;
                return Err(error.and(account(done, step.tool(), total)));
            }
            self.cx.report(done + 1, total);
        }
        Ok(all)
    }

    fn check_step(&mut self, step: &Action) -> Result<()> {
        match step {
            Action::Zoom(region) => self.scale.area(region.into_inner()).map(drop),
            Action::Launch(Some(launch)) => {
                able(&mut self.parts.abilities.launcher, Tool::Launch)?.check(launch)
            }
            step => self.check_input(step),
        }
    }

    fn check_input(&mut self, step: &Action) -> Result<()> {
        for effects in step.effects() {
            effects.chords().iter().try_for_each(check_chord)?;
            self.check_can_paste(&effects)?;
            effects.points().iter().try_for_each(|&point| self.aim(point).map(drop))?;
        }
        Ok(())
    }

    fn run_step(&mut self, number: usize, step: &Action, all: &mut Outcome) -> Result<()> {
        if all.notes.iter().map(String::len).sum::<usize>() > TEXT {
            return Err(ToolError::new("the result is too long; read less in one batch"));
        }
        self.checkpoint()?;
        let mut outcome = self.step(step)?;
        self.let_go();
        self.tell_news();
        let position = outcome.position.and_then(|_| outcome.summary(step));
        let notes = position.into_iter().chain(outcome.notes).chain(self.notes.drain(..));
        all.notes.extend(notes.map(|note| format!("Step {number}: {note}")));
        all.images.append(&mut outcome.images);
        Ok(())
    }
}

/// Which steps ran, after `done` of them and a failure.
fn account(done: usize, failed: Tool, total: usize) -> String {
    let before = match done {
        0 => "none ran before it".into(),
        1 => "step 1 ran".into(),
        _ => format!("steps 1 to {done} ran"),
    };
    format!(
        "the batch stopped at step {} of {total} ({failed}): {before}, and none after it; take a \
         screenshot before going on",
        done + 1
    )
}
