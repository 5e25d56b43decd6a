//! Real applications that can say what they received.

mod browser;
mod editor;
mod field;
mod form;
mod input_method;
mod probe;
mod tab;
mod terminal;

use std::{
    path::Path,
    process::{Command, Stdio},
};

pub use browser::{Browser, Engine};
pub use editor::Editor;
pub use field::{TextField, Toolkit};
pub use form::Form;
pub use input_method::InputMethod;
pub use probe::Probe;
pub use tab::Tab;
use tempfile::TempDir;
pub use terminal::Terminal;

use crate::{
    Display, Process,
    process::{Signal, descendants},
    wait_until,
};

/// Any program on a display, with a home of its own and no session bus.
pub struct App {
    process: Process,
    home: TempDir,
}

impl App {
    /// Starts a program. `prepare` gets its command and its home, which is also its working folder.
    pub fn start(
        display: &Display,
        program: &str,
        prepare: impl FnOnce(&mut Command, &Path),
    ) -> Self {
        let home = TempDir::new().expect("a temporary folder");
        let mut command = display.command(program);
        command
            .envs(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, home.path())))
            .env("LANG", "C.UTF-8")
            .env("DBUS_SESSION_BUS_ADDRESS", "disabled:")
            .env("GSETTINGS_BACKEND", "memory")
            .env("NO_AT_BRIDGE", "1")
            .envs(display.variables.clone())
            .current_dir(&home)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        prepare(&mut command, home.path());
        Self { process: Process::spawn(&mut command), home }
    }

    /// Starts a program and waits until a window of its own has the focus.
    #[track_caller]
    pub fn open(
        display: &Display,
        program: &str,
        prepare: impl FnOnce(&mut Command, &Path),
    ) -> Self {
        let app = Self::start(display, program, prepare);
        wait_until(&format!("{program} to get the focus"), || {
            let window = display.active_window().filter(|w| display.windows().contains(w));
            window
                .and_then(|window| display.owner(window))
                .is_some_and(|owner| owner == app.pid() || descendants(app.pid()).contains(&owner))
        });
        app
    }

    /// The process id.
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// The program's home and working folder.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Freezes the program, as a debugger or a starved machine would.
    pub fn stop(&self) {
        self.process.signal_group(Signal::STOP);
    }

    /// Lets a stopped program go on.
    pub fn resume(&self) {
        self.process.signal_group(Signal::CONT);
    }
}

/// With `accessible`, has a program join the accessibility bus that its display announces.
fn be_accessible(command: &mut Command, accessible: bool) {
    if accessible {
        let switches =
            ["ACCESSIBILITY_ENABLED", "GNOME_ACCESSIBILITY", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON"];
        command.env_remove("NO_AT_BRIDGE").envs(switches.map(|name| (name, "1")));
    }
}
