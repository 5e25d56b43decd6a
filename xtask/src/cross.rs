//! `cargo xtask cross`: clippy for Windows and macOS, from Linux.

use std::{env, path::PathBuf, process::Command};

use anyhow::{Result, ensure};
use rig::project;

use crate::{conda, shell};

const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];
/// A version of which conda-forge has the standard library for both.
const CONDA_RUST: &str = "1.96.0";

pub fn clippy() -> Result<()> {
    let mut cargo = cargo("clippy")?;
    if !has_micromamba() {
        shell::run(Command::new("rustup").args(["target", "add"]).args(TARGETS))?;
    }
    cargo.args(["clippy", "--locked", "--package", "deskhand"]);
    cargo.args(TARGETS.map(|target| format!("--target={target}")));
    shell::run(cargo.args(["--", "--deny", "warnings"]))
}

/// Where the work for `purpose` is kept.
pub fn folder(purpose: &str) -> PathBuf {
    project::target().join("cross").join(purpose)
}

pub fn has_micromamba() -> bool {
    shell::holds("command -v micromamba")
}

/// A cargo that builds into the folder for `purpose`. With micromamba it is one of the project's own,
/// which leaves the user's toolchain as it is; otherwise the caller adds its targets with rustup.
pub fn cargo(purpose: &str) -> Result<Command> {
    let mut cargo = project::cargo();
    if has_micromamba() {
        let programs = conda_toolchain()?;
        let path = env::var_os("PATH").unwrap_or_default();
        cargo = Command::new(programs.join("cargo"));
        cargo
            .env("RUSTC", programs.join("rustc"))
            .env_remove("CARGO")
            .env_remove("LD_LIBRARY_PATH");
        cargo.env("PATH", env::join_paths([programs].into_iter().chain(env::split_paths(&path)))?);
    } else {
        ensure!(shell::holds("command -v rustup"), "install micromamba or rustup");
    }
    cargo.env("CARGO_TARGET_DIR", folder(purpose));
    Ok(cargo)
}

fn conda_toolchain() -> Result<PathBuf> {
    let libraries = TARGETS.map(|target| format!("rust-std-{target}"));
    let packages = ["rust", "rust-src", &libraries[0], &libraries[1]];
    conda::install(&folder("toolchain"), &packages.map(|it| format!("{it}={CONDA_RUST}")).join(" "))
}
