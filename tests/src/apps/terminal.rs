use std::fs;

use crate::{App, Display, wait_until};

/// A terminal whose input goes to a file, a character at a time.
pub struct Terminal {
    /// The terminal.
    pub app: App,
}

impl Terminal {
    /// Opens xterm and waits until it is reading.
    pub fn open(display: &Display) -> Self {
        Self::reading(display, "xterm", &["-u8", "-e"])
    }

    /// The same with Sakura, which is built on GNOME's terminal widget.
    pub fn vte(display: &Display) -> Self {
        Self::reading(display, "sakura", &["-e"])
    }

    fn reading(display: &Display, program: &str, flags: &[&str]) -> Self {
        let app = App::open(display, program, |command, home| {
            fs::write(home.join("read"), "stty -icanon && exec cat > received").expect("a script");
            command.args(flags).args(["sh", "read"]);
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
