//! What results say unasked, so that input which goes to the wrong place is seen.

use super::{Operator, UNTRUSTED, windows::label};
use crate::{
    Result,
    backend::{Focus, Parts, Window},
};

/// The most new windows that one result names.
const NAMED: usize = 5;

/// What the model has and has not been told.
pub struct News {
    /// The windows that were open at the last result.
    pub(super) known: Vec<u64>,
    /// The window that the running call last named as getting its keys.
    pub(in crate::desktop) receiver: Option<u64>,
    /// Sentences that wait for the next result.
    pub(super) waiting: Vec<String>,
}

impl News {
    pub fn new(parts: &mut Parts) -> Result<Self> {
        let known = parts.abilities.windows.as_mut().map_or(Ok(Vec::new()), |it| it.ids())?;
        Ok(Self { known, receiver: None, waiting: Vec::new() })
    }
}

impl Operator {
    /// Makes `send` keep to where its keys are aimed, and say where that is.
    pub fn keys(
        send: impl FnOnce(&mut Self) -> Result<()>,
    ) -> impl FnOnce(&mut Self) -> Result<()> {
        |it| {
            it.take_aim()?;
            send(it)
        }
    }

    /// Names the window that keys are about to go to, while it is sure to be there.
    pub fn name_receiver(&mut self, focus: Option<Focus>) -> Result<Option<Window>> {
        if self.parts.abilities.windows.is_none() {
            return Ok(None);
        }
        let window = self.describe_windows(focus.map(|it| it.id))?.pop();
        match &window {
            Some(window) if self.news.receiver.replace(window.id) != Some(window.id) => {
                self.note(format!("The keys went to {} ({UNTRUSTED}).", label(window)));
            }
            Some(_) => {}
            None => self.note("No window had the keyboard focus."),
        }
        Ok(window)
    }

    /// The action is done, so trouble here must not make it fail: the next one will meet it.
    pub(super) fn tell_news(&mut self) {
        self.notes.append(&mut self.news.waiting);
        self.tell_of_applications();
        let Ok(new) = self.take_new_windows() else { return };
        self.update_aim(!new.is_empty());
        let Ok(new) = self.describe_windows(new) else { return };
        for window in new.iter().take(NAMED) {
            self.note(format!("Opened: {} ({UNTRUSTED}).", label(window)));
        }
        if new.len() > NAMED {
            self.note(format!("{} more windows have opened.", new.len() - NAMED));
        }
    }

    /// A picture or a reading has shown the model what is open.
    fn update_aim(&mut self, has_new_window: bool) {
        let is_first_look = self.last_look.is_some() && !self.aim.has_looked();
        let has_looked = self.aim.follow_look(self.last_look, &self.news.known);
        let Some(filter) = &mut self.parts.abilities.key_filter else { return };
        if has_new_window || is_first_look && !self.news.known.is_empty() {
            filter.follow();
        }
        if has_looked {
            filter.mark_seen();
        }
    }

    /// The windows that the model has not heard of. From now on it counts as having heard.
    pub(super) fn take_new_windows(&mut self) -> Result<Vec<u64>> {
        let open = self.window_ids()?;
        let new = open.iter().copied().filter(|id| !self.news.known.contains(id)).collect();
        self.news.known = open;
        Ok(new)
    }

    /// Forgets the windows that have closed: the system gives their ids to new ones.
    pub(super) fn forget_closed_windows(&mut self, open: &[u64]) {
        self.news.known.retain(|id| open.contains(id));
    }
}
