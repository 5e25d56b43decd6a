use std::fs;

use crate::{App, Display, wait_until};

/// An xterm whose input goes to a file, a character at a time.
pub struct Terminal {
    /// The xterm.
    pub app: App,
}

impl Terminal {
    /// Opens the terminal and waits until it is reading.
    pub fn open(display: &Display) -> Self {
        let app = App::open(display, "xterm", |command, _| {
            command.args(["-u8", "-e", "sh", "-c", "stty -icanon && exec cat > received"]);
        });
        wait_until("the terminal's shell", || app.home().join("received").exists());
        Self { app }
    }

    /// All that the terminal has received.
    pub fn text(&self) -> String {
        let bytes = fs::read(self.app.home().join("received")).expect("the terminal's file");
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
