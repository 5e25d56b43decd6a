//! What procfs shows of this process, and its limits.

use std::io;

use rustix::process::{DumpableBehavior, Resource, getrlimit, set_dumpable_behavior, setrlimit};

/// Closes this process's memory and environment to the user's other processes, and to core dumps.
pub fn guard_memory() -> io::Result<()> {
    Ok(set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

/// Raises the limit no higher than `needed`: children inherit it, and some walk every possible
/// descriptor.
pub fn allow_open_files(needed: u64) -> io::Result<()> {
    let mut files = getrlimit(Resource::Nofile);
    let allowed = files.maximum.map_or(needed, |maximum| maximum.min(needed));
    if allowed < needed {
        tracing::warn!("a full server needs {needed} open files, and `ulimit -Hn` is {allowed}");
    }
    files.current = files.current.map(|current| current.max(allowed));
    Ok(setrlimit(Resource::Nofile, files)?)
}
