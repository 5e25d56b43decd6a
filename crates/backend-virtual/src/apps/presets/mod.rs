//! The settings that make applications ready for work: no first-run pages, tips or bubbles, and
//! text kept as it was typed.
//!
//! The settings are the data files beside this one. They go into each application's own settings
//! file, and only where that has no value yet, so what a user has chosen wins.

mod chromium;
mod firefox;
mod home;
mod libreoffice;

use std::{io, path::Path};

use super::catalogue::Program;

/// Before any application runs in `home`. One desktop uses it at a time, so every lock is dead.
pub fn prepare_home(home: &Path) {
    chromium::unlock(home);
    firefox::unlock(home);
    libreoffice::unlock(home);
    // Any program may start LibreOffice, so this cannot wait for a launch.
    report(libreoffice::preset(home));
}

/// Before `program` starts: gives a browser its settings and its flags.
pub fn prepare(program: &mut Program, home: &Path) {
    let flags = if let Some(folder) = chromium::folder_of(program) {
        if !program.arguments.iter().any(|it| it.starts_with("--user-data-dir")) {
            report(chromium::preset(home, folder));
        }
        chromium::flags()
    } else if is(program, "firefox") && !program.arguments.iter().any(|it| it.ends_with("-profile"))
    {
        report(firefox::preset(home));
        firefox::flags(home)
    } else {
        return;
    };
    program.arguments.splice(..0, flags);
}

/// Once nothing runs in `home`: takes back what [`prepare_home`] wrote, if it was never used.
pub fn withdraw(home: &Path) {
    _ = libreoffice::withdraw(home);
}

/// Whether `program` is called `name`, or is a link to one that is, as x-www-browser is.
fn is(program: &Program, name: &str) -> bool {
    let paths = [program.path.clone()].into_iter().chain(program.path.canonicalize());
    let mut endings =
        paths.filter_map(|path| Some(path.file_name()?.to_str()?.strip_prefix(name)?.to_owned()));
    endings.any(|ending| ["", "-browser", "-stable", "-beta", "-esr"].contains(&ending.as_str()))
}

/// An application still works without its presets, as where the user has linked its folder.
fn report(result: io::Result<()>) {
    if let Err(error) = result {
        tracing::warn!("an application starts without Deskhand's presets: {error}");
    }
}
