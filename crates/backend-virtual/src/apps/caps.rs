//! Caps on the memory and the processes of a desktop's applications, as far as a user can set them.

use std::{fs, io, time::Duration};

use deskhand_core::secret;
use rustix::process::{Resource, geteuid, getrlimit, setrlimit};

use super::sandbox;
use crate::process;

/// Processes and threads. A browser with many tabs has about a thousand.
const TASKS: u64 = 4096;
const MOVE_TIMEOUT: Duration = Duration::from_secs(2);
const MANAGER: [&str; 3] =
    ["org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"];

/// A scope of systemd's, which is the one way for a user to cap memory.
pub struct Caps {
    unit: String,
}

impl Caps {
    pub fn new() -> io::Result<Self> {
        Ok(Self { unit: format!("deskhand-{}.scope", secret::unguessable()?) })
    }

    /// Moves the children of `parent` into the scope. Without systemd, they stay where they are.
    pub fn add_children_of(&self, parent: u32) {
        let has_systemd = fs::exists("/run/systemd/system").unwrap_or(false);
        let children = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children"));
        for child in children.unwrap_or_default().split_whitespace() {
            // When memory runs out, the kernel ends it before any program of the user's own.
            _ = fs::write(format!("/proc/{child}/oom_score_adj"), "1000");
            // A scope ends with its last process.
            if has_systemd && !call(&["AttachProcessesToUnit", "ssau", &self.unit, "", "1", child])
            {
                self.start_with(child);
            }
        }
    }

    fn start_with(&self, child: &str) {
        let machine = rustix::system::sysinfo();
        let memory = u128::from(machine.totalram) * u128::from(machine.mem_unit) / 4 * 3;
        let (memory, tasks) = (memory.to_string(), TASKS.to_string());
        let properties: [&[&str]; 6] = [
            &["PIDs", "au", "1", child],
            &["MemoryMax", "t", &memory],
            // Swapping would stall the machine long before the application was ended.
            &["MemorySwapMax", "t", "0"],
            &["TasksMax", "t", &tasks],
            // Only such a scope takes further processes, and lives on when one is killed for memory.
            &["Delegate", "b", "true"],
            &["CollectMode", "s", "inactive-or-failed"],
        ];
        let count = properties.len().to_string();
        let start = ["StartTransientUnit", "ssa(sv)a(sa(sv))", &self.unit, "fail", &count];
        if call(&[&start, &properties.concat()[..], &["0"]].concat()) {
            // systemd answers before it has moved the process.
            let groups = || fs::read_to_string(format!("/proc/{child}/cgroup"));
            let has_moved = || Ok(groups().is_ok_and(|groups| groups.contains(&self.unit)));
            _ = process::comes_up_within(MOVE_TIMEOUT, has_moved, || groups().is_err());
        }
    }
}

fn call(method_and_arguments: &[&str]) -> bool {
    let mut command = process::command("busctl");
    command.arg(if geteuid().is_root() { "--system" } else { "--user" });
    command.args(["--timeout=5", "call"]).args(MANAGER).args(method_and_arguments);
    command.env("XDG_RUNTIME_DIR", sandbox::runtime_folder());
    command.status().is_ok_and(|status| status.success())
}

/// What a process can set for itself, on any system.
#[derive(Clone, Copy)]
pub struct ProcessCaps {
    tasks: u64,
}

impl ProcessCaps {
    pub fn new() -> Self {
        // Before Linux 5.14 the limit counts all of the user's tasks, and not only the desktop's.
        Self { tasks: TASKS + u64::from(rustix::system::sysinfo().procs) }
    }

    /// It only makes system calls, so it may follow a fork.
    pub fn apply(self) -> io::Result<()> {
        let mut limit = getrlimit(Resource::Nproc);
        limit.current = Some(limit.current.unwrap_or(u64::MAX).min(self.tasks));
        limit.maximum = limit.current;
        Ok(setrlimit(Resource::Nproc, limit)?)
    }
}
