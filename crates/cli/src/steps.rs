//! Showing a run's steps on standard error.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use deskhand_agent::Event;
use deskhand_core::{
    protocol::{Action, quote_start},
    toolset::ToolUse,
};

pub fn show(event: Event) {
    match event {
        Event::Said(text) => printable(text).lines().for_each(|it| tell(format_args!("| {it}"))),
        Event::Calling(call) => tell(format_args!("> {}", describe(call))),
        Event::Answered(result) if result.is_error => {
            tell(format_args!("  ! {}", printable(&result.text()).replace('\n', " ")));
        }
        Event::Retrying { error, delay } => tell(format_args!("Retrying in {delay:.1?}: {error}")),
        Event::Summarizing => tell("Summarizing the conversation, to stay within the API's limits"),
        _ => {}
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
            '\0'..' ' | '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown.extend(c.escape_unicode());
            }
            c => shown.push(c),
        }
    }
    shown
}

/// Typed text is shown to a person, and kept out of a log.
fn describe(call: &ToolUse) -> String {
    let is_log = !io::stderr().is_terminal();
    match call.parse().map(|call| call.action) {
        Ok(action) if is_log && carries_text(&action) => action.tool().to_string(),
        Ok(action) => action.to_string(),
        Err(_) => quote_start(&call.name, 40),
    }
}

fn carries_text(action: &Action) -> bool {
    matches!(action, Action::Type(_)) || !action.tool().is_member()
}
