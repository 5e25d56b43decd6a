//! `deskhand run`: failures, the terminal, Ctrl-C and the key.

use std::{
    fs,
    time::{Duration, Instant},
};

use rig::{
    OwnDisplay, Probe,
    api::{Api, KEY, as_reply, member, text},
    json,
    process::{Signal, descendants, signal},
    wait_eq, wait_until,
};

use super::program::{Program, deskhand_run};

#[test]
fn it_outlasts_a_rate_limit_an_overload_and_cut_connections() {
    let program = Program::start(deskhand_run(&["--model", "claude-opus-5"]));
    let api = &program.api;
    let request = api.request();
    let (first, refused) = (request.body.clone(), Instant::now());
    assert_eq!(first["model"], "claude-opus-5");
    request.fail(429, &["retry-after: 1"], "Slow down.");
    api.request().fail(529, &["retry-after-ms: 1"], "Overloaded.");
    assert!(refused.elapsed() >= Duration::from_secs(1));
    let request = api.request();
    assert_eq!(request.body, first);
    request.call([member("wait", json!({"duration": 0}))]);

    drop(api.request());
    api.request().cut_short();
    api.request().finish("Done.");
    let ending = program.end();
    assert!(ending.success && ending.stdout == "Done.\n", "{ending:?}");
    assert_eq!(ending.stderr.matches("Retrying").count(), 4);
    assert_eq!(ending.stderr.matches("> wait").count(), 1);
}

#[test]
fn it_gives_up_with_the_cause_and_the_tokens() {
    let program = Program::start(deskhand_run(&["--max-retries", "1"]));
    program.api.request().call([member("screenshot", json!({}))]);
    for _ in 0..2 {
        program.api.request().fail(529, &["retry-after-ms: 1"], &format!("Busy, {KEY}\x1b[2J"));
    }
    let ending = program.end();
    assert!(!ending.success && ending.stdout.is_empty(), "{ending:?}");
    assert!(ending.stderr.contains("deskhand: the API answered 529: \"Busy, [key]"), "{ending:?}");
    assert!(ending.stderr.contains("4000 output") && !ending.stderr.contains('\x1b'), "{ending:?}");
}

#[test]
fn a_log_holds_no_typed_text() {
    let program = Program::start(deskhand_run(&[]));
    let request = program.api.request();
    let probe = Probe::open(&program.display());
    request.call([
        text("The password is Жук."),
        member("key", json!({"text": "Ж у к"})),
        member("hold_key", json!({"text": "Ж", "duration": 0})),
        member("key", json!({"text": "ctrl+e"})),
        member("key", json!({"text": "hunter2"})),
    ]);
    let request = program.api.request();
    assert_eq!(probe.text(), "ЖукЖ");
    assert!(as_reply(&request.results()[3]).text().contains("hunter2"));
    request.finish("Done.");
    let log = program.end().stderr;
    assert!(log.contains("> key\n> hold_key\n> key \"ctrl+e\"\n> \"key\"\n  ! "), "{log}");
    assert!(!log.contains('Ж') && !log.contains("hunter2"), "{log}");
}

#[test]
fn a_missing_key_is_named_before_anything_starts() {
    let api = Api::start();
    for key in [None, Some(" ")] {
        let mut command = deskhand_run(&[]);
        api.serve(&mut command).env_remove("ANTHROPIC_API_KEY");
        let output = command.envs(key.map(|key| ("ANTHROPIC_API_KEY", key))).output().unwrap();
        let message = "deskhand: there is no API key; put one in ANTHROPIC_API_KEY\n";
        assert_eq!(String::from_utf8(output.stderr).unwrap(), message);
        assert!(!output.status.success() && api.is_idle());
    }
}

#[test]
fn no_process_shows_the_key_in_its_environment() {
    let program = Program::start(deskhand_run(&[]));
    let request = program.api.request();
    let (parent, children) = (program.process.id(), descendants(program.process.id()));
    let environment = |pid| fs::read(format!("/proc/{pid}/environ"));
    assert!(children.iter().filter(|&&child| environment(child).is_ok()).count() >= 2);
    // Only root can read that of deskhand itself at all.
    assert_eq!(environment(parent).is_ok(), rustix::process::geteuid().is_root());
    for bytes in children.into_iter().chain([parent]).flat_map(environment) {
        assert!(!String::from_utf8_lossy(&bytes).contains(&KEY[1..]));
    }
    request.finish("Done.");
    assert!(program.end().success);
}

#[test]
fn the_terminal_shows_exactly_what_would_run_and_only_a_fresh_yes_approves() {
    let mut program = Program::on_terminal(deskhand_run(&["--confirm", "keyboard"]));
    let mut request = program.api.request();
    let probe = Probe::open(&program.display());
    program.enter("y\ny");
    wait_until("the echo", || program.printed().ends_with("y\r\ny"));
    let answers = [("a\u{202e}\u{200b}", "\n", false), ("b", "yes?\n", false), ("c", " Y\n", true)];
    for (number, (text, answer, runs)) in (1..).zip(answers) {
        request.call([rig::api::text("Now \x1b[2J"), member("type", json!({"text": text}))]);
        program.answer(number, answer);
        request = program.api.request();
        assert_eq!(as_reply(&request.results()[0]).is_error(), !runs);
    }
    wait_eq("c", || probe.text());
    assert!(program.printed().contains("| Now \\u{1b}[2J"));
    assert!(program.printed().contains("desktop?\r\ntype \"a\\u{202e}\\u{200b}\"\r\n[y/N]"));

    request.call([member("type", json!({"text": "d"}))]);
    program.answer(4, "");
    signal(program.process.id(), Signal::INT);
    assert!(program.end().stderr.contains("deskhand: interrupted"));
}

#[test]
fn a_pipe_cannot_approve() {
    let mut program = Program::start(deskhand_run(&[]));
    program.enter("y\n");
    program.api.request().call([member("key", json!({"text": "alt+F4"}))]);
    let request = program.api.request();
    let refusal = as_reply(&request.results()[0]);
    assert!(refusal.is_error() && refusal.text().contains("`deskhand run` in a terminal"));
    request.finish("I may not.");
    assert!(program.end().success);
}

/// On the host backend, since there the display outlives the run.
#[test]
fn ctrl_c_leaves_nothing_held() {
    let own = OwnDisplay::start(800, 600);
    let mut command = deskhand_run(&["--backend", "host"]);
    command.env("DISPLAY", own.display.name());
    let program = Program::start(command);
    program.api.request().call([
        member("left_mouse_down", json!({})),
        member("hold_key", json!({"text": "shift", "duration": 300})),
    ]);
    wait_eq(2, || own.display.held());
    program.process.signal_group(Signal::INT);
    let ending = program.end();
    assert_eq!(own.display.held(), 0);
    assert!(ending.stderr.ends_with("4000 output\ndeskhand: interrupted\n"), "{ending:?}");
}
