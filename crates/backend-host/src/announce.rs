//! Telling the person that an agent has their screen, and how to stop it.

use std::{io::Write, sync::Once, thread};

use deskhand_core::{Result, keys::Chord};

use crate::system::notify;

const TITLE: &str = "Deskhand is using this screen";

/// Standard error gets it whatever the log level, and MCP clients hide that, so the desktop does too.
pub fn once(hotkey: &Chord) {
    static ANNOUNCED: Once = Once::new();
    ANNOUNCED.call_once(|| {
        let text = format!(
            "Screenshots of it go to the model's provider, and the model can use the mouse and \
             keyboard. To stop it, move the pointer to the top-left corner or press {hotkey}."
        );
        say(&format!("{TITLE}. {text}"));
        thread::spawn(move || notify(TITLE, &text).map_err(|error| say(&error.to_string())));
    });
}

/// Shows a notification that means nothing.
pub fn rehearse() -> Result<String> {
    notify("Deskhand", "This is a test of notifications.").map(|()| "sent".into())
}

fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "deskhand: {line}");
}
