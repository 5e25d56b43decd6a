//! What every backend must do. `main.rs` includes this module once for each, under its own name.

mod aim;
mod batch;
mod clipboard;
mod keyboard;
mod paste;
mod pointer;
mod reading;
mod screen;
mod sequencing;
mod settling;
mod typing;
mod windows;

use std::time::Duration;

use rig::{Backend, Probe, Session, Setup};

/// A cap on settling that even a starved machine does not reach.
const LONG_SETTLE: Duration = Duration::from_secs(20);

fn setup() -> Setup {
    Setup::new().backend(backend())
}

fn backend() -> Backend {
    match module_path!() {
        "suite::on_virtual" => Backend::Virtual,
        "suite::on_host" => Backend::Host,
        module => panic!("{module} names no backend"),
    }
}

/// For tests of what the server waits for, where the default cap would measure the machine's load.
fn patient() -> Session {
    setup().flags(&["--settle-timeout", &LONG_SETTLE.as_secs().to_string()]).start()
}

fn with_probe() -> (Session, Probe) {
    let mut session = patient();
    let probe = Probe::open(session.display());
    (session, probe)
}
