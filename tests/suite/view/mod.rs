//! `--view`, `--vnc` and `--record`.

mod access;
mod browser;
mod doors;
mod holding;
mod orders;
mod recording;
mod vnc;

use rig::{Probe, Session, Setup};

const CTRL_W: [&str; 4] = ["+Control_L", "+w", "-w", "-Control_L"];
/// Would run if it were ever taken for markup.
const MARKUP: &str = "</script><img src=x onerror=window.ran=1><!--";

fn with_view(setup: Setup) -> (Session, Probe) {
    let mut session = setup.flags(&["--view"]).start();
    let probe = Probe::open(session.display());
    (session, probe)
}
