//! What is installed: the programs that a name may mean.
//!
//! This is the user's search path and the user's desktop entries, which an application may be able
//! to write. So what is found here is for running as an application, and for nothing else.

use std::{
    env,
    ffi::OsString,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use deskhand_core::protocol::Launch;

use super::{
    entries::{self, Entry},
    snaps::Runtime,
};

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/games:/snap/bin";

/// What to run.
pub struct Program {
    pub path: PathBuf,
    pub arguments: Vec<String>,
    /// Where it starts, if not in the home.
    pub folder: Option<PathBuf>,
    /// Set on top of the desktop's own.
    pub variables: Vec<(String, String)>,
    /// The desktop entry that it comes from.
    pub entry: Option<PathBuf>,
    /// What it runs on when confined, if it is part of a snap.
    pub snap: Option<Runtime>,
}

impl Program {
    pub fn new(path: PathBuf, arguments: Vec<String>) -> Self {
        Self { path, arguments, folder: None, variables: Vec::new(), entry: None, snap: None }
    }

    /// Gives the folder and the variables to a command that runs the program unconfined.
    pub fn surround(&self, command: &mut Command) {
        command.envs(self.variables.iter().cloned());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
    }

    /// The end of bubblewrap's command line, up to the program's own arguments. The variables are
    /// options, because bubblewrap starts unconfined and would obey one such as `LD_PRELOAD`.
    pub fn bubblewrap_arguments(&self) -> Vec<OsString> {
        let mut words: Vec<_> = self.snap.iter().flat_map(Runtime::mounts).collect();
        for (name, value) in &self.variables {
            words.extend(["--setenv".into(), name.into(), value.into()]);
        }
        if let Some(folder) = &self.folder {
            words.extend(["--chdir".into(), folder.into()]);
        }
        words.push("--".into());
        words.extend(self.snap.iter().flat_map(Runtime::starter));
        words.push(self.path.clone().into());
        words
    }
}

/// Every program that `launch` may mean, best first.
pub fn find(launch: &Launch) -> impl Iterator<Item = Program> {
    let (app, given) = (launch.app.trim().to_owned(), launch.args.clone());
    let wanted = app.to_lowercase();
    let plain = |name: &str| {
        let given = given.clone();
        on_path(name).map(move |path| Program::new(path, given.clone()))
    };
    let (exact, any_case) = (plain(&app), plain(&wanted));
    // The entries are read only if no program has that very name.
    let named = std::iter::once_with(entries::all).flatten().filter(move |it| it.is_named(&wanted));
    exact.chain(named.filter_map(move |entry| entry.program(&given))).chain(any_case)
}

/// The applications that a menu would show, such as `Mousepad (Text Editor)`.
pub fn list(can_run: impl Fn(Program) -> bool) -> Vec<String> {
    let runs = |entry: &&Entry| entry.is_listed() && entry.program(&[]).is_some_and(&can_run);
    let mut names: Vec<_> = entries::all().iter().filter(runs).map(Entry::describe).collect();
    names.sort_by_key(|name| name.to_lowercase());
    names.dedup();
    names
}

/// The user's `PATH`, then the system's: some MCP clients pass none.
pub fn search_path() -> impl Iterator<Item = PathBuf> + use<> {
    folders("PATH", SYSTEM_PATH)
}

/// The programs called `name`, or the one at that absolute path.
pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let candidates: Vec<_> = if name.contains('/') {
        Some(PathBuf::from(name)).into_iter().filter(|it| it.is_absolute()).collect()
    } else {
        search_path().map(|folder| folder.join(name)).collect()
    };
    candidates.into_iter().filter(|path| is_program(path))
}

pub fn is_program(path: &Path) -> bool {
    let runs = |file: fs::Metadata| file.is_file() && file.permissions().mode() & 0o111 != 0;
    path.metadata().is_ok_and(runs)
}

/// The absolute folders that `variable` lists, then those of `system`.
pub fn folders(variable: &str, system: &str) -> std::vec::IntoIter<PathBuf> {
    let (own, mut all) = (env::var_os(variable).unwrap_or_default(), Vec::new());
    for folder in env::split_paths(&own).chain(env::split_paths(system)) {
        if folder.is_absolute() && !all.contains(&folder) {
            all.push(folder);
        }
    }
    all.into_iter()
}
