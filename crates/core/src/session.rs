//! The one road from an action to a driver.

use std::{error::Error, panic::AssertUnwindSafe, time::Instant};

use deskhand_protocol::{Action, Tool, quote};
use futures_util::FutureExt;

use crate::{Approver, Context, Driver, Gate, Outcome, Result, Ticket, ToolError, queue::Queue};

/// A driver behind its gate. Calls run one at a time, in the order in which they took a place.
pub struct Session<D> {
    driver: D,
    gate: Gate,
    queue: Queue,
}

impl<D: Driver> Session<D> {
    /// Puts `driver` behind `gate`.
    pub fn new(driver: D, gate: Gate) -> Self {
        Self { driver, gate, queue: Queue::default() }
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
        let call = async {
            let admitted = cx.cancel.run_until_cancelled(async {
                ticket.turn().await;
                match self.gate.judge(&self.driver, &action).await? {
                    Some(question) => question.put_to(approver).await,
                    None => Ok(()),
                }
            });
            admitted.await.ok_or_else(ToolError::cancelled)??;
            self.driver.execute(cx, action).await
        };
        let result = AssertUnwindSafe(call).catch_unwind().await;
        let result = result.unwrap_or_else(|_| Err(ToolError::unexpected("a panic")));
        log(tool, cx, arrived, &result);
        result
    }

    /// Refuses new calls, waits for those that have a place, then closes the driver.
    pub async fn close(&self) {
        self.queue.close().await;
        self.driver.close().await;
    }
}

/// Arguments stay out: they hold typed text.
fn log(tool: Tool, cx: &Context, arrived: Instant, result: &Result<Outcome>) {
    let error = result.as_ref().err();
    if let Some(cause) = error.and_then(Error::source) {
        tracing::error!(%tool, "unexpected failure: {cause}");
    }
    tracing::info!(
        %tool,
        intent = cx.intent().map(|intent| tracing::field::display(quote(intent))),
        failed = error.map(|error| tracing::field::debug(error.kind())),
        took = ?arrived.elapsed(),
    );
}
