//! Live pictures. They are taken when a page asks, so the latest always wins and nothing queues.

use std::{
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use deskhand_core::{ErrorKind, Result, lock, picture::Image};
use tokio::sync::oneshot;

use crate::screen::ObservedScreen;

/// With no request for this long, the thread and its connection end.
const LINGER: Duration = Duration::from_secs(3);

type PictureRequest = oneshot::Sender<Image>;

/// Takes one desktop's pictures on a thread that runs only while a page asks for them.
pub struct CaptureThread {
    screen: Arc<ObservedScreen>,
    requests: Mutex<mpsc::Sender<PictureRequest>>,
}

impl CaptureThread {
    pub fn new(screen: Arc<ObservedScreen>) -> Self {
        Self { screen, requests: Mutex::new(mpsc::channel().0) }
    }

    /// The screen now; `None` if it cannot be had just now.
    pub async fn capture(&self) -> Option<Image> {
        let (request, picture) = oneshot::channel();
        self.submit(request);
        picture.await.ok()
    }

    fn submit(&self, request: PictureRequest) {
        let mut requests = lock(&self.requests);
        let Err(mpsc::SendError(request)) = requests.send(request) else { return };
        let (sender, inbox) = mpsc::channel();
        _ = sender.send(request);
        *requests = sender;
        let screen = self.screen.clone();
        _ = thread::Builder::new().name("eyes".into()).spawn(move || answer(&screen, &inbox));
    }
}

/// A failure ends it too: the next request starts afresh, on a new display if there is one.
fn answer(screen: &ObservedScreen, requests: &mpsc::Receiver<PictureRequest>) -> Result<()> {
    let mut live = match screen.live.open_capture() {
        Err(error) if error.kind() == ErrorKind::Unsupported => None,
        opened => Some(opened?),
    };
    while let Ok(request) = requests.recv_timeout(LINGER) {
        if let Some(live) = &mut live {
            _ = request.send(live.capture()?);
        } else if let Some(screenshot) = screen.latest_screenshot() {
            _ = request.send(screenshot);
        }
    }
    Ok(())
}
