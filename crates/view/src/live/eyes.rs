//! Live pictures. They are taken when a page asks, so the latest always wins and nothing queues.

use std::{
    sync::{Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

use deskhand_core::{Screen, picture::Image};
use tokio::sync::oneshot;

/// With no request for this long, the thread and its connection end.
const LINGER: Duration = Duration::from_secs(3);

type Request = oneshot::Sender<Image>;

pub struct Watcher {
    screen: Screen,
    requests: Mutex<mpsc::Sender<Request>>,
}

impl Watcher {
    pub fn new(screen: Screen) -> Self {
        Self { screen, requests: Mutex::new(mpsc::channel().0) }
    }

    /// The screen now; `None` if it cannot be had just now.
    pub async fn look(&self) -> Option<Image> {
        let (request, picture) = oneshot::channel();
        self.submit(request);
        picture.await.ok()
    }

    fn submit(&self, request: Request) {
        let mut requests = self.requests.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(mpsc::SendError(request)) = requests.send(request) {
            let ((sender, inbox), screen) = (mpsc::channel(), self.screen.clone());
            _ = sender.send(request);
            *requests = sender;
            _ = thread::Builder::new().name("eyes".into()).spawn(move || watch(&screen, &inbox));
        }
    }
}

/// A failure ends it too: the next request starts afresh, on a new display if there is one.
fn watch(screen: &Screen, requests: &mpsc::Receiver<Request>) -> Option<()> {
    let mut eyes = screen.eyes().ok()?;
    loop {
        _ = requests.recv_timeout(LINGER).ok()?.send(eyes.look().ok()?);
    }
}
