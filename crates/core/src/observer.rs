//! Overseeing a session: hearing of its calls, holding them back, and answering its questions.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use deskhand_protocol::Action;
use tokio_util::sync::CancellationToken;

use crate::{BoxFuture, ErrorKind, Outcome, Question, Result, ToolError};

/// Something that follows the calls of one [`Session`](crate::Session). No method may block.
#[allow(unused_variables)]
pub trait Observer: Send + Sync {
    /// The call's turn has come.
    fn started(&self, attempt: &Attempt) {}

    /// Lets the call go on, makes it wait, or refuses it. It is asked before the gate, and again
    /// after an approval.
    fn admit<'a>(&'a self, attempt: &'a Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { Ok(()) })
    }

    /// The call needs approval. An observer that can ask someone returns their answer; the first
    /// answer from any side counts.
    fn asked(&self, attempt: &Attempt, question: &Question) -> Option<BoxFuture<'static, bool>> {
        None
    }

    /// The question has its answer. One that gets none ends with its call.
    fn decided(&self, attempt: &Attempt, decision: Decision) {}

    /// The call is over, however it ended.
    fn finished(&self, attempt: &Attempt, result: &Result<Outcome>) {}

    /// The result waits for this.
    fn before_reply(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    /// When a person last held the calls back, which is now if they still do. The desktop was not
    /// idle then.
    fn last_held(&self) -> Option<Instant> {
        None
    }

    /// Completes when no person is using the desktop, so that its windows may be closed.
    fn until_free(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    /// [`Session::close`](crate::Session::close) waits for this before it closes the driver.
    fn before_close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

/// One call, as an observer sees it.
#[non_exhaustive]
pub struct Attempt {
    /// Its number in the session, from 1.
    pub number: u64,
    /// What it asks for.
    pub action: Action,
    /// The model's note on why. It is untrusted.
    pub intent: Option<String>,
    /// When it joined the queue.
    pub arrived: Instant,
    /// Stops it midway.
    pub brake: Brake,
}

/// The answer to a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    /// Whether the call may run.
    pub approved: bool,
    /// Whether it came through an observer, and not through the caller's own approver.
    pub by_observer: bool,
}

/// Stops a call as cancelling does, and tells the model why.
#[derive(Clone)]
pub struct Brake {
    cancel: CancellationToken,
    reason: Arc<OnceLock<(ErrorKind, &'static str)>>,
}

impl Brake {
    pub(crate) fn new(cancel: CancellationToken) -> Self {
        Self { cancel, reason: Arc::default() }
    }

    /// Ends the call with an error of this kind, in which `why` comes before how far it got.
    pub fn pull(&self, kind: ErrorKind, why: &'static str) {
        _ = self.reason.set((kind, why));
        self.cancel.cancel();
    }

    pub(crate) fn explain(&self, error: ToolError) -> ToolError {
        match self.reason.get() {
            Some(&(kind, why)) if error.kind() == ErrorKind::Cancelled => {
                ToolError::of(kind, format!("{why}, so {error}"))
            }
            _ => error,
        }
    }
}
