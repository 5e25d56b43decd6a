//! Child processes, and what procfs says about them.

use std::{
    fs,
    io::ErrorKind,
    os::unix::process::CommandExt,
    process::{Child, ChildStdin, Command, ExitStatus},
    time::Duration,
};

pub use rustix::process::Signal;
use rustix::process::{Pid, geteuid, kill_process, kill_process_group};

use crate::{Lines, poll};

/// A child in a process group of its own. Dropping it kills the group.
pub struct Process(Child);

impl Process {
    /// Starts the command.
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        match command.process_group(0).spawn() {
            Ok(child) => Self(child),
            Err(error) => panic!(
                "cannot start {:?}: {error}; `cargo xtask setup` installs what the tests need",
                command.get_program()
            ),
        }
    }

    /// A process that keeps one core busy.
    pub fn hog() -> Self {
        // The condition ends the loop if the rig is killed and cannot.
        Self::spawn(Command::new("sh").args(["-c", "while kill -0 $PPID; do :; done"]))
    }

    /// The process id.
    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// The piped standard input.
    pub fn input(&mut self) -> ChildStdin {
        self.0.stdin.take().expect("standard input is piped")
    }

    /// The piped standard output.
    pub fn output(&mut self) -> Lines {
        Lines::new(self.0.stdout.take().expect("standard output is piped"))
    }

    /// Signals the process and the children that have stayed in its group.
    pub fn signal_group(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.0), signal).expect("the group exists");
    }

    /// How the process ended, if it does within `limit`.
    pub fn exit_within(&mut self, limit: Duration) -> Option<ExitStatus> {
        poll(limit, || self.0.try_wait().expect("the child can be waited for"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail harmlessly when everything has already ended.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Signals one process.
pub fn signal(pid: u32, signal: Signal) {
    let pid = Pid::from_raw(pid.cast_signed()).expect("a process id");
    kill_process(pid, signal).expect("the process exists");
}

/// Whether the process exists and has not yet exited.
pub fn is_alive(pid: u32) -> bool {
    stat(pid).is_some_and(|fields| fields[0] != "Z")
}

/// The name of the process's program.
pub fn name(pid: u32) -> String {
    fs::read_to_string(format!("/proc/{pid}/comm")).unwrap_or_default().trim_end().to_owned()
}

/// What procfs shows of the process in `file`, such as `environ`; `None` if the process has ended
/// or hides it on purpose. Any other failure to read it is a panic.
#[track_caller]
pub fn shown(pid: u32, file: &str) -> Option<String> {
    match fs::read(format!("/proc/{pid}/{file}")) {
        Ok(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        Err(_) if !is_alive(pid) => None,
        // Deskhand and its forks close themselves to the user's other processes.
        Err(error) if error.kind() == ErrorKind::PermissionDenied && is_guarded(pid) => None,
        Err(error) => panic!("cannot read the {file} of {}: {error}", name(pid)),
    }
}

fn is_guarded(pid: u32) -> bool {
    name(pid).starts_with("deskhand") && !geteuid().is_root()
}

/// The process's children, their children and so on.
pub fn descendants(ancestor: u32) -> Vec<u32> {
    let parents: Vec<(u32, u32)> = fs::read_dir("/proc")
        .expect("procfs is mounted")
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter_map(|pid| Some((pid, stat(pid)?[1].parse().ok()?)))
        .collect();
    let mut family = vec![ancestor];
    let mut next = 0;
    while let Some(&member) = family.get(next) {
        family.extend(parents.iter().filter(|(_, parent)| *parent == member).map(|(pid, _)| pid));
        next += 1;
    }
    family.split_off(1)
}

/// The process's resident memory in bytes.
pub fn resident_bytes(pid: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).expect("the process exists");
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).expect("VmRSS");
    line.trim_end_matches("kB").trim().parse::<u64>().expect("a number") * 1024
}

/// The processor time that the process's live threads have used.
pub fn cpu_time(pid: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).expect("the process exists");
    threads
        .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("schedstat")).ok())
        .filter_map(|line| line.split(' ').next()?.parse().ok())
        .map(Duration::from_nanos)
        .reduce(|sum, time| sum + time)
        .expect("the kernel keeps scheduler statistics")
}

/// The fields of `/proc/PID/stat` after the name: state, parent and so on.
fn stat(pid: u32) -> Option<Vec<String>> {
    let line = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    Some(line.rsplit_once(") ")?.1.split(' ').map(str::to_owned).collect())
}
