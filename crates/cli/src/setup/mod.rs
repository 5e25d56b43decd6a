//! `deskhand setup`: from a fresh machine to a working client.

mod clients;
mod entry;
mod file;
mod format;
mod packages;
mod plan;
mod system;
mod ubuntu;

use std::{
    env,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use deskhand_core::backend::Registration;
use entry::Server;
use plan::Plan;
use system::System;

const REAL_SCREEN: &str = "\
The agent will see your real screen and use your mouse and keyboard. Whatever is on the screen goes
to the model's provider. Moving the mouse pauses the agent, and ctrl+alt+shift+k stops it.";

#[derive(Args)]
pub struct Setup {
    /// Carry out the plan without asking
    #[arg(long, short)]
    yes: bool,

    /// Show the plan and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Leave out the steps that need root, and only register with the clients
    #[arg(long)]
    no_packages: bool,

    /// virtual for a display of the agent's own (the default on Linux), or host for the real screen
    #[arg(long, env = "DESKHAND_BACKEND", value_name = "NAME")]
    backend: Option<String>,
}

impl Setup {
    pub fn run(self) -> Result<()> {
        let server = Server { program: this_program()?, backend: self.backend()? };
        let mut plan = Plan::default();
        if server.backend == "virtual" && !self.no_packages {
            packages::plan(&System::detect(), &mut plan);
            ubuntu::plan(&mut plan);
        }
        match system::sudo_user() {
            Some(user) => self.run_for(&user, &server, plan),
            None => self.run_here(&server, plan),
        }
    }

    fn backend(&self) -> Result<&'static str> {
        if let Some(name) = self.backend.as_ref().filter(|name| !name.trim().is_empty()) {
            return Ok(Registration::find(name)?.name);
        }
        if Registration::find("virtual").is_ok() {
            return Ok("virtual");
        }
        ensure!(
            !self.yes || self.dry_run,
            "there is no virtual desktop here, so the agent would use your real screen; to agree \
             to that, add --backend host, or leave out --yes"
        );
        Ok(Registration::find("host")?.name)
    }

    fn run_here(&self, server: &Server, mut plan: Plan) -> Result<()> {
        clients::plan(server, &mut plan)?;
        write!(io::stdout(), "{plan}")?;
        if server.backend == "host" {
            writeln!(io::stdout(), "\n{REAL_SCREEN}")?;
        }
        if self.dry_run {
            return Ok(());
        }
        if plan.has_steps() {
            self.get_consent()?;
        }
        let carried_out = plan.carry_out();

        writeln!(io::stdout(), "\nChecking with `deskhand doctor`:")?;
        let mut doctor = Command::new(&server.program);
        let works = doctor.args(["doctor", "--backend", server.backend]).status()?.success();
        carried_out?;
        ensure!(works, "Deskhand does not work on this machine yet; see the check above");
        Ok(writeln!(io::stdout(), "\nDeskhand is ready. Restart any client that is running.")?)
    }

    /// Under sudo, root does only its own steps. The rest runs in the user's login shell, so that it
    /// finds their clients, leaves no file of root's in their home, and checks what they will get.
    fn run_for(&self, user: &str, server: &Server, plan: Plan) -> Result<()> {
        let as_user = |mode: &str| {
            let mut sudo = Command::new("sudo");
            sudo.args(["--login", "--user", user, "--"]).arg(&server.program);
            sudo.args(["setup", "--no-packages", "--backend", server.backend, mode]);
            let status = sudo.stdin(Stdio::null()).status().context("cannot run sudo")?;
            ensure!(status.success(), "the part of the set-up that runs as {user} failed");
            Ok(())
        };
        writeln!(io::stdout(), "For this machine:\n{plan}\nFor {user}:")?;
        as_user("--dry-run")?;
        if self.dry_run {
            return Ok(());
        }
        self.get_consent()?;
        let carried_out = plan.carry_out();
        writeln!(io::stdout(), "\nFor {user}:")?;
        carried_out.and(as_user("--yes"))
    }

    fn get_consent(&self) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        ensure!(
            io::stdin().is_terminal(),
            "there is no terminal to ask on, so nothing was changed; add --yes to go ahead"
        );
        write!(io::stderr(), "\nGo ahead? [y/N] ")?;
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        ensure!(crate::prompt::is_yes(&line), "nothing was changed");
        Ok(())
    }
}

/// A link on the `PATH` is preferred to its target, which an upgrade may move.
fn this_program() -> Result<PathBuf> {
    let running = env::current_exe().context("cannot tell where this program is")?;
    ensure!(running.to_str().is_some(), "clients cannot start {running:?}: the path is not UTF-8");
    let is_running = |path: &Path| path.canonicalize().ok() == running.canonicalize().ok();
    match which::which_global("deskhand") {
        Ok(found) if found.is_absolute() && is_running(&found) => Ok(found),
        _ => Ok(running),
    }
}
