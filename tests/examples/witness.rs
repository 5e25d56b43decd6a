//! Prints each input event that rdev sees on `DISPLAY`. It is a program of its own because rdev
//! cannot stop listening, and ends its process when the display goes.

#![allow(clippy::print_stdout, reason = "the output is the record")]

use std::{env, process::Command, sync::mpsc, thread, time::Duration};

use rdev::{Button, EventType};

/// A button that no application knows.
const SIGNAL: Button = Button::Unknown(10);

fn main() {
    if env::args().nth(1).is_some() {
        for event in [EventType::ButtonPress(SIGNAL), EventType::ButtonRelease(SIGNAL)] {
            rdev::simulate(&event).expect("XTEST");
        }
        return;
    }
    let (events, seen) = mpsc::channel();
    thread::spawn(|| rdev::listen(move |event| _ = events.send(event.event_type)));
    // rdev does not say when it has started, so it must be seen to see.
    while seen.recv_timeout(Duration::from_millis(20)).is_err() {
        // From another process: Xlib corrupts its heap if two threads connect at once.
        let signal = Command::new(env::current_exe().expect("a path")).arg("signal").status();
        assert!(signal.expect("this program").success());
    }
    println!("listening");
    for event in seen {
        if !matches!(event, EventType::ButtonPress(SIGNAL) | EventType::ButtonRelease(SIGNAL)) {
            println!("{event:?}");
        }
    }
}
