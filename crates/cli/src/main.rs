//! The `deskhand` command: flags and wiring.

mod address;
mod api_key;
mod doctor;
mod flags;
mod host;
mod launching;
mod manual;
mod oversight;
mod process;
mod prompt;
mod run;
mod search_paths;
mod serve;
mod setup;
mod signals;
mod steps;
mod toolset;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use deskhand_core::backend::Helper;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, prelude::*};

/// A desktop for an AI agent: screenshots, mouse and keyboard
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// What goes to standard error: off, error, warn, or info for a line a call
    #[arg(long, global = true, env = "DESKHAND_LOG", default_value = "info", value_name = "LEVEL")]
    log: LevelFilter,
}

#[derive(Subcommand)]
enum Command {
    /// Install what this machine lacks, and register Deskhand with your MCP clients
    Setup(setup::Setup),
    /// Serve MCP on standard input and output
    Serve(serve::Serve),
    /// Open the live view of each running Deskhand, and list its VNC passwords
    View(view::OpenView),
    /// Answer tool_use blocks with tool_result blocks, as JSON Lines on standard input and output
    Toolset(toolset::Bridge),
    /// Have Claude do a task on a desktop
    Run(run::Run),
    /// Try what `serve` would do with the same flags, and say what to install or allow
    Doctor(doctor::Doctor),
    /// Print the completions for a shell
    Completions(manual::Completions),
    /// Write the manual pages
    Man(manual::Man),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    // SAFETY: this runtime starts no thread of its own accord, and nothing else has run yet.
    #[allow(unsafe_code)]
    let key = unsafe { api_key::take() };
    Helper::run_if_asked();
    let cli = Cli::parse();
    if matches!(cli.command, Command::Setup(_) | Command::View(_)) {
        // SAFETY: there is still no other thread.
        #[allow(unsafe_code)]
        unsafe {
            search_paths::drop_exposed_folders();
        }
    }
    // Only our own lines: libraries log messages whole, typed text included.
    let mut ours = Targets::new().with_target("deskhand", cli.log);
    if matches!(cli.command, Command::Run(_)) {
        // It shows each call itself.
        ours = ours.with_target("deskhand_core::session", cli.log.min(LevelFilter::WARN));
    }
    if matches!(cli.command, Command::Doctor(_)) {
        // Its report says all that matters.
        ours = ours.with_target("deskhand", cli.log.min(LevelFilter::WARN));
    }
    // A client that never reads our standard error loses lines, and does not stop the server.
    let stderr = std::io::stderr.with_filter(|_| deskhand_core::lines::log_has_room());
    let log = tracing_subscriber::fmt::layer().with_writer(stderr).with_target(false);
    tracing_subscriber::registry().with(log.with_filter(ours)).init();

    let result = match cli.command {
        Command::Setup(setup) => setup.run(),
        Command::Serve(serve) => serve.run().await,
        Command::View(view) => view.run(),
        Command::Toolset(bridge) => bridge.run().await,
        Command::Run(run) => run.run(&key).await,
        Command::Doctor(doctor) => doctor.run().await,
        Command::Completions(completions) => completions.run(Cli::command()),
        Command::Man(man) => man.run(Cli::command()),
    };
    result.map_or_else(
        |error| {
            eprintln!("deskhand: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
