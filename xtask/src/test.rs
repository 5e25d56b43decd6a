//! `cargo xtask test`: every check, the cheapest first.

use std::process::Command;

use anyhow::Result;
use clap::Args;
use rig::project;

use crate::{cross, demo, features, setup, shell};

/// Slow tests of the desktop that take the same path on both backends, and so run only on `virtual`.
const ONLY_ON_VIRTUAL: &str = "--skip on_host::settling::fresh_beside --skip on_host::settling::fresh_in \
    --skip on_host::settling::fresh_on_a_loaded --skip on_host::pointer::chromium \
    --skip on_host::pointer::an_html5 --skip on_host::sequencing --skip on_host::typing::the_longest \
    --skip on_host::typing::exact_in_chromium --skip on_host::typing::exact_in_firefox \
    --skip on_host::typing::exact_in_qt --skip on_host::typing::exact_in_tk";

#[derive(Args)]
pub struct Options {
    /// Leave out the feature sets, other systems, the demo and the tests that drive the binary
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
    cross::clippy()?;
    shell::cargo(&format!("test --locked --workspace --no-fail-fast -- {ONLY_ON_VIRTUAL}"))?;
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
