//! One desktop in the view: what has happened on it, and the question that waits for an answer.

use std::sync::{Arc, Mutex};

use deskhand_core::{HoldListener, HoldStatus, PersonHold, lock};
use serde_json::json;
use tokio::sync::{oneshot, watch};

use super::{capture::CaptureThread, timeline::Timeline};
use crate::{event, screen::ObservedScreen};

pub struct ShownDesktop {
    pub screen: Arc<ObservedScreen>,
    pub hold: PersonHold,
    /// Whether it is the real screen, at which the person has a mouse and keyboard already.
    pub personal: bool,
    pub pictures: CaptureThread,
    activity: Mutex<Activity>,
    /// Wakes the pages.
    changes: watch::Sender<()>,
}

#[derive(Default)]
pub struct Activity {
    pub timeline: Timeline,
    pub question: Option<OpenQuestion>,
    /// Grows with every change.
    version: u64,
}

pub struct OpenQuestion {
    pub call: u64,
    /// Exactly what will run.
    pub action: String,
    pub dangers: Vec<String>,
    pub answer: oneshot::Sender<bool>,
}

/// How much of a desktop's activity one page has been sent.
#[derive(Clone, Copy, Default)]
pub struct SentSoFar {
    version: u64,
    events: u64,
}

impl ShownDesktop {
    pub fn new(
        screen: Arc<ObservedScreen>,
        hold: PersonHold,
        personal: bool,
        changes: watch::Sender<()>,
    ) -> Self {
        let pictures = CaptureThread::new(screen.clone());
        Self { screen, hold, personal, pictures, activity: Mutex::default(), changes }
    }

    /// Every change goes through here, so that the pages learn of it.
    pub fn change<T>(&self, change: impl FnOnce(&mut Activity) -> T) -> T {
        let mut activity = lock(&self.activity);
        activity.version += 1;
        self.changes.send_replace(());
        change(&mut activity)
    }

    /// The number keeps an answer from landing on a later question.
    pub fn answer(&self, call: u64, approve: bool) {
        let question = self.change(|activity| activity.question.take_if(|it| it.call == call));
        if let Some(question) = question {
            _ = question.answer.send(approve);
        }
    }

    /// The message that brings a page up to date, if it is not.
    pub fn update(&self, number: u64, sent: &mut SentSoFar) -> Option<String> {
        let activity = lock(&self.activity);
        if activity.version == sent.version {
            return None;
        }
        let events = activity.timeline.after(sent.events);
        let question = activity.question.as_ref().map(|question| {
            json!({"call": question.call, "action": question.action, "dangers": question.dangers})
        });
        *sent = SentSoFar { version: activity.version, events: activity.timeline.total() };
        // The hold takes this lock while it has its own, so the two must not nest the other way.
        drop(activity);

        let hold = self.hold.status();
        let status = json!({
            "name": self.screen.name(),
            "size": self.screen.size(),
            "mode": event::mode_name(hold.mode),
            "personal": self.personal,
            "stopped": hold.stopped,
            "controller": hold.controller,
            "question": question,
        });
        Some(format!(
            r#"{{"type":"desktop","desktop":{number},"status":{status},"events":{events}}}"#
        ))
    }
}

impl HoldListener for ShownDesktop {
    fn hold_changed(&self, before: HoldStatus, after: HoldStatus) {
        self.change(|activity| {
            if after.mode != before.mode {
                activity.timeline.push(&event::mode(after.mode));
            }
        });
    }
}
