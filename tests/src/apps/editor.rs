use std::fs;

use crate::{App, Display, wait_until};

const FILE: &str = "note.txt";

/// A text editor with an empty file open.
pub struct Editor {
    /// The editor.
    pub app: App,
}

impl Editor {
    /// Opens Mousepad, a GTK 3 editor.
    pub fn gtk(display: &Display) -> Self {
        let app = App::open(display, "mousepad", |command, home| {
            fs::write(home.join(FILE), "").expect("the file");
            command.args(["--disable-server", FILE]);
        });
        Self { app }
    }

    /// Opens FeatherPad, a Qt editor, set to save exactly what it was given.
    pub fn qt(display: &Display) -> Self {
        let app = App::open(display, "featherpad", |command, home| {
            let settings = home.join(".config/featherpad");
            fs::create_dir_all(&settings).expect("the settings folder");
            fs::write(settings.join("fp.conf"), "[text]\nappendEmptyLine=false\n")
                .expect("fp.conf");
            fs::write(home.join(FILE), "").expect("the file");
            command.args(["--standalone", FILE]);
        });
        // FeatherPad shows its window first, and replaces what is in it once the file has loaded.
        wait_until("FeatherPad to load its file", || display.active_title().contains(FILE));
        Self { app }
    }

    /// What the file holds now.
    pub fn saved(&self) -> String {
        // Editors replace the file when they save, so it can be missing for a moment.
        let bytes = fs::read(self.app.home().join(FILE)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
