//! Private folders for a desktop's sockets, whose paths must be short.

use std::{
    fs::{self, DirBuilder},
    io,
    os::unix::{ffi::OsStrExt, fs::DirBuilderExt},
    path::{Path, PathBuf},
};

use deskhand_core::secret;

use crate::process::START_TIMEOUT;

const PREFIX: &str = ".deskhand-";

/// It is removed when this is dropped.
pub struct SocketFolder(pub PathBuf);

impl SocketFolder {
    pub fn create_in(parent: &Path) -> io::Result<Self> {
        remove_abandoned(parent);
        let random = u64::from_ne_bytes(secret::bytes()?);
        let path = parent.join(format!("{PREFIX}{random:016x}"));
        DirBuilder::new().mode(0o700).create(&path)?;
        Ok(Self(path))
    }
}

impl Drop for SocketFolder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

/// A server that was killed leaves its folders empty. A new one that is empty is about to be filled.
fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().as_bytes().starts_with(PREFIX.as_bytes())
            && let Ok(changed) = entry.metadata().and_then(|about| about.modified())
            && changed.elapsed().is_ok_and(|age| age > START_TIMEOUT)
        {
            _ = fs::remove_dir(entry.path());
        }
    }
}
