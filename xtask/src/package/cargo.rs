//! `cargo install`, from Git and from packages.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};
use rig::project;

use super::job;
use crate::shell;

pub fn from_git(debug: bool) -> Result<()> {
    let url = format!("file://{}", project::root().display());
    install("git", debug, &["--locked", "--git", &url, "deskhand"].map(String::from))
}

/// The packages stand in for a registry, and nothing of the checkout is in reach.
pub fn from_packages(debug: bool) -> Result<()> {
    let (built, unpacked) = (super::folder().join("crates"), job::open_folder()?);
    _ = fs::remove_dir_all(&built);
    // Installing builds every package, so they need no other verifying.
    let mut package = project::cargo();
    package.args(["package", "--workspace", "--exclude=xtask", "--exclude=deskhand-tests"]);
    shell::run(package.args(["--no-verify", "--allow-dirty", "--target-dir"]).arg(&built))?;

    let mut source = Vec::new();
    for file in fs::read_dir(built.join("package"))? {
        let file = file?.path();
        let name = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".crate"));
        let Some(versioned) = name else { continue };
        shell::run(Command::new("tar").arg("-xzf").arg(&file).arg("-C").arg(unpacked.path()))?;
        let folder = unpacked.path().join(versioned);
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            ensure!(folder.join(licence).is_file(), "{versioned} lacks {licence}");
        }
        source.push(match versioned.rsplit_once('-').context("a version")?.0 {
            "deskhand" => format!("--path={}", folder.display()),
            library => format!("--config=patch.crates-io.{library}.path={folder:?}"),
        });
    }
    // Packages carry no profiles. As in the workspace, so that its builds are reused.
    source.push("--config=profile.dev.debug=false".into());
    install("crates", debug, &source)
}

fn install(way: &str, debug: bool, source: &[String]) -> Result<()> {
    let root = job::open_folder()?;
    let mut install = project::cargo();
    install.arg("install").args(source).args(debug.then_some("--debug"));
    shell::run(install.arg("--root").arg(root.path()).arg("--target-dir").arg(project::target()))?;
    job::check_binary(way, &root.path().join("bin/deskhand"))
}
