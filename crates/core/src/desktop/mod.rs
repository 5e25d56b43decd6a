//! The built-in driver: every member, composed once from a backend's primitives.

mod aim;
mod closing;
mod extras;
mod input_method;
mod keyboard;
mod live;
mod looking;
mod operator;
mod paste;
mod pointer;
mod published;
mod scale;
mod sharing;
mod typing;
mod waiting;
mod worker;

use std::{
    sync::{Arc, OnceLock, mpsc},
    thread,
};

use deskhand_keys::{Chord, Key};
use deskhand_protocol::{Action, Launch, Tool};
use live::SecondConnection;
use operator::Operator;
use published::Published;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use worker::{Job, Worker};

use crate::{
    Context, Driver, ErrorKind, LiveDesktop, Outcome, Result, ToolError,
    backend::{Options, Registration, Service, Unfinished},
    driver::members_through_execute,
};

/// A desktop on any backend. It starts on first use and has a thread of its own, so a slow one
/// delays no other. Closing or dropping it releases what it holds and ends its display.
pub struct Desktop {
    backend: &'static Registration,
    jobs: mpsc::Sender<Job>,
    live: Arc<SecondConnection>,
    closing: CancellationToken,
    ended: CancellationToken,
    unfinished: Arc<OnceLock<Unfinished>>,
}

impl Desktop {
    /// A desktop on `backend`, not yet started.
    pub fn new(backend: &'static Registration, options: Options) -> Self {
        let (jobs, inbox) = mpsc::channel();
        let published = Arc::<Published>::default();
        let (closing, ended) = (CancellationToken::new(), CancellationToken::new());
        let (shared, stop, end) = (published.clone(), closing.clone(), ended.clone().drop_guard());
        let unfinished = Arc::new(OnceLock::new());
        let left = unfinished.clone();
        thread::spawn(move || {
            _ = left.set(Worker::new(backend, options, shared, stop).work(&inbox));
            drop(end);
        });
        let live = Arc::new(SecondConnection::new(published, jobs.clone()));
        Self { backend, jobs, live, closing, ended, unfinished }
    }

    /// Starts it now rather than on first use, and returns its name.
    pub async fn start(&self) -> Result<String> {
        self.on_thread(Context::default(), |operator| Ok(operator.parts.name.clone())).await
    }

    /// The backend that it is on.
    pub fn backend(&self) -> &'static Registration {
        self.backend
    }

    /// What results call it, such as `DISPLAY=:417`, while it runs.
    pub fn name(&self) -> Option<String> {
        self.live.name()
    }

    async fn on_thread<T: Send + 'static>(
        &self,
        mut cx: Context,
        task: impl FnOnce(&mut Operator) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        // A caller that drops this future stops the action too.
        cx.cancel = cx.cancel.child_token();
        let _stop = cx.cancel.clone().drop_guard();
        let (reply, result) = oneshot::channel();
        _ = self.jobs.send(Box::new(move |worker| _ = reply.send(worker.run(cx, task))));
        result.await.unwrap_or_else(|_| Err(ToolError::closed()))
    }

    fn stop(&self) {
        self.closing.cancel();
        _ = self.jobs.send(Box::new(|_| {}));
    }
}

impl Driver for Desktop {
    members_through_execute!();

    async fn execute(&self, cx: &Context, action: Action) -> Result<Outcome> {
        self.on_thread(cx.clone(), move |operator| operator.perform(&action)).await
    }

    fn serves(&self, tool: Tool) -> bool {
        self.backend.serves(tool)
    }

    async fn services_opened(&self, action: &Action) -> Result<Vec<Service>> {
        let launches = action.steps().iter().filter_map(|step| match step {
            Action::Launch(launch) => launch.as_deref().cloned(),
            _ => None,
        });
        let launches: Vec<Launch> = launches.collect();
        if launches.is_empty() {
            return Ok(Vec::new());
        }
        self.on_thread(Context::default(), move |it| it.closed_services(&launches)).await
    }

    fn is_personal(&self) -> bool {
        self.backend.exclusive
    }

    async fn keys_pressed(&self, chord: &Chord) -> Result<Vec<Key>> {
        // Nobody is to be asked about a chord that will be refused.
        check_chord(chord)?;
        let chord = chord.clone();
        self.on_thread(Context::default(), move |it| it.parts.backend.keys_pressed(&chord)).await
    }

    fn live(&self) -> Arc<dyn LiveDesktop> {
        self.live.clone()
    }

    async fn open(&self) -> Result<()> {
        self.start().await.map(drop)
    }

    /// Lets work in progress finish and asks every window to close, as closing the desktop does. It
    /// fails if a window stays open, most often to ask about unsaved work, and ends nothing.
    async fn close_windows(&self) -> Result<()> {
        // A person's own windows are never closed.
        if self.name().is_none() || self.is_personal() {
            return Ok(());
        }
        match self.on_thread(Context::default(), Operator::close_windows).await {
            Err(error) if error.kind() == ErrorKind::Lost => Ok(()),
            result => result,
        }
    }

    fn lost_work(&self) -> Option<&'static str> {
        self.unfinished.get()?.loss()
    }

    async fn close(&self) {
        self.stop();
        self.ended.cancelled().await;
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Refuses a chord that is written for another system than this one.
fn check_chord(chord: &Chord) -> Result<()> {
    if cfg!(target_os = "macos") {
        return Ok(());
    }
    chord.check_not_for_mac().map_err(|why| ToolError::of(ErrorKind::Invalid, why.to_string()))
}
