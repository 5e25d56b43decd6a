//! Reading a child's output without hanging on it.

use std::{
    io::{self, BufRead, BufReader, Read},
    process::ChildStdout,
    time::Duration,
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::PATIENCE;

/// The lines that a child process writes.
pub struct Lines(BufReader<Timed>);

impl Lines {
    /// Reads from a child's standard output.
    pub fn new(pipe: ChildStdout) -> Self {
        Self(BufReader::with_capacity(1 << 20, Timed(pipe)))
    }

    /// The next line without its ending, or `None` once the child has closed its output.
    #[track_caller]
    pub fn read(&mut self) -> Option<String> {
        let mut line = String::new();
        self.0.read_line(&mut line).expect("a line from the child");
        line.pop().map(|_newline| line)
    }
}

struct Timed(ChildStdout);

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Longer than the waits that the server itself is allowed.
        const SILENCE: Duration = PATIENCE.saturating_mul(3);
        let limit = Timespec::try_from(SILENCE).expect("a short duration");
        match poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Some(&limit))? {
            0 => Err(io::ErrorKind::TimedOut.into()),
            _ => self.0.read(buffer),
        }
    }
}
