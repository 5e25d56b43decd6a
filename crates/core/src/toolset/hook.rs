//! Code around every call of a driver that someone else wrote.

use std::sync::Arc;

use deskhand_keys::{Chord, Key};
use deskhand_protocol::{Action, Tool};

use crate::{
    Context, Driver, LiveDesktop, Outcome, Result, backend::Service,
    driver::members_through_execute,
};

/// A driver with a hook around each call. In all else it is that driver: it serves the same tools,
/// and is watched, recorded and closed in the same way.
///
/// The hook runs after `confirm`, so nobody approves what it changes in an action.
///
/// ```
/// use deskhand_core::{Desktop, Driver, toolset::Hooked};
///
/// fn timed(desktop: Desktop) -> impl Driver {
///     Hooked::new(desktop, |desktop, cx, action| async move {
///         let (tool, start) = (action.tool(), std::time::Instant::now());
///         let outcome = desktop.execute(&cx, action).await;
///         eprintln!("{tool} took {:?}", start.elapsed());
///         outcome
///     })
/// }
/// ```
pub struct Hooked<D, H> {
    driver: Arc<D>,
    hook: H,
}

impl<D, H, F> Hooked<D, H>
where
    H: Fn(Arc<D>, Context, Action) -> F,
    F: Future<Output = Result<Outcome>>,
{
    /// Has `hook` run each action in place of `driver`, which it is handed.
    pub fn new(driver: D, hook: H) -> Self {
        Self { driver: Arc::new(driver), hook }
    }

    /// The driver inside.
    pub fn inner(&self) -> &D {
        &self.driver
    }
}

impl<D: Driver, H, F> Driver for Hooked<D, H>
where
    H: Fn(Arc<D>, Context, Action) -> F + Send + Sync + 'static,
    F: Future<Output = Result<Outcome>> + Send,
{
    members_through_execute!();

    async fn execute(&self, cx: &Context, action: Action) -> Result<Outcome> {
        (self.hook)(self.driver.clone(), cx.clone(), action).await
    }

    fn serves(&self, tool: Tool) -> bool {
        self.driver.serves(tool)
    }

    fn is_personal(&self) -> bool {
        self.driver.is_personal()
    }

    async fn keys_pressed(&self, chord: &Chord) -> Result<Vec<Key>> {
        self.driver.keys_pressed(chord).await
    }

    async fn services_opened(&self, action: &Action) -> Result<Vec<Service>> {
        self.driver.services_opened(action).await
    }

    fn live(&self) -> Arc<dyn LiveDesktop> {
        self.driver.live()
    }

    async fn open(&self) -> Result<()> {
        self.driver.open().await
    }

    async fn close_windows(&self) -> Result<()> {
        self.driver.close_windows().await
    }

    fn lost_work(&self) -> Option<&'static str> {
        self.driver.lost_work()
    }

    async fn close(&self) {
        self.driver.close().await;
    }
}
