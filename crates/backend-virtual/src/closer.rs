//! The process that closes a desktop's applications.
//!
//! Clients kill a server moments after they have asked it to stop, and a save takes longer. So the
//! closing is done by a copy of the server, which begins when it is told to or when the server has
//! gone, and which keeps the display and the applications alive until it is done.

#![allow(unsafe_code)]

use std::{
    io::{self, Read},
    os::{
        fd::{AsRawFd, RawFd},
        unix::net::UnixStream,
    },
    path::Path,
    rc::Rc,
    thread,
    time::{Duration, Instant},
};

use deskhand_core::{
    Result,
    backend::{Unfinished, Windows},
};
use deskhand_x11::{Address, Area, WindowList, procfs};
use rustix::{
    net::SendFlags,
    process::{Pid, Signal, kill_process},
};
use tracing::Level;

use crate::{
    apps,
    closing::{self, Applications},
    fork,
    lifeline::Lifeline,
};

/// The rest that shows work to be finished, once the server has seen the last input take effect.
const REST: Duration = Duration::from_millis(100);
/// The same when the server was killed: a button that was pressed by key acts half a second later.
const REST_UNANNOUNCED: Duration = Duration::from_millis(700);
/// By then the copy has ended, whatever went wrong in it.
const LAST_SECOND: u32 = closing::LIMIT.as_secs() as u32 + 10;
/// The server sends the id of each process to watch, and then this.
const BEGIN: u32 = 0;
/// The exit status counts the windows that stayed open, and has this bit if a file was being written.
const WRITING_BIT: i32 = 0x80;

/// What lasts until a desktop is closed.
pub struct Lifelines {
    pub applications: Lifeline,
    /// The display, the window manager and the buses end after the applications.
    pub display: Lifeline,
}

pub struct Closer {
    applications: Applications,
    lifelines: Rc<Lifelines>,
    copy: Option<(Pid, UnixStream)>,
}

impl Closer {
    pub fn new(display: &Address, lifelines: Rc<Lifelines>) -> Self {
        let applications =
            Applications { display: display.clone(), programs: Vec::new(), home: None };
        Self { applications, lifelines, copy: None }
    }

    /// Starts the copy, which holds `locks` for as long as applications run.
    pub fn stand_by(&mut self, home: &Path, locks: &[RawFd]) -> io::Result<()> {
        self.applications.home = Some(home.into());
        self.start(locks)
    }

    /// Waits for `program` and its descendants too, when the time comes.
    pub fn watch(&mut self, program: u32) {
        self.applications.programs.retain(|&program| procfs::is_alive(program));
        self.applications.programs.push(program);
        self.send(program);
    }

    /// Closes what will close, and ends nothing.
    pub fn close_windows(&self, is_cancelled: &dyn Fn() -> bool) -> Unfinished {
        self.applications.close(REST, is_cancelled)
    }

    /// Closes what will close, for the last time.
    pub fn finish(&mut self) -> Result<Unfinished> {
        if self.copy.is_none() {
            if WindowList::open(&self.applications.display, Area::default())?.ids()?.is_empty() {
                return Ok(Unfinished::default());
            }
            self.start(&[])?;
        }
        self.send(BEGIN);
        let Some((copy, _channel)) = self.copy.take() else { return Ok(Unfinished::default()) };
        match fork::wait(copy) {
            Some(status) => Ok(Unfinished {
                windows: (status & !WRITING_BIT) as usize,
                writing: status & WRITING_BIT != 0,
            }),
            // Somebody has killed it.
            None => Ok(self.close_windows(&|| false)),
        }
    }

    fn send(&self, message: u32) {
        if let Some((_, channel)) = &self.copy {
            let flags = SendFlags::NOSIGNAL | SendFlags::DONTWAIT;
            _ = rustix::net::send(channel, &message.to_ne_bytes(), flags);
        }
    }

    fn start(&mut self, locks: &[RawFd]) -> io::Result<()> {
        let (ours, theirs) = UnixStream::pair()?;
        let Lifelines { applications, display } = &*self.lifelines;
        let own = [theirs.as_raw_fd(), applications.writing_end(), display.writing_end()];
        let kept = [&own, locks, &[libc::STDERR_FILENO]].concat();
        let logs = tracing::enabled!(Level::WARN);
        let body = || serve(theirs, self.applications.clone(), applications.writing_end(), logs);
        // SAFETY: `serve` opens all else that it uses, and takes no lock but the allocator's, which
        // the C library frees in a copy. It neither logs through `tracing` nor reads the environment.
        self.copy = Some((unsafe { fork::fork(c"closer", &kept, body)? }, ours));
        Ok(())
    }
}

/// A desktop whose display is lost has nothing left to close.
impl Drop for Closer {
    fn drop(&mut self) {
        if let Some((copy, _)) = &self.copy {
            _ = kill_process(*copy, Signal::KILL);
            fork::wait(*copy);
        }
    }
}

fn serve(mut channel: UnixStream, mut applications: Applications, line: RawFd, logs: bool) -> i32 {
    let mut message = [0; 4];
    let rest = loop {
        if channel.read_exact(&mut message).is_err() {
            break REST_UNANNOUNCED;
        }
        match u32::from_ne_bytes(message) {
            BEGIN => break REST,
            program => applications.programs.push(program),
        }
        applications.programs.retain(|&program| procfs::is_alive(program));
    };
    fork::end_after(LAST_SECOND);
    let unfinished = applications.close(rest, &|| false);

    _ = channel.set_nonblocking(true);
    let server_has_gone = matches!(channel.read(&mut message), Ok(0));
    if server_has_gone {
        if logs && let Some(loss) = unfinished.loss() {
            let line = format!("deskhand: the desktop was closed: {loss}\n");
            _ = rustix::io::write(rustix::stdio::stderr(), line.as_bytes());
        }
        // SAFETY: this copy never returns to the owner of the descriptor.
        unsafe { libc::close(line) };
        wait_for_end(&applications.programs);
    }
    let windows = unfinished.windows.min(WRITING_BIT as usize - 1) as i32;
    if unfinished.writing { windows | WRITING_BIT } else { windows }
}

fn wait_for_end(programs: &[u32]) {
    let deadline = Instant::now() + 2 * apps::GRACE;
    while programs.iter().any(|&it| procfs::is_alive(it)) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(10));
    }
}
