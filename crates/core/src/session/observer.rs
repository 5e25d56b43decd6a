//! Following a session: hearing of its calls, and answering its questions.

use std::time::Instant;

use deskhand_protocol::Action;

use crate::{BoxFuture, Outcome, Question, Result};

/// Something that follows the calls of one [`Session`](crate::Session). No method may block.
#[allow(unused_variables)]
pub trait Observer: Send + Sync {
    /// The call's turn has come. It may yet be held back or refused.
    fn started(&self, attempt: &Attempt) {}

    /// The call needs approval. An observer that can ask someone returns their answer; the first
    /// answer from any side counts.
    fn asked(&self, attempt: &Attempt, question: &Question) -> Option<BoxFuture<'static, bool>> {
        None
    }

    /// The question has its answer. One that gets none ends with its call.
    fn decided(&self, attempt: &Attempt, decision: Decision) {}

    /// The call is over, however it ended.
    fn finished(&self, attempt: &Attempt, result: &Result<Outcome>) {}

    /// The result waits for this, so that an observer can store a call before the model sees it.
    fn before_reply(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    /// The driver is about to be closed, and no call follows.
    fn closing(&self) {}
}

/// One call, as an observer sees it.
#[non_exhaustive]
pub struct Attempt {
    /// Its number in the session, from 1.
    pub number: u64,
    /// What it asks for.
    pub action: Action,
    /// The model's note on why it made the call. It is untrusted.
    pub intent: Option<String>,
    /// When it joined the queue, which shows how long it waited and what the model knew by then.
    pub arrived: Instant,
}

/// The answer to a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    /// Whether the call may run.
    pub approved: bool,
    /// Whether it came through an observer, and not through the caller's own approver.
    pub by_observer: bool,
}
