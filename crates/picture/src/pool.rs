//! Lets idle cores compress bands.
//!
//! The caller never waits for a worker: it compresses what they have no room for, and in the end
//! redoes what they have not finished. A busy machine therefore costs it no more than working alone.

use std::{
    sync::{
        Arc, LazyLock, Mutex, OnceLock, Weak,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, SyncSender, sync_channel},
    },
    thread,
};

use crate::{
    format::{Band, Format},
    rows::Rows,
};

const MAX_WORKERS: usize = 3;
/// Enough to keep a worker busy while the caller is compressing a slow band.
const QUEUED_PER_WORKER: usize = 4;

/// One queue for the whole process. Its workers sleep while it is empty.
static QUEUE: LazyLock<SyncSender<Weak<Job>>> = LazyLock::new(|| {
    let workers = thread::available_parallelism().map_or(0, |n| n.get() - 1).min(MAX_WORKERS);
    let (sender, receiver) = sync_channel(workers * QUEUED_PER_WORKER);
    let receiver = Arc::new(Mutex::new(receiver));
    for _ in 0..workers {
        let receiver = Arc::clone(&receiver);
        // Without the thread, callers do its share.
        let _ = thread::Builder::new().name("picture".into()).spawn(move || work(&receiver));
    }
    sender
});

fn work(queue: &Mutex<Receiver<Weak<Job>>>) {
    while let Some(job) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
        if let Some(job) = job.upgrade().filter(|job| job.claim()) {
            let _ = job.result.set(job.format.compress(&job.rows));
        }
    }
}

struct Job {
    index: usize,
    format: Format,
    rows: Rows,
    claimed: AtomicBool,
    result: OnceLock<Band>,
}

impl Job {
    fn claim(&self) -> bool {
        !self.claimed.swap(true, Ordering::Relaxed)
    }
}

/// The bands of one picture that are with the workers. Dropping it abandons them.
pub(crate) struct Batch {
    format: Format,
    queued: Vec<Arc<Job>>,
}

impl Batch {
    pub fn new(format: Format) -> Self {
        Self { format, queued: Vec::new() }
    }

    /// Fills `bands[index]`, now or in a later call.
    pub fn compress(&mut self, rows: Rows, bands: &mut [Option<Band>], index: usize) {
        let (format, claimed, result) = (self.format, AtomicBool::new(false), OnceLock::new());
        let job = Arc::new(Job { index, format, rows, claimed, result });
        if QUEUE.try_send(Arc::downgrade(&job)).is_ok() {
            self.queued.push(job);
        } else {
            bands[index] = Some(format.compress(&job.rows));
        }
        for job in self.queued.extract_if(.., |job| job.result.get().is_some()) {
            bands[job.index] = job.result.get().cloned();
        }
    }

    pub fn finish(self, bands: &mut [Option<Band>]) {
        // Workers start with the oldest job, so the newest is the least likely to be theirs.
        for job in self.queued.iter().rev() {
            job.claim();
            let band = job.result.get().cloned();
            bands[job.index] = band.or_else(|| Some(self.format.compress(&job.rows)));
        }
    }
}
