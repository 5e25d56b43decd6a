//! Whether applications are at work, as procfs shows it.

use std::{
    collections::{HashMap, VecDeque},
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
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
    /// The files that are open for writing, by device and inode.
    files: HashMap<(u64, u64), File>,
    is_writing: bool,
    next_look_at_files: Instant,
}

struct File {
    size_and_time: (u64, SystemTime),
    /// By our own clock: that of a file server may be off.
    written_until: Instant,
}

impl Activity {
    pub fn new(processes: Vec<u32>, home: Option<PathBuf>) -> Self {
        Self {
            processes,
            home,
            family: Family::default(),
            ran: VecDeque::new(),
            files: HashMap::new(),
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
            let all = procfs::with_descendants(self.processes.clone());
            let folders = all.flat_map(|process| fs::read_dir(format!("/proc/{process}/fd")));
            let mut descriptors = folders.flatten().flatten();
            self.is_writing = descriptors.any(|entry| self.is_being_written(&entry.path()));
            self.next_look_at_files = Instant::now() + FILES_INTERVAL;
        }
        if self.is_writing {
            return Doing::Writing;
        }
        let runs = self.ran.iter().filter(|&&ran| ran).count();
        if runs * 3 >= RECENT { Doing::Computing } else { Doing::Nothing }
    }

    fn is_being_written(&mut self, descriptor: &Path) -> bool {
        if !descriptor.read_link().is_ok_and(|path| self.may_be_document(&path)) {
            return false;
        }
        // The link's own permissions tell how the file was opened.
        let (Ok(link), Ok(file)) = (descriptor.symlink_metadata(), descriptor.metadata()) else {
            return false;
        };
        if link.permissions().mode() & 0o200 == 0 || !file.is_file() || file.nlink() == 0 {
            return false;
        }
        let changed = file.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        let (now, size_and_time) = (Instant::now(), (file.len(), changed));
        let known = self.files.entry((file.dev(), file.ino())).or_insert_with(|| {
            let age = changed.elapsed().unwrap_or_default();
            File { size_and_time, written_until: now + WRITING_GAP.saturating_sub(age) }
        });
        if known.size_and_time != size_and_time {
            *known = File { size_and_time, written_until: now + WRITING_GAP };
        }
        now < known.written_until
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
