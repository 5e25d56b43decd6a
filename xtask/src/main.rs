//! The project's own commands, run as `cargo xtask COMMAND`.

#![allow(clippy::print_stdout, reason = "no protocol runs on this program's output")]

mod bench;
mod clients;
mod closing;
mod codegen;
mod conda;
mod conformance;
mod cross;
mod demo;
mod features;
mod keysyms;
mod machines;
mod package;
mod questions;
mod setup;
mod shell;
mod soak;
mod test;
mod wine;

use clap::Parser;

/// The project's own commands. Each installs what it lacks, and says so.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Have an MCP client work out 17 * 23 in a real calculator, and save the screenshot
    Demo,
    /// Run the formatters, linters and tests
    Test(test::Options),
    /// Time the release binary beside its peers
    Bench(bench::Options),
    /// Make 100,000 calls and open 200 desktops, and check that the server does not grow
    Soak,
    /// Close a desktop while GIMP or Calc saves a file, 20 times each, and check the files
    Closing(closing::Options),
    /// Have a timer ask a question in mid-text 100 times in each toolkit, and check that no key answers
    Questions(questions::Options),
    /// Run the official MCP conformance suite against `serve --http`, in both eras
    Conformance,
    /// Have the real Claude Code, Codex and Gemini CLI do the main job, with a scripted model
    Clients(clients::Options),
    /// Build each way to install, and do the main job through it
    Package(package::Options),
    /// Set up and run as a plain user on older kernels, bare Debians and stand-ins for Ubuntu
    Machines(machines::Options),
    /// Run clippy for Windows and macOS
    Cross,
    /// Drive the Windows binary through MCP under wine
    Wine,
    /// Rewrite the generated files: the key names and the tool reference
    Codegen,
    /// Only install what the tests need, so that `cargo test` works
    Setup,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Demo => demo::run(),
        Task::Test(options) => test::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Soak => soak::run(),
        Task::Closing(options) => closing::run(&options),
        Task::Questions(options) => questions::run(&options),
        Task::Conformance => conformance::run(),
        Task::Clients(options) => clients::run(&options),
        Task::Package(options) => package::run(&options),
        Task::Machines(options) => machines::run(&options),
        Task::Cross => cross::clippy(),
        Task::Wine => wine::run(),
        Task::Codegen => codegen::run(),
        Task::Setup => setup::for_tests(),
    }
}
