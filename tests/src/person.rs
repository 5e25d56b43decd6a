//! A simulated person, and an independent record of the input that reaches a display.

use std::process::Stdio;

use x11rb::{
    protocol::{
        xproto::{self, Window},
        xtest::ConnectionExt as _,
    },
    wrapper::ConnectionExt as _,
};

use crate::{Display, Lines, Process, project, wait_eq, wait_until};

/// The keycodes of a PC keyboard that the tests name.
const KEYCODES: &[(&str, u8)] = &[
    ("1", 10),
    ("Tab", 23),
    ("y", 29),
    ("Return", 36),
    ("ctrl", 37),
    ("k", 45),
    ("shift", 50),
    ("x", 53),
    ("alt", 64),
    ("F9", 75),
];

/// Someone who sends input to a display through XTEST. On the display that a nested one is shown in,
/// that arrives as from a real mouse and keyboard.
#[derive(Clone, Copy)]
pub struct Person<'a>(pub &'a Display);

impl Person<'_> {
    /// Moves the mouse.
    pub fn move_to(self, x: u32, y: u32) {
        self.send(xproto::MOTION_NOTIFY_EVENT, 0, x, y);
    }

    /// Clicks the left button.
    pub fn click(self, x: u32, y: u32) {
        // Xephyr drops a move to where it last saw the mouse, though the agent has moved the pointer.
        self.move_to(x + 1, y);
        self.move_to(x, y);
        self.send(xproto::BUTTON_PRESS_EVENT, 1, 0, 0);
        self.send(xproto::BUTTON_RELEASE_EVENT, 1, 0, 0);
    }

    /// Clicks the middle of a window of `desk`, and waits until it has the focus.
    pub fn click_into(self, desk: &Display, window: Window) {
        let rect = desk.rect(window);
        let (x, y) = (rect.x + rect.width / 2, rect.y + rect.height / 2);
        self.click(x, y);
        // The window may have the focus already, which would say nothing about the click.
        wait_eq((x as i16, y as i16), || desk.pointer());
        wait_until("the clicked window to get the focus", || desk.active_window() == Some(window));
    }

    /// Presses keys that are joined by `+`, and releases them.
    pub fn press(self, chord: &str) {
        chord.split('+').for_each(|key| self.key(key, true));
        chord.rsplit('+').for_each(|key| self.key(key, false));
    }

    /// Presses or releases one key.
    pub fn key(self, name: &str, down: bool) {
        let (_, keycode) = KEYCODES.iter().find(|(known, _)| *known == name).expect("a known key");
        let kind = if down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT };
        self.send(kind, *keycode, 0, 0);
    }

    fn send(self, kind: u8, detail: u8, x: u32, y: u32) {
        let (connection, root) = (self.0.connection(), self.0.root());
        connection.xtest_fake_input(kind, detail, 0, root, x as i16, y as i16, 0).unwrap();
        connection.sync().unwrap();
    }
}

/// rdev, listening to a display from a process of its own.
pub struct Witness {
    lines: Lines,
    _process: Process,
}

impl Witness {
    /// Starts it, and waits until it records.
    pub fn start(display: &Display) -> Self {
        let program = project::target().join("debug/examples/witness");
        if !program.exists() {
            let build = ["build", "--quiet", "--package", "deskhand-tests", "--example", "witness"];
            assert!(project::cargo().args(build).status().expect("cargo runs").success());
        }
        let mut process = Process::spawn(display.command(program).stdout(Stdio::piped()));
        let mut lines = process.output();
        assert_eq!(lines.read().as_deref(), Some("listening"));
        Self { lines, _process: process }
    }

    /// The next event, such as `KeyPress(KeyA)` or `MouseMove { x: 1.0, y: 2.0 }`.
    pub fn event(&mut self) -> String {
        self.lines.read().expect("the witness is running")
    }

    /// The events up to and including the first that contains `last`.
    pub fn until(&mut self, last: &str) -> Vec<String> {
        let mut events = vec![self.event()];
        while events.last().is_some_and(|event| !event.contains(last)) {
            events.push(self.event());
        }
        events
    }
}
