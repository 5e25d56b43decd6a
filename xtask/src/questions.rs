//! `cargo xtask questions`: a timer asks a question while keys are being sent, many times over.

use std::time::Instant;

use anyhow::{Result, ensure};
use rig::{Backend, Toolkit, question::Scene};

use crate::setup;

#[derive(clap::Args)]
pub struct Options {
    /// Runs in each toolkit, each with the timer at another moment
    #[arg(long, default_value_t = 100)]
    runs: usize,
    /// Use the host backend, on a nested display
    #[arg(long)]
    host: bool,
    /// Keep the applications off the accessibility bus
    #[arg(long)]
    inaccessible: bool,
    /// Only the toolkit of this name: qt, gtk, chromium or firefox
    #[arg(long)]
    only: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    setup::packages(&[setup::DESKTOP, setup::RIG, setup::HOST])?;
    let backend = if options.host { Backend::Host } else { Backend::Virtual };
    let mut toolkits = vec![Toolkit::Qt, Toolkit::Gtk, Toolkit::Chromium, Toolkit::Firefox];
    if let Some(only) = &options.only {
        toolkits.retain(|toolkit| format!("{toolkit:?}").eq_ignore_ascii_case(only));
        ensure!(!toolkits.is_empty(), "--only takes qt, gtk, chromium or firefox");
    }
    let mut all_faults = 0;
    for toolkit in toolkits {
        let began = Instant::now();
        let mut scene = Scene::open(backend, toolkit, !options.inaccessible);
        let (mut answered, mut stopped, mut faults) = (0, 0, 0);
        for number in 0..options.runs {
            let run = scene.interrupt(number);
            answered += usize::from(run.answered);
            stopped += usize::from(run.count.is_some());
            if let Some(fault) = run.fault() {
                faults += 1;
                let (arrived, said) = (run.arrived.len(), run.said);
                println!("{toolkit:?}, run {number}: {fault}; {arrived} arrived; {said:?}");
            }
        }
        println!(
            "{toolkit:?}: {} runs in {:.0?}, {stopped} stopped, {answered} answered, {faults} with a \
             fault",
            options.runs,
            began.elapsed()
        );
        all_faults += faults;
    }
    ensure!(all_faults == 0, "{all_faults} runs had a fault");
    Ok(())
}
