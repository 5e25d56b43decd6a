//! Where the project's files and programs are.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

/// The root of the workspace.
pub fn root() -> PathBuf {
    // Cargo's value at run time stays right when a target folder is copied to another checkout.
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&package).parent().expect("the package is in the workspace").to_owned()
}

/// Cargo's output folder.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Cargo, in the workspace root.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // Build scripts that watch these would run again whenever the caller changed.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|p| name.to_string_lossy().starts_with(p)) {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(root());
    cargo
}

/// The `deskhand` binary, brought up to date on first use in the rig's own profile.
///
/// The variable `RIG_BINARY` names another binary to use instead.
pub fn binary() -> &'static Path {
    static BINARY: OnceLock<PathBuf> = OnceLock::new();
    BINARY.get_or_init(|| env::var_os("RIG_BINARY").map_or_else(build, PathBuf::from))
}

fn build() -> PathBuf {
    let (profile, folder) =
        if cfg!(debug_assertions) { ("dev", "debug") } else { ("release", "release") };
    let arguments = ["build", "--quiet", "--package", "deskhand", "--profile", profile];
    assert!(cargo().args(arguments).status().expect("cargo").success(), "deskhand does not build");
    target().join(folder).join("deskhand")
}

/// A command whose environment holds `PATH` and nothing else, as some MCP clients leave it.
pub fn bare(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", env::var_os("PATH").expect("PATH is set"));
    command
}

/// The `deskhand` binary with a [`bare`] environment.
pub fn deskhand() -> Command {
    bare(binary())
}

/// The same, started by `wrapper`: a program that ends by running the rest of its arguments.
pub fn through(wrapper: &[&str]) -> Command {
    let mut command = bare(wrapper[0]);
    command.args(&wrapper[1..]).arg(binary());
    command
}

/// The Python environment that `cargo xtask test` fills from `tests/python/requirements.txt`.
pub fn venv() -> PathBuf {
    target().join("venv")
}

/// The interpreter of [`venv`].
pub fn python() -> Command {
    let python = venv().join("bin/python");
    assert!(python.exists(), "{} is missing: run `cargo xtask setup`", python.display());
    bare(python)
}
