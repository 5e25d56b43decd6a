//! The one road from an action to a driver.

use std::{
    error::Error,
    panic::AssertUnwindSafe,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use deskhand_protocol::{Action, Tool, TypedText, quote};
use futures_util::{FutureExt, future::select_all};
use tokio::{sync::OnceCell, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{
    hold::{HeldCall, PersonHold},
    observer::{Attempt, Decision, Observer},
    queue::{Queue, Ticket},
};
use crate::{
    Approver, BoxFuture, Context, Driver, ErrorKind, Gate, Outcome, Question, Result, ToolError,
    gate,
};

/// How long a cancelled call has to return before its driver is closed regardless.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

/// A driver behind its gate. Calls run one at a time, in the order in which they took a place.
pub struct Session<D> {
    driver: D,
    gate: Gate,
    queue: Queue,
    hold: Option<PersonHold>,
    observers: Vec<Arc<dyn Observer>>,
    calls: AtomicU64,
    cancel_all: CancellationToken,
    driver_closed: OnceCell<()>,
}

impl<D: Driver> Session<D> {
    /// Puts `driver` behind `gate`.
    pub fn new(driver: D, gate: Gate) -> Self {
        Self {
            driver,
            gate,
            queue: Queue::default(),
            hold: None,
            observers: Vec::new(),
            calls: AtomicU64::new(0),
            cancel_all: CancellationToken::new(),
            driver_closed: OnceCell::new(),
        }
    }

    /// Lets a person pause the session, stop it or take control of it through `hold`.
    #[must_use]
    pub fn held_by(self, hold: PersonHold) -> Self {
        Self { hold: Some(hold), ..self }
    }

    /// The hold that it was given, if any.
    pub fn hold(&self) -> Option<&PersonHold> {
        self.hold.as_ref()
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

    /// What results call the desktop, if the driver names it.
    pub fn desktop_name(&self) -> Option<String> {
        self.driver.live().name()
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

    /// Refuses new calls, waits for those that have a place and for a person who is using the
    /// desktop, then closes the driver.
    pub async fn close(&self) {
        self.queue.close().await;
        self.until_free().await;
        self.close_driver().await;
    }

    /// Refuses new calls, cancels those that have a place, and closes the driver. It does not wait
    /// for a person, so it suits a program that has been told to end.
    pub async fn close_now(&self) {
        self.cancel_all.cancel();
        _ = timeout(TIME_TO_STOP, self.queue.close()).await;
        self.close_driver().await;
    }

    /// When a person last held the calls back, which is now if they still do. The desktop was not
    /// idle then.
    pub(super) fn last_held(&self) -> Option<Instant> {
        self.hold.as_ref()?.last_held()
    }

    /// Waits until no person needs the desktop's applications.
    pub(super) async fn until_free(&self) {
        // The applications on a person's own screen outlive the session anyway.
        if let Some(hold) = &self.hold
            && !self.driver.is_personal()
        {
            hold.until_desktop_may_close().await;
        }
    }

    async fn close_driver(&self) {
        let close = || {
            self.observers.iter().for_each(|observer| observer.closing());
            self.driver.close()
        };
        self.driver_closed.get_or_init(close).await;
    }

    async fn take_turn(
        &self,
        mut cx: Context,
        action: Action,
        arrived: Instant,
        approver: Option<&dyn Approver>,
    ) -> Result<Outcome> {
        let cancel = cx.cancel.child_token();
        cx.cancel = cancel.clone();
        cx.screenshots_withheld = self.gate.disabled.contains(&Tool::Screenshot);
        let attempt = Attempt {
            number: self.calls.fetch_add(1, Ordering::Relaxed) + 1,
            intent: cx.intent().map(str::to_owned),
            action,
            arrived,
        };
        let begin = |hold| PersonHold::begin_call(hold, &self.driver, cancel.clone(), self.look());
        let held = self.hold.as_ref().map(begin);
        let report = Report::start(&self.observers, held.as_ref(), &attempt);
        let call = async {
            let clear = self.clear(&attempt, held.as_ref(), approver);
            let cleared = cx.cancel.run_until_cancelled(clear).await;
            if let Some(question) = cleared.ok_or_else(ToolError::cancelled)?? {
                cx.approved = true;
                cx.granted = question.services;
            }
            self.driver.execute(&cx, attempt.action.clone()).await
        };
        let mut call = pin!(AssertUnwindSafe(call).catch_unwind());
        let result = tokio::select! {
            biased;
            () = self.cancel_all.cancelled() => {
                cancel.cancel();
                call.await
            }
            result = &mut call => result,
        };
        let mut result = result.unwrap_or_else(|_| Err(ToolError::panicked()));
        if let Some(held) = &held {
            result = result.map_err(|error| held.explain(error));
        }
        report.finish(&result);
        for observer in &self.observers {
            observer.before_reply().await;
        }
        result
    }

    /// The best tool that the model has for seeing the screen.
    fn look(&self) -> Option<Tool> {
        let best_first = [Tool::Screenshot, Tool::Zoom, Tool::Read];
        best_first.into_iter().find(|&tool| self.gate.offers(&self.driver, tool))
    }

    /// Everything that a call must pass before it acts. It gives the question that was
    /// approved, if there was one.
    async fn clear(
        &self,
        attempt: &Attempt,
        held: Option<&HeldCall<'_>>,
        approver: Option<&dyn Approver>,
    ) -> Result<Option<Question>> {
        if let Some(held) = held {
            held.admit(attempt).await?;
        }
        let Some(question) = self.gate.judge(&self.driver, &attempt.action).await? else {
            return Ok(None);
        };
        if let Some(held) = held {
            held.await_approval();
        }
        self.ask(attempt, &question, approver).await?;
        // An answer takes time, in which the person may have paused the desktop.
        if let Some(held) = held {
            held.admit(attempt).await?;
        }
        Ok(Some(question))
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
    let first = timeout(Question::TIME_TO_ANSWER, select_all(answers)).await;
    first.map(|(answer, ..)| answer).map_err(|_| ToolError::of(ErrorKind::Unconfirmed, late))
}

/// Tells the observers and the hold of a call's end, even if the caller drops the call.
struct Report<'a> {
    observers: &'a [Arc<dyn Observer>],
    held: Option<&'a HeldCall<'a>>,
    attempt: &'a Attempt,
    is_finished: bool,
}

impl<'a> Report<'a> {
    fn start(
        observers: &'a [Arc<dyn Observer>],
        held: Option<&'a HeldCall<'a>>,
        attempt: &'a Attempt,
    ) -> Self {
        observers.iter().for_each(|observer| observer.started(attempt));
        Self { observers, held, attempt, is_finished: false }
    }

    fn finish(mut self, result: &Result<Outcome>) {
        self.tell(result);
    }

    fn tell(&mut self, result: &Result<Outcome>) {
        self.is_finished = true;
        if let Some(held) = self.held {
            held.end(&self.attempt.action, result);
        }
        self.observers.iter().for_each(|observer| observer.finished(self.attempt, result));
    }
}

impl Drop for Report<'_> {
    fn drop(&mut self) {
        if !self.is_finished {
            self.tell(&Err(ToolError::cancelled()));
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
