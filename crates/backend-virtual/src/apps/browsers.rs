//! What browsers need to start usable: no first-run pages, and their pages readable.

use std::{fs::File, io::Write, path::Path};

use deskhand_core::Result;
use rustix::fs::{Mode, OFlags, mkdirat, openat};

use super::catalogue::Program;

const CHROMIUM_NAMES: &[&str] = &["chromium", "chrome", "google-chrome", "brave", "microsoft-edge"];
const CHROMIUM: &[&str] = &[
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    "--password-store=basic",
    "--force-renderer-accessibility",
    "--start-maximized",
    // Xvfb has no GPU, and looking for one takes time.
    "--disable-gpu",
    // A profile that is made for one task has no use for updates and prefetched lists.
    "--disable-background-networking",
    "--disable-component-update",
];
/// Chromium's own sandbox refuses root. The second flag keeps a warning bar off the page.
const CHROMIUM_AS_ROOT: &[&str] = &["--no-sandbox", "--test-type"];

const FIREFOX_PROFILE: &str = ".firefox";

pub fn prepare(program: &mut Program, home: &Path) -> Result<()> {
    // A name such as x-www-browser is a link to the real one.
    let paths = [program.path.clone(), program.path.canonicalize()?];
    let is = |name: &str| {
        paths
            .iter()
            .filter_map(|path| path.file_name()?.to_str()?.strip_prefix(name))
            .any(|rest| ["", "-browser", "-stable", "-beta", "-esr"].contains(&rest))
    };
    let mut flags: Vec<String> = Vec::new();
    if CHROMIUM_NAMES.iter().any(|name| is(name)) {
        let as_root = if rustix::process::geteuid().is_root() { CHROMIUM_AS_ROOT } else { &[] };
        flags.extend(CHROMIUM.iter().chain(as_root).map(|&flag| flag.into()));
    } else if is("firefox") && !program.arguments.iter().any(|it| it.ends_with("-profile")) {
        make_firefox_profile(home)?;
        flags.extend(["--profile".into(), home.join(FIREFOX_PROFILE).display().to_string()]);
    }
    program.arguments.splice(..0, flags);
    Ok(())
}

/// Applications can write in the home, so no link in it is followed.
fn make_firefox_profile(home: &Path) -> std::io::Result<()> {
    let home = File::open(home)?;
    _ = mkdirat(&home, FIREFOX_PROFILE, Mode::RWXU);
    let folder = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let profile = openat(&home, FIREFOX_PROFILE, folder, Mode::empty())?;
    let new = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    match openat(profile, "user.js", new, Mode::RUSR | Mode::WUSR) {
        Err(rustix::io::Errno::EXIST) => Ok(()),
        file => File::from(file?).write_all(include_bytes!("firefox.js")),
    }
}
