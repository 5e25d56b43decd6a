//! Child processes that cannot outlive their desktop.

#![allow(unsafe_code)]

use std::{
    env,
    ffi::OsStr,
    fs::File,
    io::{self, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use deskhand_core::{Result, ToolError};
use rustix::{
    fs::{MemfdFlags, memfd_create},
    process::{Pid, Signal, getpid, getppid, kill_process, set_parent_process_death_signal},
};

/// How long a child may take to come up.
pub const START_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a child may take to tidy up.
const GRACE: Duration = Duration::from_millis(500);

/// Ends when dropped, and when the thread that started it ends, even by SIGKILL.
pub struct Process(pub Child);

/// A command that inherits none of our secrets and none of our output.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// A file for a child to read as `/dev/stdin`, so that nothing is ever left on disk.
pub fn memory_file(content: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("deskhand", MemfdFlags::CLOEXEC)?);
    file.write_all(content)?;
    Ok(file)
}

/// Asks for SIGTERM when the thread of `parent` that started it ends. It makes two
/// system calls and allocates nothing, so it may follow a fork.
pub fn tie_to(parent: Pid) -> io::Result<()> {
    set_parent_process_death_signal(Some(Signal::TERM))?;
    // The parent may have died before the line above.
    if getppid() == Some(parent) { Ok(()) } else { Err(io::ErrorKind::Other.into()) }
}

/// Waits for a child to be ready; false if it ends first, or takes too long.
pub fn comes_up(
    mut is_ready: impl FnMut() -> Result<bool>,
    mut has_ended: impl FnMut() -> bool,
) -> Result<bool> {
    let started = Instant::now();
    while !is_ready()? {
        if has_ended() || started.elapsed() > START_TIMEOUT {
            return Ok(false);
        }
        thread::sleep(Duration::from_millis(1));
    }
    Ok(true)
}

impl Process {
    /// Starts `command`, whose program comes from the Debian package `package`.
    pub fn spawn(mut command: Command, package: &str) -> Result<Self> {
        let parent = getpid();
        let tie = move || tie_to(parent);
        // SAFETY: between fork and exec, `tie` makes two system calls and allocates nothing.
        unsafe { command.pre_exec(tie) };
        // In a group of its own, it does not get the terminal's Ctrl-C before we have tidied up.
        command.process_group(0).spawn().map(Self).map_err(|error| {
            let program = command.get_program().display();
            ToolError::new(match error.kind() {
                io::ErrorKind::NotFound => format!(
                    "{program} is not installed; the user can install it with \
                     `sudo apt install {package}`"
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
        _ = kill_process(Pid::from_child(&self.0), Signal::TERM);
        let asked = Instant::now();
        while !self.has_ended() && asked.elapsed() < GRACE {
            thread::sleep(Duration::from_millis(1));
        }
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
