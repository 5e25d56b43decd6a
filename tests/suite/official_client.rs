//! The official Python SDK as the client.

use std::ffi::OsStr;

use rig::{
    Value,
    http::{Server, TOKEN},
    json, project,
};

fn check(server: impl AsRef<OsStr>, mode: &str, version: &str, tools: usize) {
    let script = project::root().join("tests/python/official_client.py");
    let mut python = project::python();
    let output =
        python.arg(script).arg(server).arg(mode).env("DESKHAND_TOKEN", TOKEN).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let expected = json!({
        "version": version,
        "tools": tools,
        "image": ["image/png", 1280, 800],
        "bad call failed": true,
        "questions": 2,
        // The refused ctrl+q would be U+0011.
        "terminal": "héllo 天\u{17}\n",
    });
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), expected);
}

#[test]
fn with_a_handshake() {
    check(project::binary(), "legacy", "2025-11-25", 23);
}

#[test]
fn with_discovery() {
    check(project::binary(), "auto", "2026-07-28", 23);
}

#[test]
fn over_http_in_both_eras() {
    let server = Server::start(&[]);
    let url = format!("http://{}/mcp", server.address);
    check(&url, "legacy", "2025-11-25", 24);
    // Leaving has ended the session's desktop.
    assert_eq!(rig::process::descendants(server.pid()), [0; 0]);
    check(&url, "auto", "2026-07-28", 24);
}
