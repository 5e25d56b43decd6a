//! A desktop's thread: it opens the screen, runs jobs on it, and replaces it when it is lost.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError},
    },
};

use tokio_util::sync::CancellationToken;

use super::{Operator, published::Published};
use crate::{
    Context, ErrorKind, Result, ToolError,
    backend::{Options, Registration, Unfinished},
    settle::SAMPLE,
};

pub type Job = Box<dyn FnOnce(&mut Worker) + Send>;

pub struct Worker {
    backend: &'static Registration,
    options: Options,
    published: Arc<Published>,
    closing: CancellationToken,
    operator: Option<Operator>,
}

impl Worker {
    pub fn new(
        backend: &'static Registration,
        options: Options,
        published: Arc<Published>,
        closing: CancellationToken,
    ) -> Self {
        Self { backend, options, published, closing, operator: None }
    }

    /// Between jobs it follows the reaction to the last one, so that the next rarely has to wait.
    pub fn work(mut self, inbox: &Receiver<Job>) -> Unfinished {
        let mut watching = false;
        while !self.closing.is_cancelled() {
            let next = if watching {
                inbox.recv_timeout(SAMPLE)
            } else {
                inbox.recv().map_err(RecvTimeoutError::from)
            };
            if matches!(next, Err(RecvTimeoutError::Disconnected)) {
                break;
            }
            let step = AssertUnwindSafe(|| match next {
                Ok(job) => {
                    job(&mut self);
                    self.operator
                        .as_mut()
                        .is_some_and(|it| it.guard_latch() || it.settler.is_watching())
                }
                // A failure here comes up again in the next job, which can report it.
                Err(_) => self
                    .operator
                    .as_mut()
                    .is_some_and(|it| it.guard_latch() | matches!(it.sample(), Ok(None))),
            });
            watching = panic::catch_unwind(step).unwrap_or_else(|_| {
                self.recover();
                false
            });
        }
        let unfinished = self.operator.as_mut().map(Operator::finish).unwrap_or_default();
        self.replace(None);
        unfinished
    }

    pub fn run<T>(
        &mut self,
        cx: Context,
        task: impl FnOnce(&mut Operator) -> Result<T>,
    ) -> Result<T> {
        let attempt = AssertUnwindSafe(|| {
            let operator = self.open()?;
            operator.cx = cx;
            let result = operator.check_life().and_then(|()| task(operator));
            operator.cx = Context::default();
            result
        });
        let result = panic::catch_unwind(attempt);
        let result = result.unwrap_or_else(|_| Err(ToolError::panicked()));
        result.map_err(|error| {
            if error.kind() != ErrorKind::Lost {
                return error;
            }
            self.replace(None);
            error.and("the next call starts a new desktop")
        })
    }

    /// The screen, if it is open.
    pub fn operator(&mut self) -> Option<&mut Operator> {
        self.operator.as_mut()
    }

    /// After a panic between calls. The desktop stays, since its applications may hold unsaved work.
    fn recover(&mut self) {
        let Some(operator) = &mut self.operator else { return };
        operator.settler.forget();
        _ = panic::catch_unwind(AssertUnwindSafe(|| operator.drop_latch()));
    }

    fn open(&mut self) -> Result<&mut Operator> {
        if self.operator.is_none() {
            let parts = (self.backend.open)(&self.options)?;
            let mut operator = Operator::new(parts, self.options.clone(), self.closing.clone())?;
            operator.launch_at_start();
            self.replace(Some(operator));
        }
        self.operator.as_mut().ok_or_else(ToolError::closed)
    }

    fn replace(&mut self, operator: Option<Operator>) {
        self.published.update(operator.as_ref());
        self.operator = operator;
    }
}
