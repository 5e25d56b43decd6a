//! The thread that writes every recording, so that no desktop depends on the disk.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use deskhand_core::{picture::Image, private, protocol::TypedText, secret};
use serde_json::Value;
use tokio::sync::watch;

use super::folder::Folder;
use crate::event;

/// What may wait for the disk. Past either, the recording gives way.
const MOST_EVENTS: usize = 4096;
const MOST_IMAGE_BYTES: usize = 16 << 20;
/// How long a program that is ending waits for the rest to be written.
const LAST_WRITES: Duration = Duration::from_secs(5);
const REPORT_EVERY: Duration = Duration::from_secs(600);

/// One recording as the writer has it: its folder, and what is still due or lost.
#[derive(Default)]
pub struct RecordingLog {
    /// The writer's alone. It is made for the first event.
    folder: Mutex<Option<Folder>>,
    unwritten: watch::Sender<usize>,
    /// Events lost since the last one that was written.
    lost: AtomicU64,
    reported: Mutex<Option<Instant>>,
}

struct Job {
    log: Arc<RecordingLog>,
    event: Value,
    images: Vec<Image>,
}

pub struct Writer {
    jobs: Option<mpsc::SyncSender<Job>>,
    image_bytes: Arc<AtomicUsize>,
    /// Closes when the thread ends.
    running: Mutex<mpsc::Receiver<()>>,
}

impl Writer {
    pub fn start(root: &Path, text: TypedText) -> io::Result<Self> {
        private::folder(root)?;
        let probe = root.join(secret::unguessable()?);
        private::file(&probe)?;
        fs::remove_file(probe)?;

        let (jobs, inbox) = mpsc::sync_channel::<Job>(MOST_EVENTS);
        let (alive, running) = mpsc::channel();
        let image_bytes = Arc::new(AtomicUsize::new(0));
        let (root, waiting): (PathBuf, _) = (root.into(), image_bytes.clone());
        thread::Builder::new().name("recorder".into()).spawn(move || {
            for Job { log, event, images } in inbox {
                if let Err(error) = log.write(&root, text, event, &images) {
                    log.lose(&error);
                }
                waiting.fetch_sub(weight(&images), Relaxed);
                log.unwritten.send_modify(|count| *count -= 1);
            }
            drop(alive);
        })?;
        Ok(Self { jobs: Some(jobs), image_bytes, running: Mutex::new(running) })
    }

    /// Never blocks.
    pub fn write(&self, log: &Arc<RecordingLog>, mut event: Value, mut images: Vec<Image>) {
        if !images.is_empty() && self.image_bytes.load(Relaxed) > MOST_IMAGE_BYTES {
            event["images_lost"] = images.drain(..).len().into();
        }
        let bytes = weight(&images);
        self.image_bytes.fetch_add(bytes, Relaxed);
        log.unwritten.send_modify(|count| *count += 1);
        let job = Job { log: log.clone(), event, images };
        if self.jobs.as_ref().is_none_or(|jobs| jobs.try_send(job).is_err()) {
            self.image_bytes.fetch_sub(bytes, Relaxed);
            log.unwritten.send_modify(|count| *count -= 1);
            log.lose(&io::Error::other("the disk does not keep up"));
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.jobs = None;
        let running = self.running.get_mut().unwrap_or_else(PoisonError::into_inner);
        _ = running.recv_timeout(LAST_WRITES);
    }
}

impl RecordingLog {
    /// Completes when the writer has dealt with every event so far.
    pub async fn written(&self) {
        _ = self.unwritten.subscribe().wait_for(|&count| count == 0).await;
    }

    fn write(
        &self,
        root: &Path,
        text: TypedText,
        event: Value,
        images: &[Image],
    ) -> io::Result<()> {
        let mut folder = self.folder.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = match &mut *folder {
            Some(folder) => folder,
            none => none.insert(Folder::create(root, &event::start(text))?),
        };
        let lost = self.lost.load(Relaxed);
        if lost > 0 {
            folder.append(&event::gap(lost))?;
            self.lost.fetch_sub(lost, Relaxed);
        }
        folder.append_with(event, images)
    }

    fn lose(&self, why: &io::Error) {
        self.lost.fetch_add(1, Relaxed);
        let mut reported = self.reported.lock().unwrap_or_else(PoisonError::into_inner);
        if reported.is_none_or(|time| time.elapsed() > REPORT_EVERY) {
            *reported = Some(Instant::now());
            tracing::error!("the recording is losing calls, and the desktop goes on: {why}");
        }
    }
}

fn weight(images: &[Image]) -> usize {
    images.iter().map(|image| image.base64().len()).sum()
}
