use std::{fs, path::Path};

use crate::{App, Display, PATIENCE, poll, wait_until};

const FILE: &str = "note.txt";
const UTF8_MARK: &str = "\u{feff}";

/// A text editor with an empty file open.
pub struct Editor {
    /// The editor.
    pub app: App,
}

impl Editor {
    /// Opens Mousepad, a GTK 3 editor.
    pub fn gtk(display: &Display) -> Self {
        let app = App::open(display, "mousepad", |command, home| {
            write(&home.join(FILE), "");
            // Frozen just after a save, Mousepad would take it for another program's and ask about it.
            let settings = "[org/xfce/mousepad/preferences/file]\nmonitor-changes=false\n";
            write(&home.join(".config/glib-2.0/settings/keyfile"), settings);
            command.env("GSETTINGS_BACKEND", "keyfile").args(["--disable-server", FILE]);
        });
        Self { app }
    }

    /// Opens FeatherPad, a Qt editor, set to save exactly what it was given.
    pub fn qt(display: &Display) -> Self {
        let app = App::open(display, "featherpad", |command, home| {
            write(&home.join(".config/featherpad/fp.conf"), "[text]\nappendEmptyLine=false\n");
            write(&home.join(FILE), "");
            command.args(["--standalone", FILE]);
        });
        // FeatherPad shows its window first, and replaces what is in it once the file has loaded.
        wait_until("FeatherPad to load its file", || display.active_title().contains(FILE));
        Self { app }
    }

    /// Opens a Swing text area, which saves every change by itself.
    pub fn swing(display: &Display) -> Self {
        let app = App::open(display, "java", |command, home| {
            write(&home.join("Field.java"), include_str!("Field.java"));
            command.args(["-XX:TieredStopAtLevel=1", "Field.java"]);
        });
        wait_until("the text area to get the focus", || app.home().join(FILE).exists());
        Self { app }
    }

    /// Opens Notepad in a new Windows under wine, which ends when its last program has.
    pub fn notepad(display: &Display) -> Self {
        let app = App::start(display, "wine", |command, home| {
            write(&home.join(FILE), UTF8_MARK);
            // Without this, wine offers to download .NET and a browser engine.
            command.env("WINEDLLOVERRIDES", "mscoree,mshtml=").args(["notepad.exe", FILE]);
        });
        let is_open = || display.active_title().contains(FILE).then_some(());
        poll(5 * PATIENCE, is_open).expect("Notepad opens");
        Self { app }
    }

    /// What the file holds now.
    pub fn saved(&self) -> String {
        // Editors replace the file when they save, so it can be missing for a moment.
        let bytes = fs::read(self.app.home().join(FILE)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        // Notepad's own marks and line ends.
        text.strip_prefix(UTF8_MARK).map_or(text.to_string(), |text| text.replace("\r\n", "\n"))
    }
}

fn write(path: &Path, contents: &str) {
    fs::create_dir_all(path.parent().expect("a folder")).expect("the folder can be made");
    fs::write(path, contents).expect("the file can be written");
}
