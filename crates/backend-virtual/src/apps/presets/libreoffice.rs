//! LibreOffice.

use std::{io, path::Path};

use super::home::{self, Folder};

/// Every version since 4.0 uses the same folder.
const INSTALLATION: &str = ".config/libreoffice/4";
const PROFILE: &str = ".config/libreoffice/4/user";
const SETTINGS: &str = "registrymodifications.xcu";
const PRESETS: &str = include_str!("libreoffice.xcu");
const ITEM: &str = "<item ";

pub fn unlock(home: &Path) {
    if let Ok(installation) = Folder::open(home, INSTALLATION) {
        installation.remove(".lock");
    }
}

pub fn preset(home: &Path) -> io::Result<()> {
    let profile = Folder::create(home, PROFILE)?;
    let Some(mut own) = profile.read(SETTINGS)? else { return profile.write(SETTINGS, PRESETS) };
    let is_missing = |line: &&str| {
        let setting = line.split_once(" oor:op=").map(|(setting, _)| setting);
        setting.is_some_and(|setting| !own.contains(setting))
    };
    let missing: String = PRESETS.split_inclusive('\n').filter(is_missing).collect();
    if missing.is_empty() {
        return Ok(());
    }
    // The later of two items counts, so the user's wins even if it is written in another way.
    let start = own.find(ITEM).or(own.find("</oor:items>"));
    own.insert_str(
        start.ok_or_else(|| io::Error::other(format!("{SETTINGS} is damaged")))?,
        &missing,
    );
    profile.write(SETTINGS, &own)
}

/// LibreOffice rewrites the file whenever it runs.
pub fn withdraw(home: &Path) -> io::Result<()> {
    let profile = Folder::open(home, PROFILE)?;
    if profile.read(SETTINGS)?.as_deref() != Some(PRESETS) {
        return Ok(());
    }
    profile.remove(SETTINGS);
    home::remove_empty(home, PROFILE)
}
