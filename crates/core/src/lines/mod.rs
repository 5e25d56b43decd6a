//! Lines on standard input and output, for the doors that speak JSON Lines.
//!
//! Each side has a plain thread, which works for pipes, sockets, files and terminals alike, and
//! never holds up the program's exit.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod pipe;

use std::{
    io::{self, BufRead, Read, Write},
    thread,
};

use deskhand_protocol::{
    limits::{self, TooLarge},
    mark_broken_text,
};
pub use pipe::log_has_room;
use tokio::sync::{mpsc, oneshot};

/// Lines that may wait to be written.
const BACKLOG: usize = 1024;

/// The lines of standard input that are not blank, until it ends. One that is too long is skipped,
/// not stored. Text in them that is not Unicode is [marked](mark_broken_text).
pub fn read() -> mpsc::Receiver<Result<Vec<u8>, TooLarge>> {
    let (sender, lines) = mpsc::channel(1);
    thread::spawn(move || -> io::Result<()> {
        let mut input = io::stdin().lock();
        loop {
            let mut line = Vec::new();
            let length =
                input.by_ref().take(limits::MESSAGE as u64).read_until(b'\n', &mut line)?;
            let too_long = length == limits::MESSAGE && !line.ends_with(b"\n");
            if length > 0 && !too_long && line.trim_ascii().is_empty() {
                continue;
            }
            let item = if too_long {
                Err(TooLarge)
            } else {
                limits::check_message(&line).map(|()| mark_broken_text(&line).into())
            };
            if length == 0 || sender.blocking_send(item).is_err() {
                return Ok(());
            }
            if too_long {
                input.skip_until(b'\n')?;
            }
        }
    });
    lines
}

/// Completes once nobody is left to read standard output. Only Linux tells before a write fails.
pub async fn reader_gone() {
    if !pipe::reader_has_gone().await {
        std::future::pending().await
    }
}

enum Job {
    Write(Vec<u8>),
    Tell(oneshot::Sender<()>),
}

/// Writes whole lines to standard output, in order.
#[derive(Clone)]
pub struct Writer(mpsc::Sender<Job>);

impl Writer {
    /// Takes over standard output.
    pub fn start() -> Self {
        let (sender, mut jobs) = mpsc::channel(BACKLOG);
        pipe::widen();
        thread::spawn(move || -> io::Result<()> {
            while let Some(job) = jobs.blocking_recv() {
                match job {
                    Job::Write(line) => io::stdout().write_all(&line)?,
                    Job::Tell(done) => _ = done.send(()),
                }
            }
            Ok(())
        });
        Self(sender)
    }

    /// Queues `line` and a newline. It fails once the reader has gone.
    pub async fn write(&self, mut line: Vec<u8>) -> io::Result<()> {
        line.push(b'\n');
        self.0.send(Job::Write(line)).await.map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    /// Waits while the backlog is full; false once the reader has gone.
    pub async fn has_room(&self) -> bool {
        self.0.reserve().await.is_ok()
    }

    /// Waits until all that is queued has been written.
    pub async fn flush(&self) {
        let (done, written) = oneshot::channel();
        _ = self.0.send(Job::Tell(done)).await;
        _ = written.await;
    }
}
