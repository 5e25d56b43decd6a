//! Caps on the memory and the processes of a desktop's applications, as far as a user can set them.

use std::{fs, io, time::Duration};

use deskhand_core::{Result, ToolError, secret};
use rustix::process::{Resource, geteuid, getrlimit, setrlimit};

use super::sandbox;
use crate::process;

/// Processes and threads of one desktop. A browser with many tabs has about a thousand.
const TASKS: u64 = 4096;
/// All of a user's desktops share its limits. They are not set on a desktop's own scope, whose files
/// an application could reach from a nested namespace.
const SLICE: &str = "deskhand.slice";
const MOVE_TIMEOUT: Duration = Duration::from_secs(2);
const MANAGER: [&str; 3] =
    ["org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"];

/// A scope of systemd's, which is the one way for a user to cap memory.
pub struct Caps {
    /// `None` where systemd is missing, or has failed to start it.
    scope: Option<String>,
}

impl Caps {
    pub fn new() -> io::Result<Self> {
        let name = format!("deskhand-{}.scope", secret::unguessable()?);
        Ok(Self { scope: limit_slice().is_ok().then_some(name) })
    }

    /// Puts `process`, and what it starts from now on, under the caps.
    pub fn add(&mut self, process: u32) {
        // When memory runs out, the kernel ends it before any program of the user's own.
        _ = fs::write(format!("/proc/{process}/oom_score_adj"), "1000");
        let (Some(scope), process) = (&self.scope, process.to_string()) else { return };
        // A scope ends with its last process.
        if !call(&["AttachProcessesToUnit", "ssau", scope, "", "1", &process])
            && !start_scope(scope, &process)
        {
            tracing::warn!("systemd did not take an application, so its memory has no cap");
            // Each further attempt would hold up a launch.
            self.scope = None;
        }
    }
}

/// Sets the limits that all desktops share, and says what they are.
pub fn limit_slice() -> Result<String> {
    let uncapped = |why| Err(ToolError::new(format!("applications have no cap on memory: {why}")));
    if !fs::exists("/run/systemd/system")? {
        return uncapped("this machine does not run systemd");
    }
    if !geteuid().is_root() && !fs::exists("/sys/fs/cgroup/cgroup.controllers")? {
        return uncapped("a user can set one only with version 2 of control groups");
    }
    let [three_quarters, half] = [u32::MAX / 4 * 3, u32::MAX / 2].map(|scale| scale.to_string());
    let request: [&[&str]; 4] = [
        &["SetUnitProperties", "sba(sv)", SLICE, "true", "3"],
        &["MemoryMaxScale", "u", &three_quarters],
        // Swapping would stall the machine long before the application was ended.
        &["MemorySwapMax", "t", "0"],
        &["TasksMaxScale", "u", &half],
    ];
    if !call(&request.concat()) {
        return uncapped("the user's systemd does not answer");
    }
    Ok("applications can use three quarters of it".into())
}

fn start_scope(scope: &str, process: &str) -> bool {
    let tasks = TASKS.to_string();
    let request: [&[&str]; 7] = [
        &["StartTransientUnit", "ssa(sv)a(sa(sv))", scope, "fail", "5"],
        &["PIDs", "au", "1", process],
        &["Slice", "s", SLICE],
        &["TasksMax", "t", &tasks],
        // Only such a scope takes further processes, and lives on when one is killed for memory.
        &["Delegate", "b", "true"],
        &["CollectMode", "s", "inactive-or-failed"],
        &["0"],
    ];
    if !call(&request.concat()) {
        return false;
    }
    // systemd answers before it has moved the process.
    let groups = || fs::read_to_string(format!("/proc/{process}/cgroup"));
    let has_moved = || Ok(groups().is_ok_and(|groups| groups.contains(scope)));
    process::comes_up_within(MOVE_TIMEOUT, has_moved, || groups().is_err()).unwrap_or(false)
}

fn call(method_and_arguments: &[&str]) -> bool {
    let mut command = process::command("busctl");
    command.arg(if geteuid().is_root() { "--system" } else { "--user" });
    command.args(["--timeout=5", "call"]).args(MANAGER).args(method_and_arguments);
    command.env("XDG_RUNTIME_DIR", sandbox::runtime_folder());
    command.status().is_ok_and(|status| status.success())
}

/// The cap that a process can set for itself, on any system. It does not bind root.
#[derive(Clone, Copy)]
pub struct TaskLimit(u64);

impl TaskLimit {
    pub fn new() -> Self {
        // Before Linux 5.14 the limit counts all of the user's tasks, and not only the desktop's.
        Self(TASKS + u64::from(rustix::system::sysinfo().procs))
    }

    /// It only makes system calls, so it may follow a fork.
    pub fn apply(self) -> io::Result<()> {
        let mut limit = getrlimit(Resource::Nproc);
        limit.current = Some(limit.current.unwrap_or(u64::MAX).min(self.0));
        limit.maximum = limit.current;
        Ok(setrlimit(Resource::Nproc, limit)?)
    }
}
