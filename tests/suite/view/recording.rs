//! `--record`.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use rig::{
    Answer, Client, Era, OwnDisplay, Probe, Session, Setup, Tab, Value, json,
    process::{self, Signal},
    project, wait_eq,
};
use tempfile::TempDir;

use super::MARKUP;

/// Version 1. Stored recordings rely on it: add to it, and change nothing.
const VERSION_1: &str = include_str!("recording-v1.jsonl");

fn recording(setup: Setup) -> (Session, TempDir) {
    let root = TempDir::new().unwrap();
    (setup.flags(&["--record", root.path().to_str().unwrap()]).start(), root)
}

fn only_folder(root: &Path) -> PathBuf {
    let mut folders: Vec<_> = fs::read_dir(root).unwrap().map(|it| it.unwrap().path()).collect();
    folders.retain(|path| path.is_dir());
    assert_eq!(folders.len(), 1, "{folders:?}");
    folders.remove(0)
}

/// The log and the page.
pub fn text_in(root: &Path) -> String {
    let folder = only_folder(root);
    ["log.jsonl", "index.html"].map(|name| fs::read_to_string(folder.join(name)).unwrap()).concat()
}

fn events_in(root: &Path) -> Vec<Value> {
    let log = fs::read_to_string(only_folder(root).join("log.jsonl")).unwrap();
    assert!(log.ends_with('\n'));
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Puts fixed values of the same type in place of those that differ from run to run.
fn steady(mut event: Value) -> String {
    let fixed = json!({
        "time": "2000-01-01T00:00:00.000Z", "deskhand": "0.0.0", "desktop": "DISPLAY=:0",
        "queued_ms": 0.0, "took_ms": 0.0,
    });
    for (name, value) in event.as_object_mut().unwrap() {
        if let Some(fixed) = fixed.get(name) {
            assert_eq!(value.is_string(), fixed.is_string());
            *value = fixed.clone();
        }
    }
    // Sentences are for people, and no part of the format.
    event.as_object_mut().unwrap().retain(|name, _| name != "notes");
    for pointer in ["/error/message", "/dangers/0"] {
        event.pointer_mut(pointer).into_iter().for_each(|sentence| *sentence = "…".into());
    }
    event.to_string()
}

#[test]
fn the_log_keeps_to_version_1() {
    let (mut session, root) = recording(Setup::new().answering(Answer::Refuse));
    let _probe = Probe::open(session.display());
    for (tool, input) in [
        ("screenshot", json!({"intent": "Look first"})),
        ("zoom", json!({"x0": 0, "y0": 0, "x1": 200, "y1": 100})),
        ("mouse_move", json!({"x": 1, "y": 2})),
        ("left_click", json!({"x": 3, "y": 4, "modifiers": "shift"})),
        ("left_click", json!({"x": 5000, "y": 4})),
        ("left_click_drag", json!({"from_x": 50, "from_y": 60, "x": 70, "y": 80})),
        ("scroll", json!({"scroll_direction": "down", "scroll_amount": 2})),
        ("type", json!({"text": "héllo"})),
        ("key", json!({"text": "ctrl+a x Return", "repeat": 2})),
        ("hold_key", json!({"text": "shift", "duration": 0.01})),
        ("wait", json!({"duration": 0.01})),
        ("key", json!({"text": "ctrl+q"})),
    ] {
        session.call(tool, input);
    }
    session.client.close();
    let log: Vec<_> = events_in(root.path()).into_iter().map(steady).collect();
    assert!(log.iter().eq(VERSION_1.lines()), "the log is now:\n{}", log.join("\n"));
}

#[test]
fn typed_text_is_left_out_unless_asked_for() {
    for asked in [false, true] {
        let flags: &[&str] = if asked { &["--record-text"] } else { &[] };
        let (mut session, root) = recording(Setup::new().flags(flags));
        let _probe = Probe::open(session.display());
        session
            .ok("type", json!({"text": "alice\thunter2\n", "intent": "Enter hunter2 to log in"}));
        session.call("type", json!({"text": "pasted-secret", "paste": true}));
        session.key("Ж shift+ф KP_7");
        session.call("clipboard", json!({"text": "copied-secret"}));
        session.call("clipboard", json!({}));
        session.call("launch", json!({"app": "no-such-program", "args": ["--key=argued-secret"]}));
        session.client.close();
        let text = text_in(root.path());
        let whole = ["pasted-secret", "copied-secret", "argued-secret"];
        for secret in ["alice", "hunter2", "Ж", "ф", "KP_7"].into_iter().chain(whole) {
            assert_eq!(text.contains(secret), asked, "{secret}");
        }
    }
}

#[test]
fn it_is_private_whole_after_a_crash_and_its_page_steps_through_it() {
    let (mut session, root) = recording(Setup::new());
    let probe = Probe::open(session.display());
    probe.mark(600, 400, 40, 0x123456);
    session.screenshot();
    session.ok("left_click", json!({"x": 620, "y": 420, "intent": MARKUP}));
    let last = session.screenshot();
    process::signal(session.client.pid(), Signal::KILL);
    session.client.wait();

    let (folder, result) = (only_folder(root.path()), events_in(root.path()).pop().unwrap());
    assert_eq!(result["call"], 4);
    let file = result["images"][0]["file"].as_str().unwrap();
    assert_eq!(fs::read(folder.join(file)).unwrap(), last.file);
    for path in fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()).chain([folder.clone()])
    {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }

    let screen = OwnDisplay::start(1440, 900);
    let tab = Tab::open(&screen.display, folder.join("index.html").to_str().unwrap());
    tab.expect_text("unfinished");
    let shown = "[picture.src.split('/').pop(), picture.naturalWidth, marks.querySelectorAll('.dot').length]";
    tab.press("Next");
    tab.press("Next");
    wait_eq(json!(["000002-1.png", 1280, 1]), || tab.eval(shown));
    assert_eq!(tab.eval("caption.textContent"), MARKUP);
    tab.press("Next");
    wait_eq(json!([file, 1280, 0]), || tab.eval(shown));
    assert_eq!(tab.eval("[window.ran, document.images.length]"), json!([null, 1]));
    assert_eq!(tab.faults(), [""; 0]);
}

#[test]
fn a_server_that_is_never_called_records_nothing() {
    let (mut session, root) = recording(Setup::new());
    session.client.tools();
    session.client.close();
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
}

#[test]
fn a_full_disk_is_reported_and_the_desktop_goes_on() {
    // A small file system that only the server, and we through procfs, can see.
    let mount = TempDir::new().unwrap();
    let mut command = project::bare("bwrap");
    command.args(["--dev-bind", "/", "/", "--size", "1000000", "--tmpfs"]).arg(mount.path());
    command.arg(project::binary()).args(["serve", "--record"]).arg(mount.path());
    let mut client = Client::start(&mut command, Era::Handshake, None);
    let server = process::descendants(client.pid())[0];
    let root = PathBuf::from(format!("/proc/{server}/root{}", mount.path().display()));
    let wait =
        |client: &mut Client| drop(client.call("computer_wait", json!({"duration": 0})).ok());
    wait(&mut client);
    wait_eq(3, || events_in(&root).len());

    fs::write(root.join("ballast"), vec![0; 1_000_000]).unwrap_err();
    client.call("computer_screenshot", json!({})).picture();
    (0..50).for_each(|_| wait(&mut client));
    rig::wait_until("the report", || client.log().contains("losing calls"));
    assert!(client.log().contains("No space left"));
    assert_eq!(client.log().matches("losing calls").count(), 1);

    fs::remove_file(root.join("ballast")).unwrap();
    wait(&mut client);
    rig::wait_until("the last result", || text_in(&root).contains(r#""call":53,"ok""#));
    let events = events_in(&root);
    let lost: u64 = events.iter().filter_map(|event| event["lost"].as_u64()).sum();
    let kept = events.iter().filter(|event| event["call"].is_u64()).count() as u64;
    assert!(lost > 0 && lost + kept == 2 * 53, "{lost} lost, {kept} kept");
    assert!(client.log().contains("losing pictures"));
    assert_eq!(only_folder(&root).read_dir().unwrap().count(), 2, "no half picture stays");
}
