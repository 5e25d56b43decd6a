//! Programs that Debian lacks, from conda-forge.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::shell;

/// Installs `package`, or several separated by spaces, into `folder` unless it is there, and
/// gives the folder of its programs.
pub fn install(folder: &Path, package: &str) -> Result<PathBuf> {
    let programs = folder.join("bin");
    if !programs.exists() {
        ensure!(
            shell::holds("command -v micromamba"),
            "install micromamba, which fetches {package}"
        );
        eprintln!("Installing {package} into {}", folder.display());
        let mut create = Command::new("micromamba");
        create.args(["create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"]);
        shell::run(create.arg(folder).args(package.split(' ')))?;
    }
    Ok(programs)
}
