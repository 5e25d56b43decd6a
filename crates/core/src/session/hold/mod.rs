//! A person's hold on a session: pausing it, stopping it, and taking control of its desktop.

mod interrupter;
mod state;
#[cfg(test)]
mod tests;

use std::{
    sync::{Arc, Mutex, Weak},
    time::Instant,
};

use deskhand_protocol::{Action, Tool};
use interrupter::Interrupter;
use state::HoldState;
pub use state::{HoldStatus, Mode};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::observer::Attempt;
use crate::{Driver, LiveDesktop, Outcome, Result, ToolError, lock};

/// The buttons with which a person holds an agent back. Its clones are the same hold.
///
/// Give it to a session with [`Session::held_by`](crate::Session::held_by). Sessions that follow
/// each other on one screen share a hold, so that opening another undoes nothing that the person did.
#[derive(Clone, Default)]
pub struct PersonHold(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: watch::Sender<HoldState>,
    listeners: Mutex<Vec<Weak<dyn HoldListener>>>,
    /// The desktop of the latest call.
    desktop: Mutex<Option<HeldDesktop>>,
    /// The latest desktop that could tell whose input it saw. The next cannot until it has started.
    informed: Mutex<Option<Arc<dyn LiveDesktop>>>,
}

#[derive(Clone)]
struct HeldDesktop {
    live: Arc<dyn LiveDesktop>,
    is_personal: bool,
}

/// Something that shows or records the changes of a [`PersonHold`].
pub trait HoldListener: Send + Sync {
    /// It runs before any call learns of the change, and so must neither block nor use the hold.
    fn hold_changed(&self, before: HoldStatus, after: HoldStatus);
}

impl PersonHold {
    /// Cuts the running call short, and makes later ones wait for [`resume`](Self::resume).
    pub fn pause(&self) {
        self.change(HoldState::pause);
    }

    /// Ends a pause. It does not undo a stop.
    pub fn resume(&self) {
        self.change(HoldState::resume);
    }

    /// Refuses the agent for good. The desktop stays open until [`dismiss`](Self::dismiss).
    pub fn stop(&self) {
        self.change(HoldState::stop);
        if let Some(desktop) = self.desktop() {
            desktop.live.release_agent_input();
        }
    }

    /// Lets a stopped desktop close.
    pub fn dismiss(&self) {
        self.change(HoldState::dismiss);
    }

    /// Cuts the running call short and keeps the agent out, for the person with the number
    /// `controller`. It is false if someone has control already.
    pub fn take_control(&self, controller: u64) -> bool {
        self.change(|state| state.take_control(controller))
    }

    /// Ends control, and lets the agent go on once it has looked at the screen.
    pub fn hand_back(&self) {
        self.change(|state| {
            state.end_control();
            state.resume();
        });
    }

    /// Ends control and leaves the agent paused, since a person who went away without handing back
    /// may have left a login half done.
    pub fn abandon_control(&self) {
        self.change(|state| {
            state.end_control();
            state.pause();
        });
    }

    /// How things stand now.
    pub fn status(&self) -> HoldStatus {
        self.0.state.borrow().status()
    }

    /// Tells `listener` of every change of the status, for as long as it lives.
    pub fn listen(&self, listener: Weak<dyn HoldListener>) {
        let mut listeners = lock(&self.0.listeners);
        listeners.retain(|listener| listener.strong_count() > 0);
        listeners.push(listener);
    }

    /// Completes when no call is acting, so that the person's input cannot mix with the agent's.
    pub async fn until_agent_rests(&self) {
        self.until(|state| !state.agent_is_acting()).await;
    }

    /// Whether the latest click or key on a person's own screen may be the agent's. Ask this before
    /// obeying a button that only a person may press. It is false on any other desktop.
    pub fn agent_may_have_pressed(&self) -> bool {
        let Some(desktop) = self.desktop().filter(|it| it.is_personal) else { return false };
        let by_the_clock = || self.0.state.borrow().agent_acted_lately(Instant::now());
        let by_an_earlier_desktop = || lock(&self.0.informed).as_ref()?.agent_pressed_last();
        desktop
            .live
            .agent_pressed_last()
            .or_else(by_an_earlier_desktop)
            .unwrap_or_else(by_the_clock)
    }

    /// Whether `other` is a clone of this hold.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn last_held(&self) -> Option<Instant> {
        self.0.state.borrow().last_held(Instant::now())
    }

    pub(super) async fn until_desktop_may_close(&self) {
        if self.0.state.borrow().keeps_desktop_open() {
            tracing::warn!("the desktop stays open until the live view lets it close");
        }
        self.until(|state| !state.keeps_desktop_open()).await;
    }

    /// Puts a call under the hold. `look` is the best tool that the model has for seeing the screen.
    pub(super) fn begin_call(
        &self,
        driver: &impl Driver,
        cancel: CancellationToken,
        look: Option<Tool>,
    ) -> HeldCall<'_> {
        let desktop = HeldDesktop { live: driver.live(), is_personal: driver.is_personal() };
        let earlier = lock(&self.0.desktop).replace(desktop);
        if let Some(earlier) = earlier.filter(|it| it.live.agent_pressed_last().is_some()) {
            *lock(&self.0.informed) = Some(earlier.live);
        }
        let interrupter = Interrupter::new(cancel);
        self.change(|state| state.begin_call(interrupter.clone()));
        HeldCall { hold: self, interrupter, look }
    }

    fn desktop(&self) -> Option<HeldDesktop> {
        lock(&self.0.desktop).clone()
    }

    async fn until(&self, condition: impl Fn(&HoldState) -> bool) {
        _ = self.0.state.subscribe().wait_for(condition).await;
    }

    /// Every change goes through here, so that those who wait or listen learn of it.
    fn change<T>(&self, change: impl FnOnce(&mut HoldState) -> T) -> T {
        let mut result = None;
        self.0.state.send_modify(|state| {
            let (before, was_held) = (state.status(), state.is_held());
            result = Some(change(state));
            if was_held && !state.is_held() {
                state.note_release(Instant::now());
            }
            if state.status() != before {
                for listener in lock(&self.0.listeners).iter().filter_map(Weak::upgrade) {
                    listener.hold_changed(before, state.status());
                }
            }
        });
        result.expect("`send_modify` calls its closure")
    }
}

/// The call whose turn it is, as the session reports it to the hold.
pub struct HeldCall<'a> {
    hold: &'a PersonHold,
    interrupter: Interrupter,
    look: Option<Tool>,
}

impl HeldCall<'_> {
    /// Waits while the person holds the calls back, then lets this one through or refuses it.
    pub async fn admit(&self, attempt: &Attempt) -> Result<()> {
        loop {
            self.hold.until(|state| !state.holds_calls()).await;
            if let Some(verdict) = self.hold.change(|state| state.admit(attempt, self.look)) {
                return verdict;
            }
        }
    }

    pub fn await_approval(&self) {
        self.hold.change(HoldState::await_approval);
    }

    /// Says that the person ended the call, if they did.
    pub fn explain(&self, error: ToolError) -> ToolError {
        self.interrupter.explain(error)
    }

    pub fn end(&self, action: &Action, result: &Result<Outcome>) {
        self.hold.change(|state| state.end_call(action, result, self.look, Instant::now()));
    }
}
