//! Exact typing, as fast as the application takes it.

use std::time::{Duration, Instant};

use deskhand_keys::Key;

use super::Operator;
use crate::{
    Result, ToolError,
    backend::{Focus, WindowKind},
};

/// Text up to this long may be a code or a name, for fields that scripts watch.
const SHORT_TEXT: usize = 48;
/// What boxes that move the focus from a timer need between keys.
const SHORT_TEXT_DELAY: Duration = Duration::from_millis(30);
/// On a real desktop keys pass through an input method, which no fence reaches.
const REAL_DESKTOP_DELAY: Duration = Duration::from_millis(8);
/// Characters between two fences.
const BURST: usize = 256;
/// Characters from which progress is worth reporting.
const REPORT_EVERY: usize = 1000;

struct Typing {
    chars: Vec<char>,
    keys: Vec<Key>,
    sent: usize,
    /// Characters of the caller's text that those sent stand for.
    counted: Vec<u32>,
}

impl Typing {
    /// CRLF is one line break.
    fn new(text: &str) -> Self {
        let (mut chars, mut counted) = (Vec::new(), vec![0]);
        let mut rest = text.chars().zip(1..).peekable();
        while let Some((c, count)) = rest.next() {
            let newline = rest.next_if(|(next, _)| c == '\r' && *next == '\n');
            chars.push(c);
            counted.push(newline.map_or(count, |(_, count)| count));
        }
        Self { keys: chars.iter().map(|&c| Key::from_char(c)).collect(), chars, sent: 0, counted }
    }

    fn progress(&self) -> (usize, usize) {
        (self.counted[self.sent] as usize, self.counted[self.chars.len()] as usize)
    }

    /// The keys from here to the next Tab or Return, or that key alone.
    fn run(&self) -> &[Key] {
        let rest = &self.keys[self.sent..self.keys.len().min(self.sent + BURST)];
        &rest[..rest.iter().position(moves_on).map_or(rest.len(), |end| end.max(1))]
    }
}

/// Whether `key` may send the keys after it elsewhere.
fn moves_on(key: &Key) -> bool {
    [Key::RETURN, Key::TAB].contains(key)
}

impl Operator {
    pub fn type_text(&mut self, text: &str) -> Result<()> {
        let mut typing = Typing::new(text);
        self.type_all(&mut typing).map_err(|error| {
            let (sent, total) = typing.progress();
            error.and(format!("{sent} of {total} characters were sent"))
        })
    }

    fn type_all(&mut self, typing: &mut Typing) -> Result<()> {
        self.refresh_keymap()?;
        self.keep_up()?;
        let short = typing.chars.len() <= SHORT_TEXT;
        let mut previous = None;
        while typing.sent < typing.chars.len() {
            self.check_running(previous)?;
            let window = self.typing_target()?;
            if previous.replace(window).is_some_and(|previous| previous.id != window.id) {
                self.name_receiver()?;
            }
            self.spare_approver()?;
            let scripted = window.kind != WindowKind::Plain;
            let before = typing.sent;
            if let [key] = *typing.run()
                && moves_on(&key)
            {
                self.tap(&[key])?;
                typing.sent += 1;
                let must_wait = scripted && typing.sent < typing.chars.len();
                if must_wait && short {
                    self.next_stage()?;
                } else {
                    self.keep_up()?;
                    if must_wait {
                        self.let_work_finish()?;
                    }
                }
            } else if self.keys_would_be_misread(window, typing.run())? {
                let end = typing.sent + typing.run().len();
                self.paste(window, &String::from_iter(&typing.chars[typing.sent..end]))?;
                typing.sent = end;
            } else {
                let own_delay = match self.parts.seat {
                    _ if short && scripted => SHORT_TEXT_DELAY,
                    Some(_) => REAL_DESKTOP_DELAY,
                    None => Duration::ZERO,
                };
                self.type_run(typing, window, self.options.typing_delay.unwrap_or(own_delay))?;
            }
            if before / REPORT_EVERY != typing.sent / REPORT_EVERY {
                let (sent, total) = typing.progress();
                self.cx.report(sent, total);
            }
        }
        self.text_is_open = previous.is_some_and(|window| window.kind == WindowKind::Plain)
            && !typing.keys.last().is_some_and(moves_on);
        Ok(())
    }

    /// Types as much of the next run as one keymap reaches.
    fn type_run(&mut self, typing: &mut Typing, window: Focus, delay: Duration) -> Result<()> {
        let end = match self.reach(typing.run())? {
            0 => {
                return Err(ToolError::new("the keyboard has no spare key for the next character"));
            }
            reached => typing.sent + reached,
        };
        while typing.sent < end {
            self.checkpoint()?;
            let count = if delay.is_zero() { end - typing.sent } else { 1 };
            // Counted first: what a stalled display has not confirmed can still arrive.
            typing.sent += count;
            self.parts.backend.type_text(&typing.chars[typing.sent - count..typing.sent])?;
            self.keep_up()?;
            self.last_typed = Some(Instant::now());
            let finished = typing.sent == typing.chars.len();
            if !delay.is_zero() && !finished {
                self.pace(delay)?;
            }
            // A last key may well close its window; otherwise text would go astray.
            if !(finished && count == 1) && self.focus()?.map(|it| it.id) != Some(window.id) {
                return Err(ToolError::new(
                    "the window closed or lost the keyboard focus, and may not have all the text",
                ));
            }
        }
        Ok(())
    }

    /// The delay counts from when the key was handled, and a timer that it set gets to finish.
    fn pace(&mut self, delay: Duration) -> Result<()> {
        if delay < SHORT_TEXT_DELAY {
            return self.pause(delay);
        }
        self.let_work_finish()?;
        self.pause(delay)?;
        self.let_work_finish()
    }
}
