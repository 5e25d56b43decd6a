//! Where the programs that `setup` and `view` run are looked for.

#![allow(unsafe_code)]

use std::env;

use deskhand_core::exposure::Exposure;

/// Each lists folders of programs, libraries, desktop entries or settings.
const VARIABLES: [&str; 7] = [
    "PATH",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "XDG_CONFIG_DIRS",
    "XDG_CONFIG_HOME",
    "XDG_DATA_DIRS",
    "XDG_DATA_HOME",
];

/// Takes out the folders in which confined applications have been able to write, and the relative
/// ones, which may mean such a folder.
///
/// # Safety
///
/// No other thread may be running.
pub unsafe fn drop_exposed_folders() {
    let exposure = Exposure::read();
    for name in VARIABLES {
        let Some(value) = env::var_os(name) else { continue };
        let safe = env::split_paths(&value).filter(|it| it.is_absolute() && !exposure.covers(it));
        let safe = env::join_paths(safe).unwrap_or_default();
        // SAFETY: the caller promises that no other thread reads the environment.
        unsafe { if safe.is_empty() { env::remove_var(name) } else { env::set_var(name, safe) } }
    }
}
