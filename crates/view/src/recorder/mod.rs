//! `--record`: what each desktop was asked, what was decided, and what it showed.

mod folder;
mod writer;

use std::{
    io,
    path::Path,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use deskhand_core::{
    Attempt, BoxFuture, Decision, Observer, Outcome, Question, Result, Screen, picture::Image,
};
use serde_json::Value;
use writer::{Tape, Writer};

use crate::{TypedText, event};

/// A result waits until it is written, so that a crash cannot lose a call that the model has seen.
/// But whatever the disk does, it waits this long at most,
const MOST_CREDIT: Duration = Duration::from_millis(500);
/// and in the long run for one part in this many of the time.
const SHARE: u32 = 100;

/// Records desktops into a folder, each in a folder of its own.
pub struct Recorder {
    writer: Arc<Writer>,
    text: TypedText,
}

impl Recorder {
    /// Makes `folder` if need be, and fails if nothing can be written there.
    pub fn start(folder: &Path, text: TypedText) -> io::Result<Self> {
        Ok(Self { writer: Arc::new(Writer::start(folder, text)?), text })
    }

    pub(crate) fn recording(&self, screen: Screen) -> Arc<Recording> {
        Arc::new(Recording {
            writer: self.writer.clone(),
            tape: Arc::default(),
            text: self.text,
            screen,
            used: AtomicBool::new(false),
            credit: Mutex::new((MOST_CREDIT, Instant::now())),
        })
    }
}

/// The recording of one desktop.
pub struct Recording {
    writer: Arc<Writer>,
    tape: Arc<Tape>,
    text: TypedText,
    screen: Screen,
    used: AtomicBool,
    /// How long a result could wait for the disk, and as of when.
    credit: Mutex<(Duration, Instant)>,
}

impl Recording {
    pub fn note(&self, event: Value) {
        self.note_with(event, Vec::new());
    }

    fn note_with(&self, event: Value, images: Vec<Image>) {
        self.used.store(true, Ordering::Relaxed);
        self.writer.write(&self.tape, event, images);
    }

    /// Takes `waited` off the credit, and says how much is left.
    fn spend(&self, waited: Duration) -> Duration {
        let mut credit = self.credit.lock().unwrap_or_else(PoisonError::into_inner);
        let (before, since) = *credit;
        let left = (before + since.elapsed() / SHARE).min(MOST_CREDIT).saturating_sub(waited);
        *credit = (left, Instant::now());
        left
    }
}

impl Observer for Recording {
    fn started(&self, attempt: &Attempt) {
        self.note(event::call(attempt, self.text));
    }

    fn asked(&self, attempt: &Attempt, question: &Question) -> Option<BoxFuture<'static, bool>> {
        self.note(event::question(attempt, question));
        None
    }

    fn decided(&self, attempt: &Attempt, decision: Decision) {
        self.note(event::decision(attempt, decision));
    }

    fn finished(&self, attempt: &Attempt, result: &Result<Outcome>) {
        let images = result.as_ref().map_or(Vec::new(), |outcome| outcome.images.clone());
        self.note_with(event::result(attempt, result, &self.screen, self.text), images);
    }

    fn before_reply(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            let (credit, began) = (self.spend(Duration::ZERO), Instant::now());
            // A timer is good to a millisecond.
            if credit > Duration::from_millis(2) {
                _ = tokio::time::timeout(credit, self.tape.written()).await;
                self.spend(began.elapsed());
            }
        })
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if *self.used.get_mut() {
            self.note(event::end());
        }
    }
}
