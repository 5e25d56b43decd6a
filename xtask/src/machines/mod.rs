//! `cargo xtask machines`: Deskhand as a plain user, on systems other than this one.

mod apparmor;
mod archive;
mod bare;
mod guest;
mod snaps;

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};
use bare::Bare;
use clap::{Args, ValueEnum};
use guest::Guest;
use rig::project;

use crate::{setup, shell};

/// A Debian release: its number and its name.
type Release = (u32, &'static str);
const DEBIAN_11: Release = (11, "bullseye");
const DEBIAN_12: Release = (12, "bookworm");
const DEBIAN_13: Release = (13, "trixie");

#[derive(Args)]
pub struct Options {
    /// What to check; all of them by default
    machines: Vec<Machine>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Machine {
    /// The confinement tests on Debian 11's kernel, in qemu
    #[value(name = "linux-5.10")]
    Linux5_10,
    /// The confinement tests on Debian 12's kernel, in qemu
    #[value(name = "linux-6.1")]
    Linux6_1,
    /// The profile that `setup` adds on Ubuntu, beside AppArmor's own for bubblewrap, in qemu
    Apparmor,
    /// The cap on memory under systemd, in qemu
    Systemd,
    /// `setup` and a browser job in a bare Debian 12
    #[value(name = "debian-12")]
    Debian12,
    /// The same in a bare Debian 13
    #[value(name = "debian-13")]
    Debian13,
    /// The browser job in Debian 12, with Debian 13's two browsers laid out as snaps
    Snaps,
}

pub fn run(options: &Options) -> Result<()> {
    ensure!(shell::holds("test $(id -u) = 0"), "debootstrap and mounts need root");
    let chosen = &options.machines;
    let mut failed = Vec::new();
    for machine in if chosen.is_empty() { Machine::value_variants() } else { chosen } {
        if let Err(error) = check(*machine) {
            failed.push(format!("{machine:?}: {error:#}"));
        }
    }
    ensure!(failed.is_empty(), "{}", failed.join("\n"));
    Ok(())
}

fn check(machine: Machine) -> Result<()> {
    match machine {
        Machine::Linux5_10 => Guest::new(DEBIAN_11)?.run("confinement_tests"),
        Machine::Linux6_1 => Guest::new(DEBIAN_12)?.run("confinement_tests"),
        Machine::Apparmor => apparmor::check(),
        Machine::Systemd => {
            setup::packages(&[&[(
                "systemd, dbus-user-session",
                "test -e /usr/lib/systemd/user/dbus.socket",
            )]])?;
            Guest::new(DEBIAN_12)?.run(include_str!("systemd.sh"))
        }
        Machine::Debian12 => Bare::set_up(DEBIAN_12)?.browse("chromium"),
        Machine::Debian13 => Bare::set_up(DEBIAN_13)?.browse("chromium"),
        Machine::Snaps => snaps::check(),
    }
}

/// Downloads stay here for the next run.
fn folder() -> PathBuf {
    project::target().join("machines")
}

/// The folder `name`, which `fill` makes unless an earlier run has.
fn cached(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let (made, stamp) = (folder().join(name), folder().join(format!("{name}.done")));
    if !stamp.exists() || !made.exists() {
        _ = fs::remove_file(&stamp);
        _ = fs::remove_dir_all(&made);
        fs::create_dir_all(&made)?;
        fill(&made)?;
        fs::write(stamp, "")?;
    }
    Ok(made)
}

/// Runs lines of shell, which get `arguments` as `$1` and so on.
fn script(lines: &str, arguments: &[&dyn AsRef<OsStr>]) -> Result<()> {
    let status = Command::new("sh").args(["-euc", lines, "sh"]).args(arguments).status()?;
    ensure!(status.success(), "this failed ({status}): {lines}");
    Ok(())
}
