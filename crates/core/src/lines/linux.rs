//! What Linux can tell and change about the pipes behind standard output and error.

use std::{io, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tokio::sync::oneshot;

/// Waits for the reader to go; false if there is no telling.
pub async fn reader_has_gone() -> bool {
    let (tell, told) = oneshot::channel();
    thread::spawn(move || {
        let output = io::stdout();
        // Errors and hang-ups are reported without being asked for.
        let fds = &mut [PollFd::new(&output, PollFlags::empty())];
        tell.send(rustix::io::retry_on_intr(|| poll(fds, None)).is_ok())
    });
    told.await == Ok(true)
}

/// A pipe that holds a whole screenshot saves a wait for the reader every 64 KB.
pub fn widen() {
    _ = rustix::pipe::fcntl_setpipe_size(io::stdout(), 1 << 20);
}

/// Whether a line can go to standard error without waiting for its reader.
pub fn log_has_room() -> bool {
    let (log, at_once) = (io::stderr(), Timespec::default());
    poll(&mut [PollFd::new(&log, PollFlags::OUT)], Some(&at_once)) != Ok(0)
}
