//! Child processes that cannot outlive their desktop.

use std::{
    ffi::OsStr,
    fs::File,
    io::{self, Write},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use deskhand_core::{Result, ToolError, system_programs};
use rustix::{
    fs::{MemfdFlags, memfd_create},
    process::{Pid, Signal, kill_process_group},
};

use crate::lifeline::Lifeline;

/// How long a child may take to come up.
pub const START_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a child may take to tidy up.
const GRACE: Duration = Duration::from_millis(500);

/// Ends when dropped, and when its lifeline ends.
pub struct Process(pub Child);

/// A command that inherits none of our secrets, settings or output. A bare name is looked for in the
/// system's folders alone.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", system_programs::search_path()).current_dir("/");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// A file for a child to read as `/dev/stdin`, so that nothing is ever left on disk.
pub fn memory_file(content: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("deskhand", MemfdFlags::CLOEXEC)?);
    file.write_all(content)?;
    Ok(file)
}

/// Waits for a child to be ready; false if it ends first, or takes too long.
pub fn comes_up(
    is_ready: impl FnMut() -> Result<bool>,
    has_ended: impl FnMut() -> bool,
) -> Result<bool> {
    comes_up_within(START_TIMEOUT, is_ready, has_ended)
}

pub fn comes_up_within(
    timeout: Duration,
    mut is_ready: impl FnMut() -> Result<bool>,
    mut has_ended: impl FnMut() -> bool,
) -> Result<bool> {
    let started = Instant::now();
    while !is_ready()? {
        if has_ended() || started.elapsed() > timeout {
            return Ok(false);
        }
        thread::sleep(Duration::from_millis(1));
    }
    Ok(true)
}

impl Process {
    pub fn spawn(mut command: Command, lifeline: &Lifeline) -> Result<Self> {
        lifeline.tie(&mut command)?;
        command.spawn().map(Self).map_err(|error| {
            let program = command.get_program().display();
            ToolError::new(match error.kind() {
                io::ErrorKind::NotFound => format!(
                    "{program} is not installed in the system's folders; the user can install it \
                     with `deskhand setup`"
                ),
                kind => format!("{program} could not be started: {kind}"),
            })
        })
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.0.try_wait(), Ok(None))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.has_ended() {
            return;
        }
        _ = kill_process_group(Pid::from_child(&self.0), Signal::TERM);
        let asked = Instant::now();
        while !self.has_ended() && asked.elapsed() < GRACE {
            thread::sleep(Duration::from_millis(1));
        }
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
