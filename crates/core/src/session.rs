//! The one road from an action to a driver.

use std::{
    error::Error,
    panic::AssertUnwindSafe,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Instant,
};

use deskhand_protocol::{Action, Tool, TypedText, quote};
use futures_util::{FutureExt, future::select_all};

use crate::{
    Approver, Attempt, BoxFuture, Brake, Context, Decision, Driver, ErrorKind, Gate, Observer,
    Outcome, Question, Result, Ticket, ToolError, gate, queue::Queue,
};

/// A driver behind its gate. Calls run one at a time, in the order in which they took a place.
pub struct Session<D> {
    driver: D,
    gate: Gate,
    queue: Queue,
    observers: Vec<Arc<dyn Observer>>,
    calls: AtomicU64,
}

impl<D: Driver> Session<D> {
    /// Puts `driver` behind `gate`.
    pub fn new(driver: D, gate: Gate) -> Self {
        Self { driver, gate, queue: Queue::default(), observers: Vec::new(), calls: 0.into() }
    }

    /// Has `observer` follow every call.
    #[must_use]
    pub fn observed_by(mut self, observer: Arc<dyn Observer>) -> Self {
        self.observers.push(observer);
        self
    }

    /// The driver. What is called on it directly passes no gate.
    pub fn driver(&self) -> &D {
        &self.driver
    }

    /// The tools that the model is offered.
    pub fn tools(&self) -> impl Iterator<Item = Tool> {
        Tool::ALL.iter().copied().filter(|&tool| self.gate.offers(&self.driver, tool))
    }

    /// Takes the next place in the queue. Do so as a call arrives, before anything can reorder it.
    pub fn reserve(&self) -> Result<Ticket> {
        self.queue.join()
    }

    /// Runs `action` when the turn of `ticket` comes, asking `approver` first if the gate says so.
    pub async fn run(
        &self,
        ticket: Ticket,
        cx: &Context,
        action: Action,
        approver: Option<&dyn Approver>,
    ) -> Result<Outcome> {
        let (tool, arrived) = (action.tool(), Instant::now());
        let intent = cx.intent().map(|intent| quote(&TypedText::Omit.sentence(intent, &action)));
        let result = match cx.cancel.run_until_cancelled(ticket.turn()).await {
            Some(()) => self.take_turn(cx.clone(), action, arrived, approver).await,
            None => Err(ToolError::cancelled()),
        };
        log(tool, intent, arrived, &result);
        result
    }

    /// The latest [`Observer::last_held`].
    pub fn last_held(&self) -> Option<Instant> {
        self.observers.iter().filter_map(|observer| observer.last_held()).max()
    }

    /// Refuses new calls, waits for those that have a place and for the observers, then closes the driver.
    pub async fn close(&self) {
        self.queue.close().await;
        self.until_free().await;
        for observer in &self.observers {
            observer.before_close().await;
        }
        self.driver.close().await;
    }

    /// Waits until no person is using the desktop through an observer.
    pub async fn until_free(&self) {
        for observer in &self.observers {
            observer.until_free().await;
        }
    }

    async fn take_turn(
        &self,
        mut cx: Context,
        action: Action,
        arrived: Instant,
        approver: Option<&dyn Approver>,
    ) -> Result<Outcome> {
        cx.cancel = cx.cancel.child_token();
        cx.screenshots_withheld = self.gate.disabled.contains(&Tool::Screenshot);
        let attempt = Attempt {
            number: self.calls.fetch_add(1, Ordering::Relaxed) + 1,
            intent: cx.intent().map(str::to_owned),
            brake: Brake::new(cx.cancel.clone()),
            action,
            arrived,
        };
        let report = Report::start(&self.observers, &attempt);
        let call = async {
            let cleared = cx.cancel.run_until_cancelled(self.clear(&attempt, approver)).await;
            if let Some(question) = cleared.ok_or_else(ToolError::cancelled)?? {
                cx.approved = true;
                cx.granted = question.services;
            }
            self.driver.execute(&cx, attempt.action.clone()).await
        };
        let result = AssertUnwindSafe(call).catch_unwind().await;
        let result = result.unwrap_or_else(|_| Err(ToolError::panicked()));
        let result = result.map_err(|error| attempt.brake.explain(error));
        report.finish(&result);
        for observer in &self.observers {
            observer.before_reply().await;
        }
        result
    }

    /// Everything that a call must pass before it acts. It gives the question that was
    /// approved, if there was one.
    async fn clear(
        &self,
        attempt: &Attempt,
        approver: Option<&dyn Approver>,
    ) -> Result<Option<Question>> {
        self.admit(attempt).await?;
        if let Some(question) = self.gate.judge(&self.driver, &attempt.action).await? {
            self.ask(attempt, &question, approver).await?;
            // An answer takes time, in which the person may have paused the desktop.
            self.admit(attempt).await?;
            return Ok(Some(question));
        }
        Ok(None)
    }

    async fn admit(&self, attempt: &Attempt) -> Result<()> {
        for observer in &self.observers {
            observer.admit(attempt).await?;
        }
        Ok(())
    }

    /// Asks the caller's approver and the observers at once.
    async fn ask(
        &self,
        attempt: &Attempt,
        question: &Question,
        approver: Option<&dyn Approver>,
    ) -> Result<()> {
        let others: Vec<_> =
            self.observers.iter().filter_map(|it| it.asked(attempt, question)).collect();
        let alone = others.is_empty();
        let caller = async {
            match question.put_to(approver).await {
                // The caller's side cannot answer, which leaves the question to the others.
                Err(error) if !alone && error.kind() == ErrorKind::Unconfirmed => None,
                verdict => Some(verdict),
            }
        };
        let (verdict, by_observer) = tokio::select! {
            biased;
            Some(verdict) = caller => (verdict, false),
            answer = first_answer(others), if !alone => (gate::verdict(answer?), true),
        };
        if verdict.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Declined) {
            let decision = Decision { approved: verdict.is_ok(), by_observer };
            self.observers.iter().for_each(|observer| observer.decided(attempt, decision));
        }
        verdict
    }
}

async fn first_answer(answers: Vec<BoxFuture<'static, bool>>) -> Result<bool> {
    let late = "the user did not answer the request for approval in time, so nothing was done";
    let first = tokio::time::timeout(Question::TIME_TO_ANSWER, select_all(answers)).await;
    first.map(|(answer, ..)| answer).map_err(|_| ToolError::of(ErrorKind::Unconfirmed, late))
}

/// Tells the observers of a call's start and end, even if the caller drops it in between.
struct Report<'a> {
    waiting: &'a [Arc<dyn Observer>],
    attempt: &'a Attempt,
}

impl<'a> Report<'a> {
    fn start(observers: &'a [Arc<dyn Observer>], attempt: &'a Attempt) -> Self {
        observers.iter().for_each(|observer| observer.started(attempt));
        Self { waiting: observers, attempt }
    }

    fn finish(mut self, result: &Result<Outcome>) {
        for observer in std::mem::take(&mut self.waiting) {
            observer.finished(self.attempt, result);
        }
    }
}

impl Drop for Report<'_> {
    fn drop(&mut self) {
        for observer in self.waiting {
            observer.finished(self.attempt, &Err(ToolError::cancelled()));
        }
    }
}

/// Arguments stay out: they hold typed text.
fn log(tool: Tool, intent: Option<String>, arrived: Instant, result: &Result<Outcome>) {
    let error = result.as_ref().err();
    if let Some(cause) = error.and_then(Error::source) {
        tracing::error!(%tool, "unexpected failure: {cause}");
    }
    tracing::info!(
        %tool,
        intent = intent.map(tracing::field::display),
        failed = error.map(|error| tracing::field::debug(error.kind())),
        took = ?arrived.elapsed(),
    );
}
