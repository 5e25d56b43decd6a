//! The host backend on X11, with a simulated person at the screen.

mod focus;
mod input_method;
mod kill_switch;
mod paste;
mod screen;
mod sharing;
mod start;
mod takeover;

use rig::{OwnDisplay, Person, Session, Setup, wait_eq};

const TOOK_OVER: &str = "the user took over";
const STOPPED: &str = "kill switch";

fn desk() -> OwnDisplay {
    OwnDisplay::nested(1280, 800)
}

fn agent(desk: &OwnDisplay) -> Session {
    Setup::new().on_host(&desk.display).start()
}

/// Moves the person's mouse, and waits until the screen has that.
fn person_moves(desk: &OwnDisplay, x: u32, y: u32) {
    Person::move_to(desk.person(), x, y);
    wait_eq((x as i16, y as i16), || desk.display.pointer());
}
