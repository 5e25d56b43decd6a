use std::{thread, time::Duration};

use x11rb::{connection::Connection, protocol::Event};

use crate::{
    App, Browser, Display, Editor, Engine, PATIENCE, Probe, Reply, Session, Terminal, json, pages,
    poll, wait_until,
};

/// A family of applications with its own way of reading the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolkit {
    /// xterm.
    Xterm,
    /// A terminal built on VTE.
    Vte,
    /// A text area in Java's Swing.
    Swing,
    /// Notepad, under wine.
    Wine,
    /// The Tk probe.
    Tk,
    /// Mousepad.
    Gtk,
    /// FeatherPad.
    Qt,
    /// A text area in Chromium.
    Chromium,
    /// A text area in Firefox.
    Firefox,
}

/// Somewhere to type, in any [`Toolkit`].
pub struct TextField {
    owner: Owner,
    /// What the field held when it was last read.
    seen: String,
}

enum Owner {
    Terminal(Terminal),
    Probe(Probe),
    Editor(Editor),
    Browser(Browser),
}

impl TextField {
    /// Opens an empty field that has the focus.
    pub fn open(toolkit: Toolkit, display: &Display) -> Self {
        let browser = |engine| Owner::Browser(Browser::open(engine, display, pages::TEXT));
        let owner = match toolkit {
            Toolkit::Xterm => Owner::Terminal(Terminal::open(display)),
            Toolkit::Vte => Owner::Terminal(Terminal::vte(display)),
            Toolkit::Swing => Owner::Editor(Editor::swing(display)),
            Toolkit::Wine => Owner::Editor(Editor::notepad(display)),
            Toolkit::Tk => Owner::Probe(Probe::open(display)),
            Toolkit::Gtk => Owner::Editor(Editor::gtk(display)),
            Toolkit::Qt => Owner::Editor(Editor::qt(display)),
            Toolkit::Chromium => browser(Engine::Chromium),
            Toolkit::Firefox => browser(Engine::Firefox),
        };
        Self { owner, seen: String::new() }
    }

    /// The application that owns the field.
    pub fn app(&self) -> &App {
        match &self.owner {
            Owner::Terminal(Terminal { app })
            | Owner::Probe(Probe { app, .. })
            | Owner::Editor(Editor { app })
            | Owner::Browser(Browser { app, .. }) => app,
        }
    }

    /// Types text that needs a keymap change, and freezes the application for a second at the first.
    pub fn type_with_a_stall(&self, session: &mut Session, text: &str) -> Reply {
        // A client that has not asked for XKB hears of every keymap change.
        let (watcher, _) = x11rb::connect(Some(session.display().name())).expect("the display");
        let call = session.send("type", json!({"text": text}));
        wait_until("a keymap change", || {
            matches!(watcher.poll_for_event().expect("the display"), Some(Event::MappingNotify(_)))
        });
        self.app().stop();
        thread::sleep(Duration::from_secs(1));
        self.app().resume();
        session.client.finish(call)
    }

    /// What has arrived since the last reading, once it is as long as `expected` or time is up.
    pub fn arrived(&mut self, session: &mut Session, expected: &str, limit: Duration) -> String {
        if let Owner::Editor(_) = self.owner {
            session.key("ctrl+s");
        }
        let length = self.seen.chars().count() + expected.chars().count();
        let complete =
            poll(limit, || Some(self.text()).filter(|all| all.chars().count() >= length));
        let all = complete.unwrap_or_else(|| self.text());
        let new = all.strip_prefix(&self.seen).unwrap_or(&all).to_owned();
        self.seen = all;
        new
    }

    /// Asserts that exactly this text has arrived since the last reading.
    #[track_caller]
    pub fn expect(&mut self, session: &mut Session, expected: &str) {
        assert_eq!(self.arrived(session, expected, PATIENCE), expected);
    }

    fn text(&self) -> String {
        match &self.owner {
            Owner::Terminal(terminal) => terminal.text(),
            Owner::Probe(probe) => probe.text(),
            Owner::Editor(editor) => editor.saved(),
            Owner::Browser(page) => page.eval("field.value").as_str().expect("text").to_owned(),
        }
    }
}
