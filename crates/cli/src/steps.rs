//! Showing a run's steps on standard error.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use deskhand_agent::Event;
use deskhand_core::{
    protocol::{Action, TypedText, disrupts_line, quote_start},
    toolset::{ToolResult, ToolUse},
};

/// A person at a terminal is shown everything. A log gets no typed text, and so none of the model's
/// prose, which may quote that or the screen.
pub struct Steps {
    is_log: bool,
    /// What the latest call asks for, if it is valid.
    action: Option<Action>,
}

impl Steps {
    pub fn new() -> Self {
        Self { is_log: !io::stderr().is_terminal(), action: None }
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Said(text) if !self.is_log => {
                printable(text).lines().for_each(|it| tell(format_args!("| {it}")));
            }
            Event::Calling(call) => {
                self.action = call.parse().ok().map(|call| call.action);
                tell(format_args!("> {}", self.describe(call)));
            }
            Event::Answered(result) if result.is_error => {
                tell(format_args!("  ! {}", printable(&self.failure(result)).replace('\n', " ")));
            }
            Event::Retrying { error, delay } => {
                tell(format_args!("Retrying in {delay:.1?}: {error}"))
            }
            Event::Summarizing => {
                tell("Summarizing the conversation, to stay within the API's limits")
            }
            _ => {}
        }
    }

    fn describe(&self, call: &ToolUse) -> String {
        match &self.action {
            Some(action) if self.is_log => TypedText::Omit.describe(action),
            Some(action) => action.to_string(),
            None => quote_start(&call.name, 40),
        }
    }

    fn failure(&self, result: &ToolResult) -> String {
        match &self.action {
            _ if !self.is_log => result.text(),
            Some(action) => TypedText::Omit.sentence(&result.text(), action),
            // The reason quotes the keys that it could not read.
            None => "the call is not valid".into(),
        }
    }
}

/// Unlike `eprintln!`, it survives a terminal that has gone, so the desktop still gets closed.
pub fn tell(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// The model's prose, with whatever could command a terminal or reorder a line escaped.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for c in text.trim().replace("\r\n", "\n").chars() {
        match c {
            '\n' | '\t' => shown.push(c),
            c if disrupts_line(c) => shown.extend(c.escape_unicode()),
            c => shown.push(c),
        }
    }
    shown
}
