//! What a Linux application shows, read from AT-SPI. It reads, and can withhold a key from a
//! dialog; acting stays with the real pointer and keyboard.
//!
//! A reading walks the part of the tree that is in view, with all calls that do not depend on each
//! other in flight at once. Nothing is kept between readings, so none can be stale.

#![cfg(target_os = "linux")]

mod bus;
mod filter;
mod geometry;
mod outline;
mod text;
mod vocabulary;
mod walk;

use std::time::{Duration, Instant};

use bus::{Bus, Object};
use deskhand_core::{
    Result, ToolError,
    backend::{ReadRequest, Reader, Reading},
};
pub use filter::BusFilter;
use futures_util::future::join_all;
use geometry::Space;
use vocabulary::{Kind, State, States};
use walk::Walk;

/// How long the bus has, after a reading, to show that it is still there.
const LAST_WORD: Duration = Duration::from_secs(3);

/// Reads applications over the accessibility bus.
pub struct Accessibility<F>(F);

impl<F: FnMut() -> Result<Option<String>>> Accessibility<F> {
    /// `address` tells, for each reading, the bus's address if there is a bus.
    pub fn new(address: F) -> Self {
        Self(address)
    }
}

impl<F: FnMut() -> Result<Option<String>>> Reader for Accessibility<F> {
    fn read(&mut self, request: &ReadRequest<'_>) -> Result<Option<Reading>> {
        let Some(address) = (self.0)()? else { return Ok(None) };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let reading = async {
            let mut bus = Bus::connect(&address, request.deadline).await.ok_or_else(unreachable)?;
            let reading = read(&bus, request).await;
            // An application that does not answer has not said that it has nothing to tell.
            let reading = reading
                .or_else(|| bus.ran_out().then(|| Reading { partial: true, ..Reading::default() }));
            // Calls that were lost with the bus look like objects that have vanished.
            let whole = bus.answers(Instant::now() + LAST_WORD).await;
            whole.then_some(reading).ok_or_else(unreachable)
        };
        runtime.block_on(request.stop.run_until_cancelled(reading)).unwrap_or(Ok(None))
    }
}

fn unreachable() -> ToolError {
    ToolError::new("the accessibility bus is not responding, so nothing was read; use a screenshot")
}

/// One of an application's top-level objects.
struct Top {
    object: Object,
    name: String,
    kind: Kind,
    states: States,
}

async fn read(bus: &Bus, request: &ReadRequest<'_>) -> Option<Reading> {
    let ReadRequest { window, screen, changed, .. } = *request;
    let roots = bus.applications_of(window.process?).await;
    let tops = join_all(roots.iter().map(|root| bus.children(root))).await;
    let tops = join_all(tops.into_iter().flatten().flatten().map(|object| async {
        let (name, role, states) =
            tokio::join!(bus.name(&object), bus.role(&object), bus.states(&object));
        Some(Top { name: name?, kind: role?.kind, states: states?, object })
    }));
    let tops = tops.await.into_iter().flatten().filter(|top| top.states.has(State::Showing));
    let (popups, frames): (Vec<_>, Vec<_>) = tops.partition(|top| top.kind == Kind::Popup);
    let only = frames.len() == 1;
    let likeness = |top: &Top| (top.states.has(State::Active), top.name == window.title);
    let frame = frames.into_iter().max_by_key(likeness);
    let frame = frame.filter(|frame| only || likeness(frame) != (false, false))?;

    let toolkit = bus.toolkit(&frame.object).await;
    if let Some(changed) = changed {
        tokio::time::sleep_until((changed + lag(toolkit.0.as_deref())).into()).await;
    }
    let space = Space::of(bus, &frame.object, toolkit, window, screen).await?;
    let walk = Walk::new(bus, space);
    let mut elements = Vec::new();
    for top in [frame].into_iter().chain(popups) {
        let tree = walk.visit(top.object, space.screen, 0).await;
        tree.iter().for_each(|tree| outline::flatten(tree, &mut elements));
    }
    let partial = walk.is_partial() || bus.ran_out();
    (partial || !elements.is_empty()).then_some(Reading { elements, partial })
}

/// How long after drawing a change a toolkit may tell of it. Browsers gather their pages' changes:
/// Chromium sends new content within 150 ms, and new places within 500 ms.
fn lag(toolkit: Option<&str>) -> Duration {
    Duration::from_millis(match toolkit {
        Some("Chromium") => 550,
        Some("Gecko") => 150,
        _ => 0,
    })
}
