//! The agent's side of a desk: each call is shown, and held back while the person says so.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use deskhand_core::{
    Attempt, BoxFuture, Decision, ErrorKind, Observer, Outcome, Question, Result, ToolError,
    protocol::{Action, Shows, Tool},
};
use tokio::sync::oneshot;

use super::desk::{Asked, Desk, STOPPED, State};
use crate::{TypedText, event};

const TEXT: TypedText = TypedText::Clip(200);
const OUTDATED: &str = "the user stepped in after this call was planned, so nothing was done";

pub struct Overseer {
    desk: Arc<Desk>,
    /// The best way that the model has to look at the screen.
    sight: Option<Tool>,
    /// Its number on the board, from its first call on.
    number: OnceLock<u64>,
}

impl Overseer {
    pub fn new(desk: Arc<Desk>, offered: impl Iterator<Item = Tool>) -> Self {
        let offered: Vec<_> = offered.collect();
        let sight =
            [Tool::Screenshot, Tool::Zoom, Tool::Read].into_iter().find(|it| offered.contains(it));
        Self { desk, sight, number: OnceLock::new() }
    }

    fn show(&self) -> u64 {
        self.desk.change(State::clear_timeline);
        let mut number = 0;
        self.desk.board.send_modify(|board| {
            board.desks.retain(|_, earlier| !earlier.state.same_channel(&self.desk.state));
            board.last += 1;
            number = board.last;
            board.desks.insert(number, self.desk.clone());
        });
        number
    }

    /// The real screen stays until its next desktop takes its place, so its buttons are always there.
    fn withdraw(&self) {
        if let Some(number) = self.number.get().filter(|_| !self.desk.personal) {
            self.desk.board.send_modify(|board| _ = board.desks.remove(number));
        }
    }

    fn is_in_use(&self) -> bool {
        let state = self.desk.state.borrow();
        // The real screen's applications outlive the desktop.
        !self.desk.personal && (state.is_held() || state.stopped && !state.dismissed)
    }

    /// Input that was planned before the person stepped in may no longer fit: think of a Return
    /// behind half of a command.
    fn let_through(&self, state: &mut State, attempt: &Attempt) -> Result<()> {
        if state.stopped {
            let message =
                format!("{STOPPED}, so nothing was done; end the task, and do not try again");
            return Err(ToolError::of(ErrorKind::Stopped, message));
        }
        let outdated = state.unseen || state.told.is_some_and(|told| attempt.arrived < told);
        if outdated && attempt.action.effects().any(|step| step.acts()) {
            let advice = match self.sight {
                Some(Tool::Screenshot) => {
                    "take a screenshot to see how things stand, then go on".into()
                }
                Some(tool) => format!("use {tool} to see how things stand, then go on"),
                None => {
                    // A model that cannot look can only be told.
                    state.unseen = false;
                    "earlier input may be half done, so think again before going on".into()
                }
            };
            return Err(ToolError::of(ErrorKind::Interrupted, OUTDATED).and(advice));
        }
        state.acting = true;
        Ok(())
    }

    fn is_look(&self, action: &Action, result: &Result<Outcome>) -> bool {
        let reads = action.effects().any(|step| step.shows == Shows::WindowText);
        match result {
            Ok(outcome) => reads || !outcome.images.is_empty(),
            // With no window to read, a model that can only read has learnt all that it can.
            Err(error) => {
                reads && self.sight == Some(Tool::Read) && error.kind() == ErrorKind::Failed
            }
        }
    }
}

impl Observer for Overseer {
    fn started(&self, attempt: &Attempt) {
        self.number.get_or_init(|| self.show());
        self.desk.change(|state| {
            state.call = Some(attempt.brake.clone());
            state.log(&event::call(attempt, TEXT));
        });
    }

    fn admit<'a>(&'a self, attempt: &'a Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async {
            loop {
                _ = self.desk.state.subscribe().wait_for(|state| !state.holds_calls()).await;
                let try_now = |state: &mut State| {
                    (!state.holds_calls()).then(|| self.let_through(state, attempt))
                };
                if let Some(verdict) = self.desk.change(try_now) {
                    return verdict;
                }
            }
        })
    }

    fn asked(&self, attempt: &Attempt, question: &Question) -> Option<BoxFuture<'static, bool>> {
        let (answer, answered) = oneshot::channel();
        let (action, dangers) = (question.action.to_string(), question.dangers.clone());
        self.desk.change(|state| {
            state.acting = false;
            state.question = Some(Asked { call: attempt.number, action, dangers, answer });
            state.log(&event::question(attempt, question));
        });
        let watched = self.desk.board.borrow().pages > 0;
        Some(Box::pin(async move {
            if !watched {
                tracing::warn!(
                    "a call is waiting for approval; `deskhand view` opens the live view"
                );
            }
            answered.await.unwrap_or(false)
        }))
    }

    fn decided(&self, attempt: &Attempt, decision: Decision) {
        self.desk.change(|state| {
            state.question = None;
            state.log(&event::decision(attempt, decision));
        });
    }

    fn finished(&self, attempt: &Attempt, result: &Result<Outcome>) {
        let event = event::result(attempt, result, &self.desk.screen, TEXT);
        self.desk.change(|state| {
            (state.call, state.acting, state.question) = (None, false, None);
            let looked = state.unseen && self.is_look(&attempt.action, result);
            state.unseen &= !looked;
            if looked || result.as_ref().is_err_and(|it| it.kind() == ErrorKind::Interrupted) {
                state.told = Some(Instant::now());
            }
            state.log(&event);
        });
    }

    fn last_held(&self) -> Option<Instant> {
        self.desk.state.borrow().last_held()
    }

    /// An agent that has been stopped or paused may end its task, which must not take unsaved work
    /// with it.
    fn until_free(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            let mut changes = self.desk.board.subscribe();
            if self.is_in_use() {
                tracing::warn!("the desktop stays open until the live view lets it close");
            }
            while self.is_in_use() && changes.changed().await.is_ok() {}
        })
    }

    fn before_close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async { self.withdraw() })
    }
}

impl Drop for Overseer {
    fn drop(&mut self) {
        self.withdraw();
    }
}
