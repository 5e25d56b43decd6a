//! Which of the user's folders can be opened to applications.

use std::{
    env,
    path::{Path, PathBuf},
};

use deskhand_core::{
    Result, ToolError,
    backend::{Launching, Sandbox},
    exposure::{self, Exposure},
    notice,
};

use super::{folders, sandbox};
use crate::xvfb::DISPLAYS;

/// Where the programs that Deskhand runs outside the sandbox, their libraries and their settings are.
const SYSTEM_CODE: &[&str] = &[
    "/bin",
    "/etc",
    "/lib",
    "/lib64",
    "/nix",
    "/sbin",
    "/snap",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/local/bin",
    "/usr/local/etc",
    "/usr/local/lib",
    "/usr/local/libexec",
    "/usr/local/share",
    "/usr/sbin",
    "/usr/share",
];
/// In the user's home, what decides which program opens the live view.
const OWN_CODE: &[&str] = &[".config/mimeapps.list", ".local/share/applications"];

/// The user's folders that are open to applications.
pub fn opened(settings: &Launching) -> impl Iterator<Item = &Path> {
    writable(settings).chain(settings.shared_read_only.iter().map(PathBuf::as_path))
}

pub fn writable(settings: &Launching) -> impl Iterator<Item = &Path> {
    settings.shared.iter().chain(&settings.home).map(PathBuf::as_path)
}

/// Refuses a folder through which applications would get out.
pub fn check(settings: &Launching) -> Result<()> {
    if settings.sandbox == Sandbox::On {
        opened(settings).try_for_each(check_readable)?;
        return writable(settings).try_for_each(check_writable);
    }
    let Some(home) = settings.home.as_ref().filter(|home| Exposure::read().covers(home)) else {
        return Ok(());
    };
    Err(ToolError::new(format!(
        "{} cannot be the home with --sandbox off: confined applications have been able to write \
         there, and its settings would run with the user's rights. If the user trusts it, they can \
         copy it to a new folder and name that",
        home.display()
    )))
}

/// An application can put a link in the place of a folder that lies within a writable one.
pub fn check_unchanged(folder: &Path) -> Result<()> {
    if folder.canonicalize().is_ok_and(|real| real == folder) {
        return Ok(());
    }
    Err(refusal(folder, "it is missing, or its path is not absolute and free of links"))
}

/// What Deskhand loads as it starts, and the folders through which it gets there.
fn own_code() -> Vec<PathBuf> {
    let started_as = env::args_os().next().map(PathBuf::from);
    let mut paths: Vec<_> = env::current_exe().into_iter().collect();
    paths.extend(started_as.filter(|path| path.components().count() > 1));
    for name in ["LD_LIBRARY_PATH", "LD_PRELOAD"] {
        let list = env::var_os(name).filter(|list| !list.is_empty());
        paths.extend(list.iter().flat_map(env::split_paths));
    }
    // An empty entry means the working folder.
    let working_folder = env::current_dir().unwrap_or_default();
    paths.into_iter().map(|path| working_folder.join(path)).collect()
}

fn check_readable(folder: &Path) -> Result<()> {
    let fixed = [DISPLAYS, "/proc", "/dev"].map(PathBuf::from);
    let runtime = env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from);
    let state = [folders::DESKTOPS, notice::FOLDER, exposure::FOLDER];
    let state = state.into_iter().filter_map(|name| Some(folders::state()?.join(name)));
    let mut guarded =
        fixed.into_iter().chain([sandbox::runtime_folder()]).chain(runtime).chain(state).map(real);
    if let Some(guarded) = guarded.find(|it| it.starts_with(folder)) {
        let why = format!(
            "it holds {}, which leads to the user's displays, keys or processes; the user can name \
             a folder inside it",
            guarded.display()
        );
        return Err(refusal(folder, &why));
    }
    check_unchanged(folder)
}

fn check_writable(folder: &Path) -> Result<()> {
    // A read-only mount would not do: from a nested namespace, its name can still be replaced.
    if let Some(path) = own_code().into_iter().find(|path| exposure::leads_through(path, folder)) {
        let why = format!(
            "Deskhand itself is loaded from {}, so applications could replace it; the user can \
             install it elsewhere, take that folder out of LD_LIBRARY_PATH, or use --share-read-only",
            path.display()
        );
        return Err(refusal(folder, &why));
    }
    let own = OWN_CODE.iter().filter_map(|path| Some(real(env::home_dir()?).join(path)));
    let mut code = SYSTEM_CODE.iter().map(PathBuf::from).chain(own).map(real);
    let Some(code) = code.find(|it| it.starts_with(folder) || folder.starts_with(it)) else {
        return Ok(());
    };
    let why = format!(
        "what is written in {} is run outside the sandbox; the user can open it with \
         --share-read-only",
        code.display()
    );
    Err(refusal(folder, &why))
}

fn real(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}

fn refusal(folder: &Path, why: &str) -> ToolError {
    ToolError::new(format!("{} cannot be opened to applications: {why}", folder.display()))
}
