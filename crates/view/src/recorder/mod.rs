//! `--record`: what each desktop was asked, what was decided, and what it showed.

mod folder;
mod writer;

use std::{
    io,
    path::Path,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use deskhand_core::{
    Attempt, BoxFuture, Decision, Driver, HoldListener, HoldStatus, Observer, Outcome, Question,
    Result, Session, lock, picture::Image, protocol::TypedText,
};
use serde_json::Value;
use writer::{RecordingLog, Writer};

use crate::{event, screen::ObservedScreen};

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

    pub(crate) fn attach<D: Driver>(
        &self,
        session: Session<D>,
        screen: Arc<ObservedScreen>,
    ) -> Session<D> {
        let recording = Arc::new(Recording {
            writer: self.writer.clone(),
            log: Arc::default(),
            text: self.text,
            screen,
            used: AtomicBool::new(false),
            credit: Mutex::new((MOST_CREDIT, Instant::now())),
        });
        if let Some(hold) = session.hold() {
            hold.listen(Arc::<Recording>::downgrade(&recording));
        }
        session.observed_by(recording)
    }
}

/// The recording of one desktop.
struct Recording {
    writer: Arc<Writer>,
    log: Arc<RecordingLog>,
    text: TypedText,
    screen: Arc<ObservedScreen>,
    used: AtomicBool,
    /// How long a result could wait for the disk, and as of when.
    credit: Mutex<(Duration, Instant)>,
}

impl Recording {
    fn note(&self, event: Value) {
        self.note_with(event, Vec::new());
    }

    fn note_with(&self, event: Value, images: Vec<Image>) {
        self.used.store(true, Ordering::Relaxed);
        self.writer.write(&self.log, event, images);
    }

    /// Takes `waited` off the credit, and says how much is left.
    fn spend(&self, waited: Duration) -> Duration {
        let mut credit = lock(&self.credit);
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
                _ = tokio::time::timeout(credit, self.log.written()).await;
                self.spend(began.elapsed());
            }
        })
    }
}

impl HoldListener for Recording {
    fn hold_changed(&self, before: HoldStatus, after: HoldStatus) {
        // A hold can be older than the session, whose recording begins only with its first call.
        if after.mode != before.mode && self.used.load(Ordering::Relaxed) {
            self.note(event::mode(after.mode));
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if *self.used.get_mut() {
            self.note(event::end());
        }
    }
}
