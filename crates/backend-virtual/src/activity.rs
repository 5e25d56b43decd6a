//! Whether applications are at work, as procfs shows it.

use std::{
    collections::VecDeque,
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use deskhand_x11::procfs::{self, Family};

/// Applications compute if a thread ran in a third of this many samples. Timers wake them less.
const RECENT: usize = 9;
/// A file is being written while it is open for that, and has changed within this time.
const WRITING_GAP: Duration = Duration::from_secs(2);
/// A browser has a thousand open files, so they are looked at less often than threads are.
const FILES_INTERVAL: Duration = Duration::from_millis(80);

#[derive(Clone, Copy, PartialEq)]
pub enum Doing {
    Nothing,
    Computing,
    /// Writing a file that is no setting or cache.
    Writing,
}

/// Some processes and all their descendants.
pub struct Activity {
    processes: Vec<u32>,
    home: Option<PathBuf>,
    family: Family,
    /// Whether a thread ran, in each recent sample.
    ran: VecDeque<bool>,
    is_writing: bool,
    next_look_at_files: Instant,
}

impl Activity {
    pub fn new(processes: Vec<u32>, home: Option<PathBuf>) -> Self {
        Self {
            processes,
            home,
            family: Family::default(),
            ran: VecDeque::new(),
            is_writing: false,
            next_look_at_files: Instant::now(),
        }
    }

    pub fn watch(&mut self, processes: impl Iterator<Item = u32>) {
        self.processes.extend(processes);
        self.processes.sort_unstable();
        self.processes.dedup();
    }

    pub fn has_ended(&mut self) -> bool {
        self.processes.retain(|&process| procfs::is_alive(process));
        self.processes.is_empty()
    }

    pub fn sample(&mut self) -> Doing {
        self.ran.truncate(RECENT - 1);
        self.ran.push_front(!self.family.busy_threads(self.processes.clone()).is_empty());
        if Instant::now() >= self.next_look_at_files {
            let mut all = procfs::with_descendants(self.processes.clone());
            self.is_writing = all.any(|process| self.writes_a_file(process));
            self.next_look_at_files = Instant::now() + FILES_INTERVAL;
        }
        if self.is_writing {
            return Doing::Writing;
        }
        let runs = self.ran.iter().filter(|&&ran| ran).count();
        if runs * 3 >= RECENT { Doing::Computing } else { Doing::Nothing }
    }

    fn writes_a_file(&self, process: u32) -> bool {
        let Ok(descriptors) = fs::read_dir(format!("/proc/{process}/fd")) else { return false };
        descriptors.flatten().any(|entry| self.is_being_written(&entry.path()))
    }

    fn is_being_written(&self, descriptor: &Path) -> bool {
        if !descriptor.read_link().is_ok_and(|path| self.may_be_document(&path)) {
            return false;
        }
        // The link's own permissions tell how the file was opened.
        let (Ok(link), Ok(file)) = (descriptor.symlink_metadata(), descriptor.metadata()) else {
            return false;
        };
        let age = file.modified().ok().and_then(|changed| changed.elapsed().ok());
        link.permissions().mode() & 0o200 != 0
            && file.is_file()
            && file.nlink() > 0
            && age.is_some_and(|age| age < WRITING_GAP)
    }

    /// A browser writes to its profile and its cache all the time.
    fn may_be_document(&self, path: &Path) -> bool {
        let is_system = ["/dev", "/proc", "/run/user"].iter().any(|it| path.starts_with(it));
        let in_home = self.home.as_ref().and_then(|home| path.parent()?.strip_prefix(home).ok());
        let is_setting =
            in_home.is_some_and(|it| it.as_os_str().as_encoded_bytes().starts_with(b"."));
        path.is_absolute() && !is_system && !is_setting
    }
}
