//! Which of the user's folders can be opened to applications.

use std::{
    env,
    path::{Path, PathBuf},
};

use deskhand_core::{Result, ToolError, backend::Launching, exposure, notice};

use super::{folders, sandbox};
use crate::xvfb::{self, DISPLAYS};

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
    opened(settings).try_for_each(check_readable)?;
    writable(settings).try_for_each(check_writable)
}

/// What the next Deskhand will load as it starts, where that lies in a writable folder: a project
/// may well hold the binary, or a library folder of the user's.
pub fn own_code(settings: &Launching) -> Vec<PathBuf> {
    let lists = ["LD_LIBRARY_PATH", "LD_PRELOAD"].map(|it| env::var_os(it).unwrap_or_default());
    let paths = lists.iter().flat_map(env::split_paths).chain(env::current_exe());
    let real = paths.filter_map(|path| path.canonicalize().ok());
    real.filter(|path| writable(settings).any(|folder| path.starts_with(folder))).collect()
}

fn check_readable(folder: &Path) -> Result<()> {
    let fixed = [DISPLAYS, "/proc", "/dev"].map(PathBuf::from);
    let per_user = [xvfb::spare_folder(), sandbox::runtime_folder()];
    let runtime = env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from);
    let state = [folders::DESKTOPS, notice::FOLDER, exposure::FOLDER];
    let state = state.into_iter().filter_map(|name| Some(folders::state()?.join(name)));
    let mut guarded = fixed.into_iter().chain(per_user).chain(runtime).chain(state).map(real);
    if let Some(guarded) = guarded.find(|it| it.starts_with(folder)) {
        let why = format!(
            "it holds {}, which leads to the user's displays, keys or processes; the user can name \
             a folder inside it",
            guarded.display()
        );
        return Err(refusal(folder, &why));
    }
    if !folder.canonicalize().is_ok_and(|real| real == folder) {
        return Err(refusal(
            folder,
            "it is missing, or its path is not absolute and free of links",
        ));
    }
    Ok(())
}

fn check_writable(folder: &Path) -> Result<()> {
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
