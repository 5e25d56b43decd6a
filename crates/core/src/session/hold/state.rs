//! The state machine behind a person's hold. It does no I/O and reads no clock.

use std::time::{Duration, Instant};

use deskhand_protocol::{Action, Shows, Tool};

use super::interrupter::Interrupter;
use crate::{ErrorKind, Outcome, Result, ToolError, session::observer::Attempt};

const PAUSED: &str = "the user paused the desktop";
const TAKEN: &str = "the user took control of the desktop";
const STOPPED: &str = "the user stopped the work on this desktop for good";
const OUTDATED: &str = "the user stepped in after this call was planned, so nothing was done";

/// A button that the agent pressed can take this long to have its effect.
const PRESS_DELAY: Duration = Duration::from_secs(1);

/// Who may act on a desktop, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The agent's calls run.
    Running,
    /// The agent's calls wait.
    Paused,
    /// A person has the mouse and keyboard.
    Control,
    /// The agent's calls are refused for good.
    Stopped,
}

/// What there is to show of a hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HoldStatus {
    /// Who may act now.
    pub mode: Mode,
    /// Whether the agent is stopped. The mode does not say so while a person has control.
    pub stopped: bool,
    /// The number under which a person has taken control.
    pub controller: Option<u64>,
}

/// What the agent may do when no person has control.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Permission {
    #[default]
    Run,
    Wait,
    /// The desktop stays open, so that the person can save the agent's work.
    Stopped,
    /// The agent is stopped, and the person has no more use for the desktop.
    Dismissed,
}

#[derive(Default)]
pub struct HoldState {
    permission: Permission,
    controller: Option<u64>,
    /// Ends the call whose turn it is.
    call: Option<Interrupter>,
    /// Whether that call has been let through to the driver.
    acting: bool,
    /// Whether the person has cut a call short or had control since the model last looked.
    must_look: bool,
    /// Input that arrived before this was planned without knowing that the person had stepped in.
    outdated_before: Option<Instant>,
    /// When the person last ceased to hold the calls back.
    released: Option<Instant>,
    /// When the agent's latest input ended.
    last_input: Option<Instant>,
}

/// What the person does.
impl HoldState {
    pub fn pause(&mut self) {
        if self.permission == Permission::Run {
            self.permission = Permission::Wait;
        }
        self.cut_short(PAUSED);
    }

    pub fn resume(&mut self) {
        if self.permission == Permission::Wait {
            self.permission = Permission::Run;
        }
    }

    pub fn stop(&mut self) {
        if !self.is_stopped() {
            self.permission = Permission::Stopped;
        }
        if let Some(call) = &self.call {
            call.interrupt(ErrorKind::Stopped, STOPPED);
        }
    }

    pub fn dismiss(&mut self) {
        if self.is_stopped() {
            self.permission = Permission::Dismissed;
        }
    }

    pub fn take_control(&mut self, controller: u64) -> bool {
        if self.controller.is_some() {
            return false;
        }
        self.controller = Some(controller);
        self.cut_short(TAKEN);
        true
    }

    pub fn end_control(&mut self) {
        self.controller = None;
        self.must_look = true;
    }

    pub fn note_release(&mut self, now: Instant) {
        self.released = Some(now);
    }

    fn cut_short(&mut self, why: &'static str) {
        if self.acting
            && let Some(call) = &self.call
        {
            call.interrupt(ErrorKind::Interrupted, why);
            self.must_look = true;
        }
    }
}

/// What the agent does. `look` is the best tool that the model has for seeing the screen.
impl HoldState {
    pub fn begin_call(&mut self, call: Interrupter) {
        self.call = Some(call);
    }

    /// Lets the call through or refuses it. It is `None` if the call must wait.
    pub fn admit(&mut self, attempt: &Attempt, look: Option<Tool>) -> Option<Result<()>> {
        if self.holds_calls() {
            return None;
        }
        if self.is_stopped() {
            let message =
                format!("{STOPPED}, so nothing was done; end the task, and do not try again");
            return Some(Err(ToolError::of(ErrorKind::Stopped, message)));
        }
        // Input that was planned before the person stepped in may no longer fit: think of a Return
        // behind half of a command.
        let outdated =
            self.must_look || self.outdated_before.is_some_and(|it| attempt.arrived < it);
        if outdated && changes_something(&attempt.action) {
            if look.is_none() {
                // A model that cannot look can only be told.
                self.must_look = false;
            }
            return Some(Err(ToolError::of(ErrorKind::Interrupted, OUTDATED).and(advice(look))));
        }
        self.acting = true;
        Some(Ok(()))
    }

    /// A call that waits for approval has done nothing yet, so a pause need not end it.
    pub fn await_approval(&mut self) {
        self.acting = false;
    }

    pub fn end_call(
        &mut self,
        action: &Action,
        result: &Result<Outcome>,
        look: Option<Tool>,
        now: Instant,
    ) {
        if self.acting && changes_something(action) {
            self.last_input = Some(now);
        }
        self.call = None;
        self.acting = false;
        if self.must_look && has_looked(action, result, look) {
            self.must_look = false;
            self.outdated_before = Some(now);
        }
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {
            self.outdated_before = Some(now);
        }
    }
}

impl HoldState {
    pub fn status(&self) -> HoldStatus {
        let mode = match self.permission {
            _ if self.controller.is_some() => Mode::Control,
            Permission::Run => Mode::Running,
            Permission::Wait => Mode::Paused,
            Permission::Stopped | Permission::Dismissed => Mode::Stopped,
        };
        HoldStatus { mode, stopped: self.is_stopped(), controller: self.controller }
    }

    /// Whether a call must wait. Those of a stopped agent are refused at once instead.
    pub fn holds_calls(&self) -> bool {
        self.is_held() && !self.is_stopped()
    }

    /// Whether the person has control, or has paused work that will go on.
    pub fn is_held(&self) -> bool {
        self.controller.is_some() || self.permission == Permission::Wait
    }

    /// An agent that was paused or stopped may end its task, which must not take unsaved work with it.
    pub fn keeps_desktop_open(&self) -> bool {
        self.is_held() || self.permission == Permission::Stopped
    }

    pub fn last_held(&self, now: Instant) -> Option<Instant> {
        if self.is_held() { Some(now) } else { self.released }
    }

    pub fn agent_is_acting(&self) -> bool {
        self.acting
    }

    pub fn agent_acted_lately(&self, now: Instant) -> bool {
        self.acting || self.last_input.is_some_and(|ended| now < ended + PRESS_DELAY)
    }

    fn is_stopped(&self) -> bool {
        matches!(self.permission, Permission::Stopped | Permission::Dismissed)
    }
}

fn advice(look: Option<Tool>) -> String {
    match look {
        Some(Tool::Screenshot) => "take a screenshot to see how things stand, then go on".into(),
        Some(tool) => format!("use {tool} to see how things stand, then go on"),
        None => "earlier input may be half done, so think again before going on".into(),
    }
}

fn has_looked(action: &Action, result: &Result<Outcome>, look: Option<Tool>) -> bool {
    let reads = action.effects().any(|step| step.shows == Shows::WindowText);
    match result {
        Ok(outcome) => reads || !outcome.images.is_empty(),
        // With no window to read, a model that can only read has learnt all that it can.
        Err(error) => reads && look == Some(Tool::Read) && error.kind() == ErrorKind::Failed,
    }
}

fn changes_something(action: &Action) -> bool {
    action.effects().any(|step| step.acts())
}
