//! Firefox.

use std::{io, path::Path};

use super::home::Folder;

const PROFILE: &str = ".firefox";
const PRESETS: &str = include_str!("firefox.js");
/// Firefox forgets a setting that the user puts back to its default, so a missing one may be their
/// choice. This one tells whether the presets have been given.
const MARK: &str = "\"deskhand.presets\"";
/// Deskhand 0.1.0 wrote `user.js`, which starts with this. At every start it undoes the user's changes.
const OLD_HEADING: &str =
    "// Written by Deskhand, so that Firefox opens on the page that was asked for.";

pub fn flags(home: &Path) -> Vec<String> {
    vec!["--profile".into(), home.join(PROFILE).display().to_string()]
}

pub fn unlock(home: &Path) {
    if let Ok(profile) = Folder::open(home, PROFILE) {
        profile.remove("lock");
    }
}

pub fn preset(home: &Path) -> io::Result<()> {
    let profile = Folder::create(home, PROFILE)?;
    let own = profile.read("prefs.js")?.unwrap_or_default();
    if !own.contains(MARK) {
        // Without the offer to save passwords, Firefox does not fill in those that it has either.
        let has_passwords =
            profile.read("logins.json")?.is_some_and(|it| it.contains("encryptedPassword"));
        let presets = PRESETS.lines().filter(|line| !has_passwords || !line.contains("\"signon."));
        // Of two lines for one setting, the later counts.
        let lines: Vec<_> = presets.chain([own.as_str()]).collect();
        profile.write("prefs.js", &lines.join("\n"))?;
    }
    retire_old_presets(&profile)
}

/// Keeps only the lines that the user has added or changed.
fn retire_old_presets(profile: &Folder) -> io::Result<()> {
    let forced = profile.read("user.js")?.unwrap_or_default();
    let Some(rest) = forced.strip_prefix(OLD_HEADING) else { return Ok(()) };
    let is_users = |line: &&str| !line.is_empty() && PRESETS.lines().all(|preset| preset != *line);
    let kept: Vec<_> = rest.lines().filter(is_users).collect();
    if kept.is_empty() {
        profile.remove("user.js");
        return Ok(());
    }
    profile.write("user.js", &(kept.join("\n") + "\n"))
}
