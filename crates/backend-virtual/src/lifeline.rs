//! What ends child processes when the server has gone, even by SIGKILL.

#![allow(unsafe_code)]

use std::{
    fs::File,
    io::{self, PipeReader, PipeWriter},
    os::{
        fd::{AsRawFd, RawFd},
        unix::process::CommandExt,
    },
    process::Command,
};

/// It is not in the `libc` crate for every system.
const F_SETSIG: libc::c_int = 10;

/// A pipe that nothing is ever written to. The processes that are tied to it end once every holder
/// of its writing end has gone: the server, and the process that closes a desktop for it.
pub struct Lifeline {
    reader: PipeReader,
    writer: PipeWriter,
}

impl Lifeline {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reader, writer })
    }

    /// It hangs up when the line ends.
    pub fn reading_end(&self) -> RawFd {
        self.reader.as_raw_fd()
    }

    pub fn writing_end(&self) -> RawFd {
        self.writer.as_raw_fd()
    }

    /// Puts `command` in a process group of its own, which the kernel sends SIGTERM when the line
    /// ends. The terminal's Ctrl-C does not reach that group.
    pub fn tie(&self, command: &mut Command) -> io::Result<()> {
        // The receiver of the signal is a property of an open file, so each child needs its own.
        let end = File::open(format!("/proc/self/fd/{}", self.reading_end()))?;
        let arm = move || {
            let group = -rustix::process::getpid().as_raw_pid();
            for (setting, value) in [
                (libc::F_SETOWN, group),
                (F_SETSIG, libc::SIGTERM),
                (libc::F_SETFL, libc::O_ASYNC),
                (libc::F_SETFD, 0),
            ] {
                // SAFETY: each of these settings takes a number, and the descriptor is open.
                if unsafe { libc::fcntl(end.as_raw_fd(), setting, value) } < 0 {
                    return Err(io::Error::last_os_error());
                }
            }
            Ok(())
        };
        // SAFETY: between fork and exec, `arm` makes system calls and allocates nothing.
        unsafe { command.process_group(0).pre_exec(arm) };
        Ok(())
    }
}
