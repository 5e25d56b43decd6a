//! `cargo xtask test`: every check, the cheapest first.

use std::process::Command;

use anyhow::Result;
use clap::Args;
use rig::project;

use crate::{demo, features, setup, shell};

#[derive(Args)]
pub struct Options {
    /// Leave out the feature sets, the demo and the tests that drive the binary
    #[arg(long)]
    quick: bool,
}

pub fn run(options: &Options) -> Result<()> {
    setup::for_tests()?;
    shell::cargo("fmt --all --check")?;
    check_python()?;
    setup::typescript::lint()?;
    shell::cargo("clippy --locked --workspace --all-targets -- --deny warnings")?;
    if options.quick {
        return shell::cargo("test --locked --workspace --no-fail-fast --exclude deskhand-tests");
    }
    features::check_each_set()?;
    shell::cargo("test --locked --workspace --no-fail-fast")?;
    demo::run()
}

/// Both tools take every Python file that Git does not ignore.
fn check_python() -> Result<()> {
    for (tool, arguments) in [
        ("ruff", "format --check --quiet ."),
        ("ruff", "check --quiet ."),
        ("mypy", "--strict --exclude-gitignore ."),
    ] {
        let mut command = Command::new(project::venv().join("bin").join(tool));
        command.env(format!("{}_CACHE_DIR", tool.to_uppercase()), project::target().join(tool));
        shell::run(command.args(arguments.split(' ')))?;
    }
    Ok(())
}
