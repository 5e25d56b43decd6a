//! A client of `deskhand toolset`.

use std::{
    io::Write,
    process::{ChildStdin, Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Display, Lines, Process, project};

/// A program that answers each line of JSON with one line of JSON.
pub struct Bridge {
    /// Its standard input. Taking it ends the input.
    pub input: Option<ChildStdin>,
    /// Its standard output. Taking it stops the reading.
    pub output: Option<Lines>,
    /// The program.
    pub process: Process,
    _home: TempDir,
}

impl Bridge {
    /// Starts `deskhand toolset` with these flags.
    pub fn start(flags: &[&str]) -> Self {
        Self::of(project::deskhand().args(["toolset", "--log", "warn"]).args(flags))
    }

    /// Starts any such program, with a private home.
    pub fn of(command: &mut Command) -> Self {
        let home = TempDir::new().expect("a temporary folder");
        command.env("HOME", home.path()).env("XDG_RUNTIME_DIR", home.path());
        let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        Self { input: Some(process.input()), output: Some(process.output()), process, _home: home }
    }

    /// Writes a line without waiting for its answer.
    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        let input = self.input.as_mut().expect("the input is open");
        input.write_all(&[line.as_ref(), b"\n"].concat()).expect("the bridge is reading");
    }

    /// The next answer.
    #[track_caller]
    pub fn receive(&mut self) -> Value {
        let line = self.output.as_mut().and_then(Lines::read).expect("an answer");
        serde_json::from_str(&line).expect("an answer is JSON")
    }

    /// Sends a line and gives its answer.
    #[track_caller]
    pub fn ask(&mut self, request: &Value) -> Value {
        self.send(request.to_string());
        self.receive()
    }

    /// The desktop's display.
    pub fn display(&mut self) -> Display {
        let desktop = self.ask(&json!({"type": "describe"}));
        let name = desktop["name"].as_str().and_then(|name| name.strip_prefix("DISPLAY="));
        Display::connect(name.unwrap_or_else(|| panic!("no display in {desktop}")))
    }
}

impl Drop for Bridge {
    /// A display that is closed in good order leaves no socket behind.
    fn drop(&mut self) {
        (self.input, self.output) = (None, None);
        self.process.exit_within(crate::PATIENCE);
    }
}
