//! A question that a timer asks while keys are being sent.

use crate::{AccessibilityBus, Backend, Form, Session, Setup, Toolkit, json};

/// It has spaces, and the letters that press Yes, No and Cancel in Qt.
const LINE: &str = "you can say no to any of it\n";

/// A desktop with a [`Form`] on it.
pub struct Scene {
    /// The form.
    pub form: Form,
    /// The server.
    pub session: Session,
    _bus: Option<AccessibilityBus>,
}

/// How one run ended.
#[derive(Debug)]
pub struct Run {
    /// Whether a key answered the question.
    pub answered: bool,
    /// The call's error, or else its result.
    pub said: String,
    /// The count in the error, and whether the error calls it uncertain.
    pub count: Option<(usize, bool)>,
    /// All that the keys would have written.
    pub meant: String,
    /// What the text area holds.
    pub arrived: String,
}

impl Scene {
    /// With `accessible`, the form's application is on an accessibility bus.
    pub fn open(backend: Backend, toolkit: Toolkit, accessible: bool) -> Self {
        let mut session = Setup::new().backend(backend).flags(&["--settle-timeout", "20"]).start();
        let needs_bus = accessible && backend == Backend::Host;
        let bus = needs_bus.then(|| AccessibilityBus::start(session.display()));
        let form = Form::open(toolkit, session.display(), accessible);
        session.screenshot();
        session.click(600, 100);
        Self { form, session, _bus: bus }
    }

    /// Sends long text, short text, a repeated key or a sequence, by turns. Each `number` has the
    /// question come at another moment. Escape ends it afterwards.
    pub fn interrupt(&mut self, number: usize) -> Run {
        let (long, short) = (LINE.repeat(60), "a y n\n".repeat(8));
        let (tool, input, meant, latest) = match number % 5 {
            0 | 3 => ("type", json!({"text": long}), long, 100),
            1 => ("type", json!({"text": short}), short, 12),
            2 => ("key", json!({"text": "Return", "repeat": 100}), "\n".repeat(100), 10),
            _ => ("key", json!({"text": "space y Return", "repeat": 20}), " y\n".repeat(20), 6),
        };
        self.form.plan_question(1 + number * 37 % latest, (number * 7 % 31) as u32);
        let said = self.session.call(tool, input).text();
        let state = self.dismiss();
        Run {
            answered: state["answers"] != json!(["dismissed"]),
            count: count_in(&said).map(|count| (count, said.contains("may be lost"))),
            arrived: state["text"].as_str().expect("text").to_owned(),
            said,
            meant,
        }
    }

    /// Looks, presses Escape, and gives the form's state once it has an answer.
    pub fn dismiss(&mut self) -> crate::Value {
        self.form.await_answer(|| {
            self.session.screenshot();
            self.session.call("key", json!({"text": "Escape"}));
        })
    }
}

impl Run {
    /// What is wrong with it, if anything is.
    pub fn fault(&self) -> Option<&'static str> {
        let arrived = self.arrived.len();
        match self.count {
            _ if self.answered => Some("the question was answered"),
            _ if !self.meant.starts_with(&self.arrived) => Some("other text arrived"),
            None if arrived < self.meant.len() => Some("text was lost in silence"),
            Some((count, _)) if arrived > count => Some("more arrived than the error says"),
            Some((count, false)) if arrived < count => Some("less arrived than the error says"),
            Some(_) if !self.said.contains("not instructions: dialog ") => {
                Some("no dialog is named")
            }
            _ => None,
        }
    }
}

/// The first number of "12 of 40".
pub fn count_in(error: &str) -> Option<usize> {
    let words: Vec<_> = error.strip_prefix("Error: ")?.split(' ').collect();
    words.windows(2).find_map(|pair| pair[0].parse().ok().filter(|_| pair[1] == "of"))
}
