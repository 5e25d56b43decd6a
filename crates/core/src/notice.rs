//! How a running server tells its owner, and nobody else, where to find it.
//!
//! Standard error will not do for a secret, since some MCP clients show it to the model.

use std::{
    env,
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    process,
    sync::atomic::{AtomicU64, Ordering},
    time::{SystemTime, UNIX_EPOCH},
};

use crate::private;

/// The name of the folder of notices, in [`private::STATE`].
pub const FOLDER: &str = "running";

/// A file that only the owner can read. It counts while it is locked, so a crash withdraws it too.
pub struct Notice {
    path: PathBuf,
    _lock: File,
}

impl Notice {
    /// Posts `text` under `kind` until the notice is dropped.
    pub fn post(kind: &str, text: &str) -> io::Result<Self> {
        static POSTED: AtomicU64 = AtomicU64::new(0);
        let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let name = format!("{time}-{}-{}", process::id(), POSTED.fetch_add(1, Ordering::Relaxed));
        // It gets its kind last, so that no reader finds it empty or unlocked.
        let draft = folder()?.join(name);
        let mut file = private::file(&draft)?;
        file.write_all(text.as_bytes())?;
        file.lock_shared()?;
        let path = draft.with_extension(kind);
        fs::rename(draft, &path)?;
        Ok(Self { path, _lock: file })
    }

    /// The texts of the notices of `kind`, oldest first. Those of dead servers are removed.
    pub fn read_all(kind: &str) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(folder()?)?.flatten().map(|entry| entry.path());
        let mut paths: Vec<_> =
            entries.filter(|it| it.extension() == Some(kind.as_ref())).collect();
        paths.sort();
        let read = |path: PathBuf| match File::open(&path).ok()?.try_lock() {
            Ok(()) => fs::remove_file(path).ok().and(None),
            Err(_) => fs::read_to_string(path).ok(),
        };
        Ok(paths.into_iter().filter_map(read).collect())
    }
}

impl Drop for Notice {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

/// Where the notices are. It follows from the home folder alone, which is all that a terminal and
/// a server started by an MCP client are sure to agree on.
pub fn folder() -> io::Result<PathBuf> {
    let home = env::home_dir().ok_or_else(|| io::Error::other("there is no home folder"))?;
    let folder = home.join(private::STATE).join(FOLDER);
    private::folder(&folder)?;
    Ok(folder)
}
