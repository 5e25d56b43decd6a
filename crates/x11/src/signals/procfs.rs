//! Threads, as `/proc` shows them. A file that cannot be read belongs to a thread that has ended.

use std::{
    fs::{self, File},
    io::Read,
    str::FromStr,
    time::Duration,
};

use deskhand_core::backend::Thread;

#[derive(Clone, Copy)]
struct Task {
    process: u32,
    id: u32,
}

impl Task {
    fn all_of(process: u32) -> impl Iterator<Item = Self> {
        let entries = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
        entries.filter_map(move |it| {
            Some(Self { process, id: it.file_name().to_str()?.parse().ok()? })
        })
    }

    fn path(self, file: &str) -> String {
        format!("/proc/{}/task/{}/{file}", self.process, self.id)
    }

    /// The state letter. It follows the name, which may itself hold a parenthesis.
    fn state(self) -> Option<u8> {
        let mut start = [0; 48];
        let length = File::open(self.path("stat")).ok()?.read(&mut start).ok()?;
        start[..length].rsplit(|&byte| byte == b')').next()?.get(1).copied()
    }

    fn cpu(self) -> Duration {
        Duration::from_nanos(self.numbers("schedstat").first().copied().unwrap_or(0))
    }

    fn numbers<T: FromStr>(self, file: &str) -> Vec<T> {
        let text = fs::read_to_string(self.path(file)).unwrap_or_default();
        text.split_whitespace().filter_map(|word| word.parse().ok()).collect()
    }
}

/// Two equal readings of a process that is asleep mean that it did not run in between.
#[derive(PartialEq)]
pub(crate) struct Vitals {
    pub asleep: bool,
    pub cpu: Duration,
}

impl Vitals {
    pub fn of(process: u32) -> Self {
        let mut vitals = Self { asleep: true, cpu: Duration::ZERO };
        for task in Task::all_of(process) {
            vitals.asleep &= !matches!(task.state(), Some(b'R' | b'D' | b'T' | b't'));
            vitals.cpu += task.cpu();
        }
        vitals
    }
}

/// Whether `process` is stopped by a signal or a debugger.
pub(crate) fn is_stopped(process: u32) -> bool {
    matches!(Task { process, id: process }.state(), Some(b'T' | b't'))
}

/// Whether `process` exists and has not yet exited.
pub fn is_alive(process: u32) -> bool {
    !matches!(Task { process, id: process }.state(), None | Some(b'Z'))
}

/// `ancestors`, their children, and so on.
pub fn with_descendants(ancestors: Vec<u32>) -> impl Iterator<Item = u32> {
    let tasks = descendants(ancestors).into_iter();
    tasks.filter(|task| task.id == task.process).map(|task| task.process)
}

/// Whether any thread of `processes`, or of their descendants, is running or waiting to.
pub fn are_busy(processes: &[u32]) -> bool {
    !Family::default().busy_threads(processes.to_vec()).is_empty()
}

/// The threads of some processes and of all their descendants.
#[derive(Default)]
pub struct Family {
    ancestors: Vec<u32>,
    /// The system's count of forks when `tasks` was listed.
    forks: u64,
    tasks: Vec<Task>,
    /// Whether the machine had more runnable threads than CPUs, at the last look.
    pub crowded: bool,
}

impl Family {
    /// Those that are running, or waiting for a CPU or a disk.
    pub fn busy_threads(&mut self, ancestors: Vec<u32>) -> Vec<Thread> {
        let stat = fs::read_to_string("/proc/stat").unwrap_or_default();
        let count =
            |name| stat.lines().rev().find_map(|line| line.strip_prefix(name)?.parse().ok());
        // One line is the sum of the others.
        let cpus = stat.lines().filter(|line| line.starts_with("cpu")).count().saturating_sub(1);
        self.crowded = count("procs_running ") > Some(cpus as u64);
        // A browser has over a hundred threads; skip them all when only this one runs anywhere.
        if (count("procs_running "), count("procs_blocked ")) == (Some(1), Some(0)) {
            return Vec::new();
        }
        let forks = count("processes ").unwrap_or(0);
        if forks == 0 || forks != self.forks || ancestors != self.ancestors {
            (self.tasks, self.ancestors, self.forks) =
                (descendants(ancestors.clone()), ancestors, forks);
        }
        let busy = self.tasks.iter().filter(|task| matches!(task.state(), Some(b'R' | b'D')));
        busy.map(|task| Thread { id: task.id, cpu: task.cpu() }).collect()
    }
}

fn own_lineage() -> impl Iterator<Item = u32> {
    std::iter::successors(Some(std::process::id()), |process| {
        let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
        stat.rsplit(')').next()?.split_whitespace().nth(1)?.parse().ok()
    })
}

fn descendants(mut pending: Vec<u32>) -> Vec<Task> {
    // What started this process may be a client too: a terminal, or a harness that watches. Its
    // other children are no work of this display's.
    let (mut tasks, mut seen) = (Vec::new(), own_lineage().collect::<Vec<_>>());
    while let Some(process) = pending.pop() {
        if !seen.contains(&process) {
            seen.push(process);
            for task in Task::all_of(process) {
                pending.extend(task.numbers::<u32>("children"));
                tasks.push(task);
            }
        }
    }
    tasks
}
