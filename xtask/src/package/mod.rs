//! `cargo xtask package`: builds each way to install, and does the main job through it.

mod cargo;
mod container;
pub mod job;

use std::{fs, path::PathBuf, process::Command};

use anyhow::Result;
use clap::{Args, ValueEnum};
use rig::project;

use crate::{setup, shell};

#[derive(Args)]
pub struct Options {
    /// What to build and check; all of them by default
    ways: Vec<Way>,
    /// Build without optimisation, which is quicker and checks the same
    #[arg(long)]
    debug: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Way {
    /// `cargo install --git`, from this repository's last commit
    Git,
    /// `cargo install`, from what `cargo package` builds
    Crates,
    /// The Debian package, into target/packaging/deb
    Deb,
    /// The Containerfile's last stage, on a bare Debian; it needs root
    Container,
}

pub fn run(options: &Options) -> Result<()> {
    setup::packages(&[setup::DESKTOP, &[("chromium", "command -v chromium")]])?;
    let ways = if options.ways.is_empty() { Way::value_variants() } else { &options.ways };
    ways.iter().try_for_each(|way| match way {
        Way::Git => cargo::from_git(options.debug),
        Way::Crates => cargo::from_packages(options.debug),
        Way::Deb => build_deb(options.debug).map(drop),
        Way::Container => container::check(&build_deb(options.debug)?),
    })
}

fn folder() -> PathBuf {
    project::target().join("packaging")
}

/// Gives a folder that holds the package and nothing else.
fn build_deb(debug: bool) -> Result<PathBuf> {
    setup::packages(&[&[("dpkg-dev", "command -v dpkg-shlibdeps")]])?;
    let (profile, output) = if debug { ("dev", "debug") } else { ("release", "release") };
    shell::cargo(&format!("build --locked --package deskhand --profile {profile}"))?;
    let (binary, deb) = (project::target().join(output).join("deskhand"), folder().join("deb"));
    _ = fs::remove_dir_all(&deb);
    shell::run(Command::new(project::root().join("packaging/build-deb")).arg(binary).arg(&deb))?;
    Ok(deb)
}
