//! One desktop in the view: what has happened on it, and who may act on it now.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
    time::Instant,
};

use deskhand_core::{Brake, Desktop, Driver, ErrorKind, Screen};
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

use super::{Board, eyes::Watcher};
use crate::{event, recorder::Recording};

/// How much of the timeline is kept for a page that opens later.
const MOST_EVENTS: usize = 1000;
const MOST_BYTES: usize = 512 << 10;

const PAUSED: &str = "the user paused the desktop";
const TAKEN: &str = "the user took control of the desktop";
pub const STOPPED: &str = "the user stopped the work on this desktop for good";

pub struct Desk {
    pub screen: Screen,
    /// Whether it is the real screen, at which the person has a mouse and keyboard already.
    pub personal: bool,
    pub watcher: Watcher,
    /// On the real screen, each desk takes it over from the one before.
    pub state: watch::Sender<State>,
    pub board: watch::Sender<Board>,
    recording: Weak<Recording>,
}

#[derive(Default)]
pub struct State {
    pub paused: bool,
    pub stopped: bool,
    /// Whether the person has no more use for a stopped desktop.
    pub dismissed: bool,
    /// The page whose person has the mouse and keyboard.
    pub controller: Option<u64>,
    /// The call whose turn it is.
    pub call: Option<Brake>,
    /// Whether that call has been let through to the desktop.
    pub acting: bool,
    pub question: Option<Asked>,
    /// Whether the person has cut a call short or had control since the model last looked.
    pub unseen: bool,
    /// When the model last learnt that things are not as it planned.
    pub told: Option<Instant>,
    /// When the person last ceased to hold the calls back.
    released: Option<Instant>,
    timeline: VecDeque<String>,
    bytes: usize,
    /// How many events there have been, kept or not.
    events: u64,
    /// Grows with every change.
    version: u64,
}

pub struct Asked {
    pub call: u64,
    /// Exactly what will run.
    pub action: String,
    pub dangers: Vec<String>,
    pub answer: oneshot::Sender<bool>,
}

/// How far a page has followed a desk.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    version: u64,
    events: u64,
}

impl State {
    pub fn mode(&self) -> &'static str {
        match self {
            Self { controller: Some(_), .. } => "control",
            Self { stopped: true, .. } => "stopped",
            Self { paused: true, .. } => "paused",
            _ => "running",
        }
    }

    /// Whether a call must wait.
    pub fn holds_calls(&self) -> bool {
        !self.stopped && (self.paused || self.controller.is_some())
    }

    /// Whether the person has the mouse and keyboard, or has paused work that will go on.
    pub fn is_held(&self) -> bool {
        self.controller.is_some() || self.holds_calls()
    }

    pub fn last_held(&self) -> Option<Instant> {
        self.is_held().then(Instant::now).or(self.released)
    }

    pub fn clear_timeline(&mut self) {
        (self.timeline, self.bytes) = Default::default();
    }

    pub fn log(&mut self, event: &Value) {
        let event = event.to_string();
        (self.bytes, self.events) = (self.bytes + event.len(), self.events + 1);
        self.timeline.push_back(event);
        while self.timeline.len() > MOST_EVENTS || self.bytes > MOST_BYTES {
            self.bytes -= self.timeline.pop_front().map_or(0, |oldest| oldest.len());
        }
    }

    fn interrupt(&mut self, why: &'static str) {
        if let Some(brake) = self.call.as_ref().filter(|_| self.acting) {
            brake.pull(ErrorKind::Interrupted, why);
            self.unseen = true;
        }
    }
}

impl Desk {
    pub fn new(
        desktop: &Desktop,
        state: watch::Sender<State>,
        board: watch::Sender<Board>,
        recording: Weak<Recording>,
    ) -> Arc<Self> {
        let (screen, personal) = (desktop.screen(), desktop.is_personal());
        let watcher = Watcher::new(screen.clone());
        Arc::new(Self { screen, personal, watcher, state, board, recording })
    }

    /// Every change goes through here, so that the pages and the recording learn of it.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = None;
        self.state.send_modify(|state| {
            let (before, was_held) = (state.mode(), state.is_held());
            result = Some(change(state));
            state.version += 1;
            if was_held && !state.is_held() {
                state.released = Some(Instant::now());
            }
            if state.mode() != before {
                let event = event::mode(state.mode());
                state.log(&event);
                self.recording.upgrade().inspect(|recording| recording.note(event));
            }
        });
        self.board.send_modify(|_| {});
        result.expect("`send_modify` calls its closure")
    }

    pub fn pause(&self) {
        self.change(|state| {
            state.paused = true;
            state.interrupt(PAUSED);
        });
    }

    pub fn resume(&self) {
        self.change(|state| state.paused = false);
    }

    /// Refuses the agent from now on. The desktop and its applications stay.
    pub fn stop(&self) {
        self.change(|state| {
            state.stopped = true;
            state.call.iter().for_each(|brake| brake.pull(ErrorKind::Stopped, STOPPED));
        });
        self.screen.release();
    }

    /// The number keeps an answer from landing on a later question.
    pub fn answer(&self, call: u64, approve: bool) {
        if let Some(asked) = self.change(|state| state.question.take_if(|it| it.call == call)) {
            _ = asked.answer.send(approve);
        }
    }

    /// Gives `page` the mouse and keyboard, unless a page has them.
    pub fn take(&self, page: u64) -> bool {
        self.change(|state| {
            state.interrupt(TAKEN);
            state.controller.is_none() && state.controller.replace(page).is_none()
        })
    }

    /// A person who did not hand back may have left a login half done, so the agent stays out.
    pub fn end_control(&self, handed_back: bool) {
        self.change(|state| {
            (state.controller, state.unseen, state.paused) = (None, true, !handed_back);
        });
    }

    /// The message that brings a page up to date, if it is not.
    pub fn news(&self, number: u64, progress: &mut Progress) -> Option<String> {
        let state = self.state.borrow();
        if state.version == progress.version {
            return None;
        }
        let unseen = usize::try_from(state.events - progress.events).unwrap_or(usize::MAX);
        let events = state.timeline.range(state.timeline.len().saturating_sub(unseen)..);
        let events = events.map(String::as_str).collect::<Vec<_>>().join(",");
        *progress = Progress { version: state.version, events: state.events };
        let status = json!({
            "name": self.screen.name(),
            "size": self.screen.picture().map(|size| [size.width, size.height]),
            "mode": state.mode(),
            "personal": self.personal,
            "stopped": state.stopped,
            "controller": state.controller,
            "question": state.question.as_ref().map(|asked| {
                json!({"call": asked.call, "action": asked.action, "dangers": asked.dangers})
            }),
        });
        Some(format!(
            r#"{{"type":"desktop","desktop":{number},"status":{status},"events":[{events}]}}"#
        ))
    }
}
