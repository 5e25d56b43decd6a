//! Who gets into the view.

use std::{
    fs::{self, File},
    io::{Read, Write},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
    time::{Duration, SystemTime},
};

use rig::{
    Setup, json,
    process::{self, Signal},
    project,
    viewer::{self, Viewer},
};

const NOTICES: &str = ".local/state/deskhand/running";

fn get(address: &str, host: &str) -> String {
    let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "GET / HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn a_ticket_admits_once_and_nothing_else_does() {
    let session = Setup::new().flags(&["--view"]).start();
    let link = viewer::listing(session.home());
    let (address, ticket) = viewer::split(&link);
    assert!(address.starts_with("127.0.0.1:"));

    fs::write(session.home().join(NOTICES).join("../planted.ticket"), "").unwrap();
    let guesses = ["", "../planted", &"0".repeat(32)];
    for hello in guesses.iter().flat_map(|it| [json!({"ticket": it}), json!({"token": it})]) {
        assert!(Viewer::greet(address, hello).is_none());
    }
    assert!(Viewer::greet(address, json!({"token": ticket})).is_none());
    let token = Viewer::greet(address, json!({"ticket": ticket})).unwrap().token;
    assert!(Viewer::greet(address, json!({"ticket": ticket})).is_none());
    assert!(Viewer::greet(address, json!({"token": token})).is_some());

    let link = viewer::listing(session.home());
    let (_, ticket) = viewer::split(&link);
    let file = File::open(session.home().join(NOTICES).join(format!("{ticket}.ticket"))).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(301)).unwrap();
    assert!(Viewer::greet(address, json!({"ticket": ticket})).is_none());
}

#[test]
fn other_hosts_and_origins_are_turned_away() {
    let session = Setup::new().env("DESKHAND_VIEW", "1").start();
    let link = viewer::listing(session.home());
    let (address, _) = viewer::split(&link);
    let page = get(address, "localhost:8000");
    assert!(page.starts_with("HTTP/1.1 200") && page.contains("frame-ancestors 'none'"));
    assert!(get(address, "site.example").starts_with("HTTP/1.1 403"));

    assert!(viewer::socket(address, "localhost:8000", "http://localhost:8000").is_some());
    assert!(viewer::socket(address, "site.example", "http://site.example").is_none());
    for origin in ["http://site.example", "http://127.0.0.1:1", "null"] {
        assert!(viewer::socket(address, address, origin).is_none(), "{origin}");
    }
}

#[test]
fn the_token_is_in_no_result_log_file_or_process() {
    let mut session = Setup::new().flags(&["--view"]).start();
    let link = viewer::listing(session.home());
    let token = Viewer::open(session.home()).token;
    let mut seen = vec![session.ok("screenshot", json!({})).text(), session.client.log()];
    seen.push(get(viewer::split(&link).0, "localhost"));

    let server = session.client.pid();
    for pid in process::descendants(server).into_iter().chain([server]) {
        seen.extend(["cmdline", "environ"].iter().filter_map(|file| process::shown(pid, file)));
    }
    // The window manager's environment, at least, has really been read.
    assert!(seen.iter().any(|text| text.contains("XCOMPOSEFILE=")));
    let notices = session.home().join(NOTICES);
    assert_eq!(fs::metadata(&notices).unwrap().permissions().mode() & 0o777, 0o700);
    for file in fs::read_dir(notices).unwrap().flatten() {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        seen.push(fs::read_to_string(file.path()).unwrap());
    }
    assert!(seen.iter().all(|text| !text.contains(&token)));
}

#[test]
fn a_killed_server_is_not_listed() {
    let mut session = Setup::new().flags(&["--view-address", "localhost:0"]).start();
    assert_eq!(viewer::listing(session.home()).lines().count(), 1);
    process::signal(session.client.pid(), Signal::KILL);
    session.client.wait();
    let output = project::deskhand().arg("view").env("HOME", session.home()).output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("with --view"));
}

#[test]
fn flags_that_cannot_work_are_refused_at_the_start() {
    let session = Setup::new().flags(&["--view"]).start();
    let link = viewer::listing(session.home());
    let (taken, _) = viewer::split(&link);
    for (flags, expected) in [
        (&["--view-address", taken][..], "cannot serve the live view"),
        (&["--view-address", "somewhere"], "must be a port"),
        (&["--record", "/dev/null/folder"], "cannot record to /dev/null/folder"),
        (&["--record-text"], "needs --record"),
    ] {
        let mut command = project::deskhand();
        let output = command.arg("serve").args(flags).env("HOME", session.home()).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains(expected), "{message}");
    }
}
