//! Who gets in, and what stays secret.

use std::{net::TcpListener, process::Stdio};

use rig::{
    Era,
    http::{Agent, Connection, Server, TOKEN},
    json,
    process::descendants,
    project, wait_for,
};

use super::ERAS;

const PING: &str = r#"{"jsonrpc":"2.0","id":"ping","method":"ping"}"#;

/// The status and text that a ping in a session gets, with one header replaced or left out.
fn ping_with(server: &Server, name: &str, value: Option<&str>) -> (u16, String) {
    let mut headers: Vec<(&str, _)> = server.connect(Era::Handshake).headers();
    headers.push(("Content-Length", PING.len().to_string()));
    headers.retain(|(other, _)| *other != name);
    headers.extend(value.map(|value| (name, value.to_owned())));
    let mut connection = Connection::to(server.address);
    connection.send("POST /mcp", &headers, PING);
    (connection.status(), connection.text())
}

fn refusal_of(flags: &[&str], token: &str) -> String {
    let mut command = project::deskhand();
    command.arg("serve").args(flags).env("DESKHAND_TOKEN", token).stdin(Stdio::null());
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn only_the_whole_token_gets_in() {
    let server = Server::start(&[]);
    let status = |value: Option<&str>| ping_with(&server, "Authorization", value).0;
    assert_eq!(status(Some(&format!("bearer  {TOKEN}"))), 200);
    assert_eq!(status(None), 401);
    let (short, long) = (format!("Bearer {}", &TOKEN[..8]), format!("Bearer {TOKEN}x"));
    for wrong in [&short, &long, "Bearer ", TOKEN, &format!("Basic {TOKEN}")] {
        assert_eq!(status(Some(wrong)), 401, "{wrong}");
    }
}

#[test]
fn a_token_is_generated_and_shown_once() {
    let server = Server::of(project::deskhand().args(["serve", "--http", "0"]));
    assert!(server.address.ip().is_loopback());
    let token = wait_for("the token", || {
        Some(server.log().split_once("Bearer ")?.1.split_once('\n')?.0.to_owned())
    });
    let mut agent = Agent::connect(server.address, &token, Era::Handshake, None);
    agent.call("screenshot", json!({})).ok();
    assert_eq!((token.len(), server.log().matches(&token).count()), (32, 1));
}

#[test]
fn a_token_from_a_file_may_end_in_a_newline() {
    let mut command = project::deskhand();
    command.arg("serve").env("DESKHAND_HTTP", "localhost:0");
    Server::of(command.env("DESKHAND_TOKEN", format!("{TOKEN}\r\n"))).connect(Era::Stateless);
}

#[test]
fn bad_settings_are_refused_at_the_start() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for (flags, token, expected) in [
        (&["--http", "0.0.0.0:0"][..], "hunter2", "at least 16"),
        (&["--http", "0"], "hunter2 hunter2", "no spaces"),
        (&["--http", &port], TOKEN, "cannot listen"),
        (&["--http", "70000"], TOKEN, "must be a port"),
        (&["--http", "0", "--max-desktops", "0"], TOKEN, "1..=512"),
        (&["--http", "0", "--idle-timeout", "soon"], TOKEN, "such as 90s"),
        (&["--http", "0", "--allow-host", "*.example.org"], TOKEN, "whole host name"),
    ] {
        let refusal = refusal_of(flags, token);
        assert!(refusal.contains(expected) && !refusal.contains(token), "{refusal}");
    }
}

#[test]
fn other_sites_are_refused() {
    let server = Server::start(&["--allow-host", "Desk.Example.org, https://app.example.org/"]);
    let own = format!("http://{}", server.address);
    for (name, value, status) in [
        ("Host", "localhost:1", 200),
        ("Host", "[::1]:1", 200),
        ("Host", "desk.example.org:443", 200),
        ("Host", "other.example.org", 403),
        ("Host", "localhost.example.org", 403),
        ("Origin", &own, 200),
        ("Origin", "https://app.example.org", 200),
        ("Origin", "https://other.example.org", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
    ] {
        let (got, text) = ping_with(&server, name, Some(value));
        assert_eq!(got, status, "{name}: {value}");
        assert!(status == 200 || text.contains("--allow-host"), "{text}");
    }
}

#[test]
fn health_needs_no_token_and_starts_nothing() {
    let server = Server::start(&[]);
    for (request, status) in [("GET /healthz", 200), ("GET /", 404), ("GET /mcp", 401)] {
        let mut connection = Connection::to(server.address);
        connection.send(request, &[("Host", "localhost".into())], "");
        assert_eq!(connection.status(), status, "{request}");
    }
    assert_eq!(descendants(server.pid()), [0; 0]);
}

#[test]
fn an_oversized_body_is_refused_before_it_is_sent() {
    let server = Server::start(&[]);
    let (status, text) = ping_with(&server, "Content-Length", Some("1000000000"));
    assert_eq!((status, text.contains("32 MiB")), (413, true), "{text}");
}

#[test]
fn a_body_of_too_many_values_is_refused() {
    let server = Server::start(&[]);
    let mut call =
        server.connect(Era::Stateless).send("batch", json!({"actions": vec![0; 200_000]}));
    assert_eq!(call.connection.status(), 413);
}

#[test]
fn secrets_stay_out_of_the_log_and_out_of_child_processes() {
    let server = Server::start(&["--log", "trace"]);
    for era in ERAS {
        let mut agent = server.connect(era);
        agent.open();
        agent.call("screenshot", json!({})).ok();
        let family = descendants(server.pid());
        let environments: Vec<_> =
            family.iter().filter_map(|&pid| rig::process::shown(pid, "environ")).collect();
        // The window manager's, at least, has really been read.
        assert!(environments.iter().any(|it| it.contains("DISPLAY=")), "{environments:?}");
        assert!(!environments.concat().contains(TOKEN));
        agent.call("desktop", json!({"action": "close"})).ok();
        agent.call("screenshot", json!({})).error();
        let log = server.log();
        assert!(log.contains("screenshot"), "{log}");
        for secret in [Some(TOKEN), agent.handle.as_deref(), agent.session()].iter().flatten() {
            assert!(!log.contains(secret), "{log}");
        }
    }
}
