//! Chromium and its relatives.

use std::{io, path::Path};

use serde_json::{Map, Value};

use super::{Program, home::Folder, is};

/// A program's name, and the folder of its profiles. The first name that fits counts.
const BROWSERS: &[(&str, &str)] = &[
    ("chromium", ".config/chromium"),
    ("google-chrome-beta", ".config/google-chrome-beta"),
    ("google-chrome", ".config/google-chrome"),
    ("chrome", ".config/google-chrome"),
    ("brave", ".config/BraveSoftware/Brave-Browser"),
    ("microsoft-edge-beta", ".config/microsoft-edge-beta"),
    ("microsoft-edge", ".config/microsoft-edge"),
];
const LOCKS: [&str; 3] = ["SingletonLock", "SingletonSocket", "SingletonCookie"];
/// Chromium's own sandbox refuses root. The second flag keeps a warning bar off the page.
const AS_ROOT: &[&str] = &["--no-sandbox", "--test-type"];

pub fn folder_of(program: &Program) -> Option<&'static str> {
    // Ubuntu's snap calls its program chrome.
    if program.path.ends_with("chromium-browser/chrome") {
        return Some(".config/chromium");
    }
    BROWSERS.iter().find(|(name, _)| is(program, name)).map(|(_, folder)| *folder)
}

pub fn flags() -> Vec<String> {
    let as_root = if rustix::process::geteuid().is_root() { AS_ROOT } else { &[] };
    let flags = include_str!("chromium.flags").lines().filter(|line| !line.starts_with('#'));
    flags.chain(as_root.iter().copied()).map(String::from).collect()
}

pub fn unlock(home: &Path) {
    for folder in BROWSERS.iter().flat_map(|(_, folder)| Folder::open(home, folder)) {
        LOCKS.iter().for_each(|lock| folder.remove(lock));
    }
}

pub fn preset(home: &Path, folder: &str) -> io::Result<()> {
    let profile = Folder::create(home, &format!("{folder}/Default"))?;
    let own = profile.read("Preferences")?;
    // In a profile that has been used, these would sign the user out and hide their addresses.
    let start = own.as_deref().unwrap_or(include_str!("chromium-new-profile.json"));
    let before: Map<String, Value> = serde_json::from_str(start)?;
    let mut settings = before.clone();
    fill_in(&mut settings, serde_json::from_str(include_str!("chromium.json"))?);
    if settings == before {
        return Ok(());
    }
    profile.write("Preferences", &serde_json::to_string(&settings)?)
}

/// Adds those of `presets` that `settings` has no value for.
fn fill_in(settings: &mut Map<String, Value>, presets: Map<String, Value>) {
    for (name, preset) in presets {
        match (settings.get_mut(&name), preset) {
            (None, preset) => _ = settings.insert(name, preset),
            (Some(Value::Object(group)), Value::Object(presets)) => fill_in(group, presets),
            _ => {}
        }
    }
}
