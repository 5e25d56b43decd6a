//! `cargo xtask wine`: typing into a Windows program under wine, then the Windows binary itself,
//! driven through MCP.

mod checks;

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::Result;
use rig::{Client, Display, Era, Lines, OwnDisplay, Process};

use crate::{
    cross,
    setup::{self, Package},
    shell,
};

const TARGET: &str = "x86_64-pc-windows-gnu";
const GCC: &str = "x86_64-w64-mingw32-gcc";
const PACKAGES: &[Package] = &[
    ("gcc-mingw-w64-x86-64-win32", "command -v x86_64-w64-mingw32-gcc"),
    ("wine, wine64", "command -v wine"),
];

pub fn run() -> Result<()> {
    setup::packages(&[setup::DESKTOP, setup::RIG, setup::HOST, PACKAGES])?;
    shell::cargo("test --locked --package deskhand-tests --test suite in_wine -- --ignored")?;
    let programs = build()?;
    let screen = OwnDisplay::start(1280, 800);
    let wine = Wine { display: &screen.display, programs };
    shell::run(wine.command("wine").args(["wineboot", "--init"]))?;
    checks::run(&wine);
    Ok(())
}

/// Builds the binary and the programs that it needs beside it, and gives their folder.
fn build() -> Result<PathBuf> {
    let mut cargo = cross::cargo("wine")?;
    cargo.args(["build", "--locked", "--package", "deskhand", "--target", TARGET]);
    if cross::has_micromamba() {
        // conda-forge has this target's standard library only as source.
        cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=std,panic_unwind");
    } else {
        shell::run(Command::new("rustup").args(["target", "add", TARGET]))?;
    }
    shell::run(&mut cargo)?;

    let programs = cross::folder("wine").join(TARGET).join("debug");
    for (source, output, flag) in
        [("random.c", "bcryptprimitives.dll", "-shared"), ("probe.c", "probe.exe", "-lgdi32")]
    {
        let mut gcc = Command::new(GCC);
        gcc.arg(Path::new("xtask/src/wine").join(source)).args(["-Wall", "-Wextra", "-Werror"]);
        shell::run(gcc.args([flag, "-o"]).arg(programs.join(output)))?;
    }
    Ok(programs)
}

/// A Windows of the project's own, on a display of its own. Dropping it ends its programs.
struct Wine<'a> {
    display: &'a Display,
    programs: PathBuf,
}

impl Wine<'_> {
    fn command(&self, program: &str) -> Command {
        let mut command = self.display.command(program);
        command.env("HOME", cross::folder("wine")).env("WINEPREFIX", cross::folder("wine/prefix"));
        // Without this, wine offers to download .NET and a browser engine.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml=").env("WINEDEBUG", "-all");
        command.env("LANG", "C.UTF-8");
        command
    }

    fn program(&self, name: &str, arguments: &str) -> Command {
        let mut command = self.command("wine");
        command.arg(self.programs.join(name)).args(arguments.split_whitespace());
        command
    }

    fn serve(&self, flags: &str) -> Client {
        let mut command = self.program("deskhand.exe", &format!("serve --backend host {flags}"));
        Client::start(&mut command, Era::Handshake, None)
    }

    /// Opens the probe at `x y width height`.
    fn probe(&self, place: &str) -> Probe {
        let before = self.display.active_window();
        let mut process = Process::spawn(self.program("probe.exe", place).stdout(Stdio::piped()));
        let mut probe = Probe { lines: process.output(), _process: process };
        probe.expect(&["ready"]);
        rig::wait_until("the probe to get the focus", || {
            self.display.active_window().is_some_and(|window| Some(window) != before)
        });
        probe
    }
}

impl Drop for Wine<'_> {
    fn drop(&mut self) {
        _ = self.command("wineserver").arg("--kill").status();
    }
}

struct Probe {
    lines: Lines,
    _process: Process,
}

impl Probe {
    fn event(&mut self) -> String {
        self.lines.read().expect("the probe is running").trim_end().to_owned()
    }

    #[track_caller]
    fn expect(&mut self, events: &[&str]) {
        let seen: Vec<_> = events.iter().map(|_| self.event()).collect();
        assert_eq!(seen, events);
    }

    /// The events before the first that is `last`.
    fn until(&mut self, last: &str) -> Vec<String> {
        std::iter::repeat_with(|| self.event()).take_while(|event| event != last).collect()
    }
}
