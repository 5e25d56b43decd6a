use std::{
    cell::RefCell,
    fs,
    io::Write,
    process::{ChildStdin, Stdio},
    time::Duration,
};

use serde_json::{Value, json};

use super::be_accessible;
use crate::{App, Browser, Display, Engine, Lines, Toolkit, pages, poll, wait_for, wait_until};

const NUDGE: Duration = Duration::from_secs(5);

/// A form that fills the screen and can ask "Delete all?" from a timer, in GTK, Qt or a browser.
///
/// Its three rows are a text area that has the focus, a field that offers `apple pie` and `apricot`
/// as completions, and a choice of `Red` and `Blue`.
pub struct Form(Owner);

enum Owner {
    Script { _app: App, pipes: RefCell<(ChildStdin, Lines)> },
    Page(Browser),
}

impl Form {
    /// Opens the form. With `accessible`, its application joins the display's accessibility bus.
    pub fn open(toolkit: Toolkit, display: &Display, accessible: bool) -> Self {
        let page = |engine| Browser::start(engine, display, pages::QUESTION, accessible);
        let script = match toolkit {
            Toolkit::Chromium => return Self(Owner::Page(page(Engine::Chromium))),
            Toolkit::Firefox => return Self(Owner::Page(page(Engine::Firefox))),
            Toolkit::Gtk => include_str!("form_gtk.py"),
            Toolkit::Qt => include_str!("form_qt.py"),
            other => panic!("there is no form in {other:?}"),
        };
        // The system's interpreter, for which the toolkits' bindings are installed.
        let mut app = App::open(display, "/usr/bin/python3", |command, home| {
            fs::write(home.join("form.py"), script).expect("the script");
            command.arg("form.py").stdin(Stdio::piped()).stdout(Stdio::piped());
            be_accessible(command, accessible);
        });
        let pipes = RefCell::new((app.process.input(), app.process.output()));
        let screen = display.rect(display.root());
        wait_until("the form to fill the screen", || {
            display.active_window().is_some_and(|window| display.rect(window) == screen)
        });
        Self(Owner::Script { _app: app, pipes })
    }

    /// Empties the text area. The question comes `delay` ms after it holds `after` characters.
    pub fn plan_question(&self, after: usize, delay: u32) {
        self.obey(&json!({"after": after, "delay": delay, "menu": false}));
    }

    /// The same for a menu whose one command has the mnemonic `e`. Only GTK has it.
    pub fn plan_menu(&self, after: usize, delay: u32) {
        self.obey(&json!({"after": after, "delay": delay, "menu": true}));
    }

    /// Its `text`, `fruit` and `colour`, and its `answers`: `dismissed` for Escape, or `answered`.
    /// A page tells nothing while its question is open.
    pub fn state(&self) -> Value {
        self.obey(&Value::Null)
    }

    /// Its state once it has an answer. `nudge` is repeated: the question may still be opening.
    pub fn await_answer(&self, mut nudge: impl FnMut()) -> Value {
        if let Owner::Page(page) = &self.0 {
            page.site.run("answered()");
        }
        wait_for("an answer", || {
            nudge();
            match &self.0 {
                Owner::Page(page) => page.site.value_within(NUDGE),
                Owner::Script { .. } => {
                    poll(NUDGE, || Some(self.state()).filter(|it| it["answers"] != json!([])))
                }
            }
        })
    }

    fn obey(&self, order: &Value) -> Value {
        match &self.0 {
            Owner::Page(page) => page.eval(&format!("obey({order})")),
            Owner::Script { pipes, .. } => {
                let (input, output) = &mut *pipes.borrow_mut();
                input.write_all(format!("{order}\n").as_bytes()).expect("the form is running");
                serde_json::from_str(&output.read().expect("the form answers")).expect("JSON")
            }
        }
    }
}
