//! Asking for approval on the terminal.

use std::{
    io::{self, IsTerminal, Write},
    thread,
};

use deskhand_core::{Approver, BoxFuture, ErrorKind, Question, Result, ToolError};
use tokio::sync::{Mutex, oneshot};

/// The person at the terminal, if there is one. A pipe could answer only blindly.
pub fn on_terminal() -> Option<Box<dyn Approver>> {
    let has_person = io::stdin().is_terminal() && io::stderr().is_terminal();
    has_person.then(|| Box::new(Prompt::default()) as _)
}

#[derive(Default)]
struct Prompt {
    /// A read outlives its question when the live view answers first. The next one takes it over.
    reading: Mutex<Option<oneshot::Receiver<String>>>,
}

impl Approver for Prompt {
    fn approve<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            let mut reading = self.reading.lock().await;
            // What was typed before the question is no answer to it. On the host, the agent
            // itself may have typed it.
            discard_input()?;
            reading.take_if(|line| line.try_recv() != Err(oneshot::error::TryRecvError::Empty));
            write!(io::stderr(), "{question}\n[y/N] ")?;
            let line = reading.get_or_insert_with(read_line).await.unwrap_or_default();
            *reading = None;
            if line.is_empty() {
                let message = "the terminal gave no answer, so nothing was done";
                return Err(ToolError::of(ErrorKind::Unconfirmed, message));
            }
            Ok(is_yes(&line))
        })
    }
}

pub fn is_yes(line: &str) -> bool {
    matches!(&*line.trim().to_ascii_lowercase(), "y" | "yes")
}

/// A plain thread, since one that waits for a line must not hold up the exit.
fn read_line() -> oneshot::Receiver<String> {
    let (sender, line) = oneshot::channel();
    thread::spawn(move || {
        let mut line = String::new();
        _ = io::stdin().read_line(&mut line);
        _ = sender.send(line);
    });
    line
}

#[cfg(unix)]
fn discard_input() -> io::Result<()> {
    Ok(rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush)?)
}

#[cfg(windows)]
#[allow(unsafe_code)]
fn discard_input() -> io::Result<()> {
    use std::os::windows::io::{AsRawHandle, RawHandle};

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn FlushConsoleInputBuffer(console: RawHandle) -> i32;
    }
    // SAFETY: the call takes any handle, and fails on one that is not a console's.
    match unsafe { FlushConsoleInputBuffer(io::stdin().as_raw_handle()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
