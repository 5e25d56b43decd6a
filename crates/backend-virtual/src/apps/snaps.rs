//! Browsers that are snaps, as Ubuntu's are.
//!
//! snapd starts a snap through a privileged helper and the user's real session bus, and an
//! application here has neither. But a snap's files are mounted for anyone to read, so its browser
//! runs in our sandbox instead, on the libraries of the snaps that it was built for.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use yaml_rust2::{Yaml, YamlLoader};

use super::catalogue::Program;

const SNAPS: &str = "/snap";
/// Holds a link to snapd's launcher for each snap.
const COMMANDS: &str = "/snap/bin";
/// Each snap's own start-up script asks snapd questions, so this is the program behind it.
const BROWSERS: &[(&str, &str)] =
    &[("chromium", "usr/lib/chromium-browser/chrome"), ("firefox", "usr/lib/firefox/firefox")];
/// The base's take the place of the system's, whose C library may be too old for the snap.
const FROM_BASE: &[&str] = &["usr/bin", "usr/lib"];
/// In bytes. Ubuntu's are about 2,000.
const LARGEST_STUB: u64 = 16_384;

/// The snaps that a browser runs on.
pub struct Runtime {
    /// A small system, such as `core24`.
    base: PathBuf,
    /// The browser's own snap, then those that provide GTK, X11 and icons.
    libraries: Vec<PathBuf>,
}

/// Replaces a program that only hands over to a snap. The error names a snap that is missing.
pub fn look_behind(program: Program) -> Result<Program, String> {
    let Some(command) = linked_command(&program.path).or_else(|| stub_command(&program.path))
    else {
        return Ok(program);
    };
    let Some((name, file)) = BROWSERS.iter().find(|(name, _)| *name == command) else {
        let path = Path::new(COMMANDS).join(&command);
        return if path.exists() { Ok(Program { path, ..program }) } else { Err(command) };
    };
    let snap = current(name)?;
    Ok(Program { path: snap.join(file), snap: Some(Runtime::of(snap)?), ..program })
}

/// The name in [`COMMANDS`] that `path` is, or leads to.
fn linked_command(path: &Path) -> Option<String> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let mut links = std::iter::successors(Some(path.to_owned()), follow).take(40);
    let command = links.find(|link| link.parent() == Some(Path::new(COMMANDS)))?;
    // The name goes into a command that the user is told to run.
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-._".contains(it);
    command.file_name()?.to_str().filter(|name| name.chars().all(is_plain)).map(Into::into)
}

/// The name in [`COMMANDS`] with which a script ends, as Ubuntu's `/usr/bin/firefox` does.
fn stub_command(path: &Path) -> Option<String> {
    if path.metadata().ok()?.len() > LARGEST_STUB {
        return None;
    }
    let script = fs::read_to_string(path).ok()?;
    match shlex::split(script.trim_end().lines().next_back()?)?.as_slice() {
        [exec, command, all] if exec == "exec" && all == "$@" => linked_command(command.as_ref()),
        _ => None,
    }
}

/// The folder of a snap's revision, which stays as it is when the snap is refreshed.
fn current(name: &str) -> Result<PathBuf, String> {
    let folder = Path::new(SNAPS).join(name).join("current").canonicalize().ok();
    folder.filter(|it| it.join("meta/snap.yaml").exists()).ok_or_else(|| name.into())
}

impl Runtime {
    fn of(snap: PathBuf) -> Result<Self, String> {
        let text = fs::read_to_string(snap.join("meta/snap.yaml")).unwrap_or_default();
        let documents = YamlLoader::load_from_str(&text).unwrap_or_default();
        let about = documents.first().unwrap_or(&Yaml::Null);
        let base = current(about["base"].as_str().unwrap_or("core"))?;
        let plugs = about["plugs"].as_hash().into_iter().flat_map(|plugs| plugs.values());
        let mut libraries = vec![snap];
        for provider in plugs.filter_map(|plug| plug["default-provider"].as_str()) {
            // It may be `SNAP:SLOT`. Some are optional, such as the one for printing.
            if let Ok(folder) = current(provider.split(':').next().unwrap_or(provider))
                && !libraries.contains(&folder)
            {
                libraries.push(folder);
            }
        }
        Ok(Self { base, libraries })
    }

    /// Options for bubblewrap, to follow its other mounts.
    pub fn mounts(&self) -> impl Iterator<Item = OsString> {
        FROM_BASE.iter().flat_map(|folder| {
            ["--ro-bind".into(), self.base.join(folder).into(), format!("/{folder}").into()]
        })
    }

    /// A command that runs the words after it, inside the sandbox.
    pub fn starter(&self) -> impl Iterator<Item = OsString> {
        let shell = ["/bin/sh", "-c", include_str!("snap.sh"), "sh"].map(OsString::from);
        shell.into_iter().chain(self.libraries.iter().map(OsString::from)).chain(["--".into()])
    }
}
