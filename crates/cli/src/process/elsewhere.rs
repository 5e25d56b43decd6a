//! Other systems have one desktop at most, and launch no applications on it.

use std::io;

pub fn guard_memory() -> io::Result<()> {
    Ok(())
}

pub fn allow_open_files(_: u64) -> io::Result<()> {
    Ok(())
}
