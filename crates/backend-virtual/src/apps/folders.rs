//! The folders of a desktop's applications. Of what they save, nothing is ever deleted.

use std::{
    env,
    fs::{self, File, TryLockError},
    io,
    os::fd::{AsRawFd, RawFd},
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use deskhand_core::{Result, ToolError, private};

use super::presets;
use crate::process;

/// How long the desktop before may take to close, when a client starts its server again.
const HOME_TIMEOUT: Duration = Duration::from_secs(3);
/// The name of the folder of all desktops, in [`state`].
pub const DESKTOPS: &str = "desktops";
/// Deeper trees of empty folders are left as they are.
const DEPTH: usize = 16;

/// They lie side by side, so that no application can replace one with a link.
pub struct Folders {
    pub home: PathBuf,
    /// What confined applications see as `/tmp`. They save files there too.
    pub temporary: PathBuf,
    /// For sockets and caches. It alone goes with the desktop.
    pub runtime: PathBuf,
    /// For the files that confined applications see in the place of some in `/etc`.
    pub configuration: PathBuf,
    own: PathBuf,
    /// On the desktop's own folder, and on a home that the user has named.
    locks: Vec<File>,
}

/// Where Deskhand keeps things between runs.
pub fn state() -> Option<PathBuf> {
    Some(env::home_dir()?.canonicalize().ok()?.join(private::STATE))
}

impl Folders {
    pub fn create(home: Option<&Path>) -> Result<Self> {
        let state =
            state().ok_or_else(|| ToolError::new("the user has no home folder; set HOME"))?;
        let all = state.join(DESKTOPS);
        // It comes first: nothing may touch a home that is in use.
        let home_lock = home.map(lock_home).transpose()?;
        let mut folders = Self::create_in(&all, home).map_err(|error| {
            ToolError::new(format!("no folder can be made in {}: {error}", all.display()))
        })?;
        folders.locks.extend(home_lock);
        Ok(folders)
    }

    /// Whoever has these descriptors keeps the folders from other desktops.
    pub fn locks(&self) -> Vec<RawFd> {
        self.locks.iter().map(File::as_raw_fd).collect()
    }

    fn create_in(all: &Path, home: Option<&Path>) -> io::Result<Self> {
        private::folder(all)?;
        tidy_abandoned(all)?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let own = all.canonicalize()?.join(format!("{}-{:x}", now.as_secs(), now.subsec_nanos()));
        fs::create_dir(&own)?;
        let lock = File::open(&own)?;
        lock.lock()?;
        let folders = Self {
            home: home.map_or_else(|| own.join("home"), Path::to_owned),
            temporary: own.join("tmp"),
            runtime: own.join("run"),
            configuration: own.join("etc"),
            own,
            locks: vec![lock],
        };
        for folder in [&folders.runtime, &folders.configuration, &folders.temporary, &folders.home]
        {
            private::folder(folder)?;
        }
        presets::prepare_home(&folders.home);
        Ok(folders)
    }
}

impl Drop for Folders {
    fn drop(&mut self) {
        presets::withdraw(&self.home);
        tidy(&self.own);
    }
}

/// Two browsers on one profile lose each other's data, and cannot see each other to prevent it.
fn lock_home(home: &Path) -> Result<File> {
    let lock = File::open(home)?;
    // A file system that has no locks cannot tell, and is no reason to refuse.
    let is_free = || Ok(!matches!(lock.try_lock(), Err(TryLockError::WouldBlock)));
    if !process::comes_up_within(HOME_TIMEOUT, is_free, || false)? {
        return Err(ToolError::new(format!(
            "nothing was started, because another desktop is using the home {}, or is still \
             closing. Try again when it has closed; the user can give each desktop a --home of its own",
            home.display()
        )));
    }
    Ok(lock)
}

/// Tidies up for servers that were killed.
fn tidy_abandoned(all: &Path) -> io::Result<()> {
    for own in fs::read_dir(all)?.flatten().map(|entry| entry.path()) {
        if own.join("run").exists() && File::open(&own).is_ok_and(|it| it.try_lock().is_ok()) {
            presets::withdraw(&own.join("home"));
            tidy(&own);
        }
    }
    Ok(())
}

fn tidy(own: &Path) {
    _ = fs::remove_dir_all(own.join("run"));
    _ = fs::remove_dir_all(own.join("etc"));
    remove_empty(own, DEPTH);
}

/// Removes a tree if it holds nothing but folders. The system refuses to remove any other.
fn remove_empty(folder: &Path, depth: usize) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_hollow(&entry, depth) {
            remove_empty(&entry.path(), depth - 1);
        }
    }
    _ = fs::remove_dir(folder);
}

fn is_hollow(entry: &fs::DirEntry, depth: usize) -> bool {
    let hollow = |inner: io::Result<_>| inner.is_ok_and(|inner| is_hollow(&inner, depth - 1));
    depth > 0
        && entry.file_type().is_ok_and(|kind| kind.is_dir())
        && fs::read_dir(entry.path()).is_ok_and(|mut entries| entries.all(hollow))
}
