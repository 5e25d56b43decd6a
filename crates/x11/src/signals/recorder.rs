//! A short log of what happens between calls: drawing, new windows, popups, grabs. Its thread
//! sleeps while the screen is still.

use std::{
    collections::VecDeque,
    net::Shutdown,
    os::{fd::AsFd, unix::net::UnixStream},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use deskhand_core::backend::Drawing;
use x11rb::protocol::{
    Event,
    damage::Damage,
    xproto::{ClientMessageEvent, ConnectionExt as _, EventMask, Window},
};

use super::{grabs::Grab, popups::Unmanaged};
use crate::{Address, Error, Link, Result};

/// Enough to recognise an animation.
const KEEP: Duration = Duration::from_secs(1);
const MAX_DRAWINGS: usize = 4096;
/// Drawing within this time is logged as one frame, which bounds the cost of a flood.
const THROTTLE: Duration = Duration::from_millis(4);

struct Log {
    damage: Damage,
    drawings: VecDeque<Drawing>,
    last_opened: Option<Instant>,
    grab: Grab,
    unmanaged: Unmanaged,
    /// How many of the marks that were sent to the thread it has come to.
    marks: u64,
}

pub struct Recorder {
    log: Arc<Mutex<Log>>,
    /// The thread's socket, to end it with.
    socket: UnixStream,
    /// The thread's window, and how many marks were sent to it.
    marks: (Window, u64),
}

impl Recorder {
    pub fn start(address: &Address) -> Result<Self> {
        let link = Link::connect(address)?;
        link.listen(link.root, EventMask::SUBSTRUCTURE_NOTIFY | EventMask::FOCUS_CHANGE)?;
        Grab::listen(&link)?;
        let log = Log {
            damage: link.track_damage()?,
            drawings: VecDeque::new(),
            last_opened: None,
            grab: Grab::default(),
            unmanaged: Unmanaged::find(&link)?,
            marks: 0,
        };
        let socket = link.x.stream().as_fd().try_clone_to_owned()?.into();
        let recorder = Self { log: Arc::new(Mutex::new(log)), socket, marks: (link.window, 0) };
        let log = recorder.log.clone();
        thread::Builder::new()
            .name("recorder".into())
            .spawn(move || while let Ok(()) | Err(Error::Stalled) = record_next(&link, &log) {})?;
        Ok(recorder)
    }

    /// Everything up to this moment, even if the thread has not had a CPU of late.
    pub fn take(&self, link: &Link) -> Result<Vec<Drawing>> {
        let mut log = lock(&self.log);
        log.collect(link)?;
        Ok(log.drawings.drain(..).collect())
    }

    pub fn last_opened(&self) -> Option<Instant> {
        lock(&self.log).last_opened
    }

    pub fn unmanaged(&self) -> Unmanaged {
        lock(&self.log).unmanaged.clone()
    }

    /// The latest grab, once the thread has read every event up to this moment.
    pub fn grab(&mut self, link: &Link) -> Result<Grab> {
        let (window, sent) = &mut self.marks;
        let mark = ClientMessageEvent::new(32, *window, x11rb::NONE, [0; 5]);
        link.x.send_event(false, *window, EventMask::NO_EVENT, mark)?.check()?;
        *sent += 1;
        let end = Instant::now() + KEEP;
        while lock(&self.log).marks < *sent && Instant::now() < end {
            thread::sleep(Duration::from_micros(200));
        }
        Ok(lock(&self.log).grab)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        _ = self.socket.shutdown(Shutdown::Both);
    }
}

impl Log {
    fn collect(&mut self, link: &Link) -> Result<()> {
        let (areas, at) = (link.take_damage(self.damage)?, Instant::now());
        self.drawings.extend(areas.into_iter().map(|area| Drawing { at, area }));
        let expired = self.drawings.partition_point(|drawing| drawing.at + KEEP < at);
        self.drawings.drain(..expired.max(self.drawings.len().saturating_sub(MAX_DRAWINGS)));
        Ok(())
    }
}

fn record_next(link: &Link, log: &Mutex<Log>) -> Result<()> {
    match link.next_event(None)? {
        Some(Event::DamageNotify(_)) => {
            lock(log).collect(link)?;
            thread::sleep(THROTTLE);
        }
        Some(Event::MapNotify(map)) if !map.override_redirect => {
            lock(log).last_opened = Some(Instant::now());
        }
        Some(Event::ClientMessage(mark)) if mark.window == link.window => lock(log).marks += 1,
        Some(event) => {
            let mut log = lock(log);
            log.unmanaged.observe(&event);
            log.grab.observe(link, &event)?;
        }
        None => {}
    }
    Ok(())
}

fn lock(log: &Mutex<Log>) -> MutexGuard<'_, Log> {
    log.lock().unwrap_or_else(PoisonError::into_inner)
}
