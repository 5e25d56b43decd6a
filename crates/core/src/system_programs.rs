//! The programs that Deskhand itself runs, with the user's full rights.
//!
//! They never come from the user's `PATH`. It often leads into a project's folder, and a project
//! that is shared with confined applications, now or on an earlier day, holds whatever they wrote.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

/// Where the system keeps its programs, NixOS included. None of these can be shared for writing.
pub const FOLDERS: [&str; 6] =
    ["/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/snap/bin", "/run/current-system/sw/bin"];

/// The system's program called `name`.
pub fn find(name: &str) -> Option<PathBuf> {
    FOLDERS.iter().map(|folder| Path::new(folder).join(name)).find(|path| path.is_file())
}

/// The `PATH` for such a program. A command that is given it is also looked for there.
pub fn search_path() -> OsString {
    FOLDERS.join(":").into()
}
