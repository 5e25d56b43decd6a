//! A program that talks to the scripted API, and what it prints.

use std::{
    fs::File,
    io::{Read, Write},
    os::fd::OwnedFd,
    process::Command,
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
};

use rig::{Display, PATIENCE, Process, api::Api, project, wait_for};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use tempfile::TempDir;

pub struct Program {
    pub api: Api,
    pub process: Process,
    input: File,
    stdout: Transcript,
    stderr: Transcript,
    _home: TempDir,
}

/// How a program ended.
#[derive(Debug)]
pub struct Ending {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

struct Transcript(Arc<Mutex<Vec<u8>>>, JoinHandle<()>);

/// `deskhand run` with a task and these flags.
pub fn deskhand_run(flags: &[&str]) -> Command {
    let mut command = project::deskhand();
    command.args(["run", "Use the calculator for 17 * 23."]).args(flags);
    command
}

impl Program {
    /// Starts it with pipes.
    pub fn start(command: Command) -> Self {
        let ((stdin, input), (errors, stderr)) = (pipe(), pipe());
        Self::with(command, [stdin, stderr], [input, errors])
    }

    /// Starts it with its input and its errors on a terminal.
    pub fn on_terminal(command: Command) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let ours = openpt(flags).unwrap();
        unlockpt(&ours).unwrap();
        let theirs = ioctl_tiocgptpeer(&ours, flags).unwrap();
        Self::with(
            command,
            [theirs.try_clone().unwrap(), theirs],
            [ours.try_clone().unwrap(), ours],
        )
    }

    fn with(mut command: Command, [stdin, stderr]: [OwnedFd; 2], ours: [OwnedFd; 2]) -> Self {
        let (api, home, (output, stdout)) = (Api::start(), TempDir::new().unwrap(), pipe());
        api.serve(&mut command).env("HOME", home.path()).env("XDG_RUNTIME_DIR", home.path());
        let process = Process::spawn(command.stdin(stdin).stdout(stdout).stderr(stderr));
        let [input, errors] = ours;
        let (stdout, stderr) = (Transcript::of(output), Transcript::of(errors));
        Self { api, process, input: input.into(), stdout, stderr, _home: home }
    }

    /// All that it has printed.
    pub fn printed(&self) -> String {
        self.stderr.text() + &self.stdout.text()
    }

    /// The display that it says it works on.
    pub fn display(&self) -> Display {
        Display::connect(&wait_for("the display's name", || {
            let printed = self.printed();
            let (name, _) = printed.split_once("Working on DISPLAY=")?.1.split_once('\n')?;
            Some(name.trim().to_owned())
        }))
    }

    /// Waits for its `number`th question, and answers.
    pub fn answer(&mut self, number: usize, line: &str) {
        rig::wait_eq(number, || self.printed().matches("[y/N]").count());
        self.enter(line);
    }

    pub fn enter(&mut self, text: &str) {
        self.input.write_all(text.as_bytes()).unwrap();
    }

    /// Waits for its end, before which it must have made no further request.
    pub fn end(mut self) -> Ending {
        let status = self.process.exit_within(PATIENCE);
        let success = status.unwrap_or_else(|| panic!("it goes on: {}", self.printed())).success();
        assert!(self.api.is_idle(), "a request too many: {}", self.printed());
        Ending { success, stdout: self.stdout.finish(), stderr: self.stderr.finish() }
    }
}

fn pipe() -> (OwnedFd, OwnedFd) {
    std::io::pipe().map(|(reader, writer)| (reader.into(), writer.into())).unwrap()
}

impl Transcript {
    fn of(source: OwnedFd) -> Self {
        let (bytes, mut source) = (Arc::<Mutex<Vec<u8>>>::default(), File::from(source));
        let (shared, mut chunk) = (bytes.clone(), [0; 4096]);
        let reader = thread::spawn(move || {
            while let Ok(length @ 1..) = source.read(&mut chunk) {
                shared.lock().unwrap().extend(&chunk[..length]);
                // The test runner shows this if the test fails.
                eprint!("{}", String::from_utf8_lossy(&chunk[..length]));
            }
        });
        Self(bytes, reader)
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap()).into_owned()
    }

    fn finish(self) -> String {
        rig::wait_until("the end of the output", || self.1.is_finished());
        self.text()
    }
}
