//! Applications that the server launches on a virtual desktop.

mod closing;
mod confinement;
mod entries;
mod faults;
mod launching;
mod machines;
mod menus;
mod network;
mod pasting;
mod presets;
mod reading;
mod snaps;
mod tasks;
mod ways_out;

use std::{fs, path::Path};

use rig::{Session, Setup, json, wait_for};
use tempfile::TempDir;

/// For [`Setup::through`]: the server is not root, whoever runs the tests. Every system has user 1.
const PLAIN_USER: &[&str] = &["unshare", "--map-user=1", "--map-group=1"];

/// With a cap on settling that even a starved machine does not reach.
fn patient(setup: Setup) -> Setup {
    setup.flags(&["--settle-timeout", "20"])
}

/// For a browser that is to reach a [`Website`](rig::website::Website).
fn browsing(setup: Setup) -> Setup {
    patient(setup).flags(&["--allow-net", "localhost"])
}

/// A session whose applications can write in the folder that comes with it.
fn sharing(setup: Setup) -> (Session, TempDir) {
    let folder = TempDir::new().unwrap();
    (patient(setup).flags(&["--share", folder.path().to_str().unwrap()]).start(), folder)
}

/// What `script` prints in a launched terminal. `shared` must be open to it.
fn in_terminal(session: &mut Session, shared: &Path, script: &str) -> String {
    let (unfinished, output) = (shared.join("unfinished"), shared.join("output"));
    let script = format!("({script}) >{unfinished:?} 2>&1; mv {unfinished:?} {output:?}; read end");
    session.ok("launch", json!({"app": "xterm", "args": ["-e", "sh", "-c", script]}));
    let text = wait_for("the script's output", || fs::read_to_string(&output).ok());
    fs::remove_file(output).unwrap();
    text
}

/// The home that the result of a launch names.
fn home_in(text: &str) -> &Path {
    Path::new(text.split_once("Its home is ").unwrap().1.split_once(", ").unwrap().0)
}

#[test]
fn all_six_are_listed_in_under_16_kb_with_room_for_a_desktop_argument() {
    let tools = Setup::new().start().client.tools();
    assert_eq!(tools.len(), 23);
    let size = json!({"tools": tools}).to_string().len();
    assert!(size < 13_000, "{size}");
}
