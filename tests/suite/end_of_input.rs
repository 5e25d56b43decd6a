//! The end of standard input: a script's last line, or a client that is leaving or has gone.

use std::{
    fs,
    io::Write,
    iter,
    process::{ChildStdin, Stdio},
};

use rig::{Display, Era, Lines, PATIENCE, Probe, Process, Reply, Value, json, project};
use tempfile::NamedTempFile;

struct Piped {
    process: Process,
    input: ChildStdin,
    output: Lines,
    log: NamedTempFile,
}

impl Piped {
    fn start() -> Self {
        let (mut command, log) = (project::deskhand(), NamedTempFile::new().unwrap());
        command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Process::spawn(command.stderr(log.reopen().unwrap()));
        Self { input: process.input(), output: process.output(), process, log }
    }

    /// One that has answered a call, and is now in the middle of a held key.
    fn holding() -> (Self, Probe) {
        let mut server = Self::start();
        server.send(1, "cursor_position", json!({}));
        let display = replies(&mut server.output).next().unwrap().display().unwrap();
        let probe = Probe::open(&Display::connect(&display));
        server.send(2, "hold_key", json!({"text": "shift", "duration": 30}));
        probe.expect(&["+Shift_L"]);
        (server, probe)
    }

    fn send(&mut self, id: u32, member: &str, arguments: Value) {
        let mut params = json!({"name": format!("computer_{member}"), "arguments": arguments});
        Era::Stateless.sign(&mut params, None);
        let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        self.input.write_all(format!("{call}\n").as_bytes()).unwrap();
    }
}

fn replies(output: &mut Lines) -> impl Iterator<Item = Reply> {
    let parse = |line: String| serde_json::from_str::<Value>(&line).unwrap()["result"].take();
    iter::from_fn(|| output.read()).map(parse).map(Reply)
}

#[test]
fn a_script_runs_to_its_end_however_long_it_takes() {
    let mut server = Piped::start();
    server.send(1, "wait", json!({"duration": 6}));
    server.send(2, "screenshot", json!({}));
    drop(server.input);
    let replies: Vec<_> = replies(&mut server.output).map(Reply::ok).collect();
    assert_eq!((replies.len(), replies[1].picture().size()), (2, (1280, 800)));
    assert!(server.process.exit_within(PATIENCE).unwrap().success());
}

#[test]
fn a_client_that_leaves_hears_which_calls_were_stopped() {
    let (mut server, _probe) = Piped::holding();
    server.send(3, "screenshot", json!({}));
    drop(server.input);
    let errors: Vec<_> = replies(&mut server.output).map(Reply::error).collect();
    assert!(errors.len() == 2 && errors.iter().all(|it| it.contains("cancelled")), "{errors:?}");
}

#[test]
fn a_client_that_has_gone_is_not_waited_for() {
    let (mut server, _probe) = Piped::holding();
    // Its input stays open, as when a grandchild has inherited the pipe.
    drop(server.output);
    assert!(server.process.exit_within(PATIENCE).unwrap().success());
    let log = fs::read_to_string(&server.log).unwrap();
    assert!(log.lines().all(|it| !it.contains("hold_key") || it.contains("Cancelled")), "{log}");
}
