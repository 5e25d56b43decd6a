//! The `deskhand` command: flags and wiring.

mod flags;
mod serve;
mod signals;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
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
    /// Serve MCP on standard input and output
    Serve(serve::Serve),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    // Only our own lines: libraries log messages whole, typed text included.
    let ours = Targets::new().with_target("deskhand", cli.log);
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    tracing_subscriber::registry().with(log.with_filter(ours)).init();

    let result = match cli.command {
        Command::Serve(serve) => serve.run().await,
    };
    result.map_or_else(
        |error| {
            eprintln!("deskhand: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
