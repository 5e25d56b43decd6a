//! Showing a session's calls and questions in the view.

use std::sync::{Arc, OnceLock};

use deskhand_core::{
    Attempt, BoxFuture, Decision, Observer, Outcome, Question, Result, protocol::TypedText,
};
use tokio::sync::oneshot;

use super::{
    list::DesktopList,
    shown::{OpenQuestion, ShownDesktop},
};
use crate::event;

const TEXT: TypedText = TypedText::Clip(200);

pub struct ViewObserver {
    desktop: Arc<ShownDesktop>,
    list: Arc<DesktopList>,
    /// The desktop's number in the list, from its first call on.
    number: OnceLock<u64>,
}

impl ViewObserver {
    pub fn new(desktop: ShownDesktop, list: Arc<DesktopList>) -> Self {
        Self { desktop: Arc::new(desktop), list, number: OnceLock::new() }
    }

    fn show(&self) -> u64 {
        self.desktop.hold.listen(Arc::<ShownDesktop>::downgrade(&self.desktop));
        self.list.add(self.desktop.clone())
    }

    /// The real screen stays until its next desktop takes its place, so its buttons are always there.
    fn withdraw(&self) {
        if let Some(&number) = self.number.get()
            && !self.desktop.personal
        {
            self.list.remove(number);
        }
    }
}

impl Observer for ViewObserver {
    fn started(&self, attempt: &Attempt) {
        self.number.get_or_init(|| self.show());
        let event = event::call(attempt, TEXT);
        self.desktop.change(|activity| activity.timeline.push(&event));
    }

    fn asked(&self, attempt: &Attempt, question: &Question) -> Option<BoxFuture<'static, bool>> {
        let (answer, answered) = oneshot::channel();
        let (action, dangers) = (question.action.to_string(), question.dangers.clone());
        self.desktop.change(|activity| {
            activity.question =
                Some(OpenQuestion { call: attempt.number, action, dangers, answer });
            activity.timeline.push(&event::question(attempt, question));
        });
        let watched = self.list.has_open_page();
        Some(Box::pin(async move {
            if !watched {
                tracing::warn!(
                    "a call is waiting for approval; `deskhand view` opens the live view"
                );
            }
            answered.await.unwrap_or(false)
        }))
    }

    fn decided(&self, attempt: &Attempt, decision: Decision) {
        self.desktop.change(|activity| {
            activity.question = None;
            activity.timeline.push(&event::decision(attempt, decision));
        });
    }

    fn finished(&self, attempt: &Attempt, result: &Result<Outcome>) {
        let event = event::result(attempt, result, &self.desktop.screen, TEXT);
        self.desktop.change(|activity| {
            activity.question = None;
            activity.timeline.push(&event);
        });
    }

    fn closing(&self) {
        self.withdraw();
    }
}

impl Drop for ViewObserver {
    fn drop(&mut self) {
        self.withdraw();
    }
}
