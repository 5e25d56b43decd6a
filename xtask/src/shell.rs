//! Running other programs.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use rig::project;

/// Shows a command, runs it in the workspace root, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let shown = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {shown}");
    let status = command.current_dir(project::root()).status();
    ensure!(status.with_context(|| format!("cannot run {shown}"))?.success(), "{shown} failed");
    Ok(())
}

/// Runs cargo with arguments that are separated by spaces.
pub fn cargo(arguments: &str) -> Result<()> {
    run(project::cargo().args(arguments.split_whitespace()))
}

/// Runs this very command again, optimised: an unoptimised client adds milliseconds to every call.
pub fn rerun_in_release() -> Result<()> {
    let again = ["run", "--quiet", "--release", "--package", "xtask", "--"];
    run(project::cargo().args(again).args(std::env::args_os().skip(1)))
}

/// Whether a line of shell succeeds. Its output is dropped.
pub fn holds(condition: &str) -> bool {
    Command::new("sh").args(["-c", condition]).output().is_ok_and(|output| output.status.success())
}
