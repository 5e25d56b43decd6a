//! `cargo xtask test`: every check, the cheapest first.

use std::process::Command;

use anyhow::Result;
use clap::Args;
use rig::project;

use crate::{cross, demo, features, setup, shell};

/// Slow tests of the desktop that take the same path on both backends, and so run only on `virtual`.
const ONLY_ON_VIRTUAL: &[&str] = &[
    "aim::a_",
    "aim::in_chromium",
    "aim::in_firefox",
    "pointer::an_html5",
    "pointer::chromium",
    "sequencing",
    "settling::a_",
    "settling::fresh_after",
    "settling::fresh_beside",
    "settling::fresh_in",
    "settling::fresh_on_a_loaded",
    "typing::exact_in_chromium",
    "typing::exact_in_firefox",
    "typing::exact_in_gtk",
    "typing::exact_in_qt",
    "typing::exact_in_tk",
    "typing::the_longest",
];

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
    let skips: Vec<_> = ONLY_ON_VIRTUAL.iter().map(|it| format!("--skip on_host::{it}")).collect();
    shell::cargo(&format!("test --locked --workspace --no-fail-fast -- {}", skips.join(" ")))?;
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
