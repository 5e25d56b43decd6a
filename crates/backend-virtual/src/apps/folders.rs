//! The folders of a desktop's applications. Of what they save, nothing is ever deleted.

use std::{
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use deskhand_core::{Result, ToolError, private};

use super::presets;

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
    own: PathBuf,
    _lock: File,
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
        Self::create_in(&all, home).map_err(|error| {
            ToolError::new(format!("no folder can be made in {}: {error}", all.display()))
        })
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
            own,
            _lock: lock,
        };
        for folder in [&folders.runtime, &folders.temporary, &folders.home] {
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
