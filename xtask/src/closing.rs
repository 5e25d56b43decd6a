//! `cargo xtask closing`: a desktop is closed in the middle of a save, many times over.

use anyhow::Result;
use rig::project;

use crate::{setup, shell};

const TESTS: [&str; 2] = ["closing::a_picture_that_gimp", "closing::a_sheet_that_calc"];

#[derive(clap::Args)]
pub struct Options {
    /// Saves in each application. The server is stopped in four ways, in turn
    #[arg(long, default_value_t = 20)]
    rounds: usize,
}

pub fn run(options: &Options) -> Result<()> {
    setup::packages(&[setup::DESKTOP, setup::RIG, setup::HOST])?;
    let mut cargo = project::cargo();
    cargo.args(["test", "--locked", "--package", "deskhand-tests", "--test", "suite", "--"]);
    shell::run(cargo.args(TESTS).env("RIG_CLOSING_ROUNDS", options.rounds.to_string()))
}
