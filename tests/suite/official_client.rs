//! The official Python SDK as the client.

use rig::{Value, json, project};

fn check(mode: &str, version: &str) {
    let script = project::root().join("tests/python/official_client.py");
    let output = project::python().arg(script).arg(project::binary()).arg(mode).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let expected = json!({
        "version": version,
        "tools": 17,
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
    check("legacy", "2025-11-25");
}

#[test]
fn with_discovery() {
    check("auto", "2026-07-28");
}
