//! A socket to the X server on which no wait lasts for ever.

use std::{
    io::{self, IoSlice},
    os::fd::{AsFd, BorrowedFd},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use x11rb::{
    rust_connection::{DefaultStream, PollMode, Stream},
    utils::RawFdContainer,
};

const PATIENCE: Duration = Duration::from_secs(5);
/// Once it has run out, so that releasing each held key does not take as long again.
const PATIENCE_WHEN_STALLED: Duration = Duration::from_millis(200);

pub struct BoundedStream {
    socket: DefaultStream,
    stalled: AtomicBool,
}

impl From<DefaultStream> for BoundedStream {
    fn from(socket: DefaultStream) -> Self {
        Self { socket, stalled: AtomicBool::new(false) }
    }
}

/// Whether `fd` became ready within `timeout`.
pub fn ready(fd: BorrowedFd<'_>, flags: PollFlags, timeout: Option<Duration>) -> io::Result<bool> {
    let timeout = timeout.map(Timespec::try_from).transpose().map_err(io::Error::other)?;
    let fds = &mut [PollFd::new(&fd, flags)];
    Ok(rustix::io::retry_on_intr(|| poll(fds, timeout.as_ref()))? > 0)
}

impl AsFd for BoundedStream {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Stream for BoundedStream {
    fn poll(&self, mode: PollMode) -> io::Result<()> {
        let mut flags = PollFlags::empty();
        flags.set(PollFlags::IN, mode.readable());
        flags.set(PollFlags::OUT, mode.writable());
        let patience = if self.stalled.load(Relaxed) { PATIENCE_WHEN_STALLED } else { PATIENCE };
        if ready(self.as_fd(), flags, Some(patience))? {
            return Ok(());
        }
        self.stalled.store(true, Relaxed);
        Err(io::ErrorKind::TimedOut.into())
    }

    fn read(&self, buffer: &mut [u8], fds: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.socket.read(buffer, fds).inspect(|_| self.stalled.store(false, Relaxed))
    }

    fn write(&self, buffer: &[u8], fds: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.socket.write(buffer, fds)
    }

    fn write_vectored(
        &self,
        all: &[IoSlice<'_>],
        fds: &mut Vec<RawFdContainer>,
    ) -> io::Result<usize> {
        self.socket.write_vectored(all, fds)
    }
}
