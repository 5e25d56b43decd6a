//! A running `deskhand serve --http`, and its clients.

mod agent;
mod wire;

use std::{
    fs,
    net::SocketAddr,
    path::Path,
    process::{Command, ExitStatus, Stdio},
};

pub use agent::{Agent, Call};
use tempfile::{NamedTempFile, TempDir};
pub use wire::Connection;

use crate::{
    Era, PATIENCE, Process,
    process::{Signal, signal},
    project, wait_for,
};

/// The token of a [`Server`], unless its command is given another.
pub const TOKEN: &str = "a-token-for-the-tests";

/// A server on a free port of loopback, with a private home.
pub struct Server {
    /// Where it listens.
    pub address: SocketAddr,
    process: Process,
    log: NamedTempFile,
    home: TempDir,
}

impl Server {
    /// Starts one with these flags.
    pub fn start(flags: &[&str]) -> Self {
        Self::of(
            project::deskhand()
                .args(["serve", "--http", "0"])
                .args(flags)
                .env("DESKHAND_TOKEN", TOKEN),
        )
    }

    /// Starts a command that serves HTTP, and waits until it says where.
    pub fn of(command: &mut Command) -> Self {
        let (home, log) =
            (TempDir::new().expect("a folder"), NamedTempFile::new().expect("a file"));
        command.envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, home.path())));
        command.stdin(Stdio::null()).stderr(log.reopen().expect("the log"));
        let mut process = Process::spawn(command);
        let address = wait_for("the server's address", || {
            let text = fs::read_to_string(&log).expect("the log");
            assert!(process.exit_within(Default::default()).is_none(), "the server ended: {text}");
            text.split_once("MCP at http://")?.1.split_once("/mcp")?.0.parse().ok()
        });
        Self { address, process, log, home }
    }

    /// A client that has greeted the server and has no desktop yet.
    pub fn connect(&self, era: Era) -> Agent {
        Agent::connect(self.address, TOKEN, era, None)
    }

    /// A client with a desktop: its session's, or else one that it has opened.
    pub fn agent(&self, era: Era) -> Agent {
        let mut agent = self.connect(era);
        if era == Era::Stateless {
            agent.open();
        }
        agent
    }

    /// The server's process id.
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// The server's `HOME` and `XDG_RUNTIME_DIR`.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// What the server has written to standard error.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).expect("the log")).into_owned()
    }

    /// Sends SIGTERM, unless it has ended, and waits for it to exit.
    pub fn stop(&mut self) -> Option<ExitStatus> {
        self.process.exit_within(Default::default()).or_else(|| {
            signal(self.pid(), Signal::TERM);
            self.process.exit_within(PATIENCE)
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
        if std::thread::panicking() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}
