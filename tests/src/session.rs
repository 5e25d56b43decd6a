//! A running `deskhand serve` and its desktop.

use std::{ffi::OsStr, path::Path, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Answer, Client, Display, Era, OwnDisplay, Pending, Picture, Reply, project};

/// Where the desktop comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// The server starts its own display.
    #[default]
    Virtual,
    /// The rig starts a display, and the server takes it for the real screen.
    Host,
}

/// How to start a [`Session`].
pub struct Setup {
    command: Command,
    home: TempDir,
    backend: Backend,
    size: Option<(u32, u32)>,
    era: Era,
    answer: Option<Answer>,
}

impl Default for Setup {
    fn default() -> Self {
        Self::new()
    }
}

impl Setup {
    /// `deskhand serve` with no flags, a private home, and a client that cannot be asked anything.
    pub fn new() -> Self {
        Self::of(project::binary())
    }

    /// The same, with another build of the binary.
    pub fn of(binary: &Path) -> Self {
        Self::starting_with(project::bare(binary))
    }

    /// The same, started by a wrapper as in [`project::through`].
    pub fn through(wrapper: &[&str]) -> Self {
        Self::starting_with(project::through(wrapper))
    }

    fn starting_with(mut command: Command) -> Self {
        let home = TempDir::new().expect("a temporary folder");
        command.arg("serve").env("HOME", home.path()).env("XDG_RUNTIME_DIR", home.path());
        let (backend, era) = (Backend::Virtual, Era::Handshake);
        Self { command, home, backend, size: None, era, answer: None }
    }

    /// Picks the backend.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Sets the size of the display.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// Has the server take a display that the caller started for the real screen.
    pub fn on_host(self, display: &Display) -> Self {
        self.flags(&["--backend", "host"]).env("DISPLAY", display.name())
    }

    /// Picks the protocol era.
    pub fn era(self, era: Era) -> Self {
        Self { era, ..self }
    }

    /// Declares elicitation, and answers every confirmation this way.
    pub fn answering(self, answer: Answer) -> Self {
        Self { answer: Some(answer), ..self }
    }

    /// Adds command-line flags.
    pub fn flags(mut self, flags: &[&str]) -> Self {
        self.command.args(flags);
        self
    }

    /// Sets a variable in the server's environment.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Starts the server. A virtual desktop starts with the first call.
    pub fn start(mut self) -> Session {
        let own_display = (self.backend == Backend::Host).then(|| {
            let (width, height) = self.size.take().unwrap_or((1280, 800));
            let own = OwnDisplay::nested(width, height);
            self.command.args(["--backend", "host"]).env("DISPLAY", own.display.name());
            own
        });
        if let Some((width, height)) = self.size {
            self.command.args(["--size", &format!("{width}x{height}")]);
        }
        let client = Client::start(&mut self.command, self.era, self.answer);
        Session { client, display: None, own_display, home: self.home }
    }
}

/// A server under test. Tools go by their member name: `left_click` is `computer_left_click`.
pub struct Session {
    /// The connection, for what the methods here do not cover.
    pub client: Client,
    display: Option<Display>,
    own_display: Option<OwnDisplay>,
    home: TempDir,
}

impl Session {
    /// The desktop's display, found as a user would: in the text of a result.
    pub fn display(&mut self) -> &Display {
        if self.display.is_none() {
            let name = self.ok("cursor_position", json!({})).display().expect("DISPLAY=:N");
            assert!(self.own_display.as_ref().is_none_or(|own| own.display.name() == name));
            self.display = Some(Display::connect(&name));
        }
        self.display.as_ref().expect("set above")
    }

    /// The server's `HOME` and `XDG_RUNTIME_DIR`.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Sends a call without waiting; [`Client::finish`] gives its result.
    pub fn send(&mut self, member: &str, arguments: Value) -> Pending {
        self.client.send(&format!("computer_{member}"), arguments)
    }

    /// Makes a call.
    #[track_caller]
    pub fn call(&mut self, member: &str, arguments: Value) -> Reply {
        let call = self.send(member, arguments);
        self.client.finish(call)
    }

    /// Makes a call that must succeed.
    #[track_caller]
    pub fn ok(&mut self, member: &str, arguments: Value) -> Reply {
        self.call(member, arguments).ok()
    }

    /// Makes a call that must fail, and gives the message.
    #[track_caller]
    pub fn error(&mut self, member: &str, arguments: Value) -> String {
        self.call(member, arguments).error()
    }

    /// Sends all the calls before reading any result. Each must succeed.
    #[track_caller]
    pub fn pipeline<'a>(
        &mut self,
        calls: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Vec<Reply> {
        let sent: Vec<_> = calls.into_iter().map(|(tool, input)| self.send(tool, input)).collect();
        sent.into_iter().map(|call| self.client.finish(call).ok()).collect()
    }

    /// Takes a screenshot.
    #[track_caller]
    pub fn screenshot(&mut self) -> Picture {
        self.ok("screenshot", json!({})).picture()
    }

    /// Clicks the left button.
    #[track_caller]
    pub fn click(&mut self, x: u32, y: u32) {
        self.ok("left_click", json!({"x": x, "y": y}));
    }

    /// Presses a key, chord or sequence.
    #[track_caller]
    pub fn key(&mut self, keys: &str) {
        self.ok("key", json!({"text": keys}));
    }

    /// Types text.
    #[track_caller]
    pub fn type_text(&mut self, text: &str) {
        self.ok("type", json!({"text": text}));
    }
}
