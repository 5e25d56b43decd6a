//! Exact typing, as fast as the application takes it.

use std::time::{Duration, Instant};

use deskhand_keys::Key;

use super::{Operator, aim::Tabs};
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
/// The same where the application may ask about each key, which takes it longer.
const SCRIPTED_BURST: usize = 16;
/// Characters from which progress is worth reporting.
const REPORT_EVERY: usize = 1000;

struct Typing {
    chars: Vec<char>,
    keys: Vec<Key>,
    sent: usize,
    /// Characters of the caller's text that those sent stand for.
    counted: Vec<u32>,
    /// How many keys went in the latest burst.
    burst: usize,
    /// Where the keys since the last Tab or Return went.
    window: Option<Focus>,
    tabs: Tabs,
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
        let keys = chars.iter().map(|&c| Key::from_char(c)).collect();
        Self { keys, chars, sent: 0, counted, burst: 0, window: None, tabs: Tabs::default() }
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
            typing.sent = typing.sent.saturating_sub(self.aim.loss().withheld);
            let (sent, total) = typing.progress();
            let error = error.and(format!("{sent} of {total} characters were sent"));
            self.aim.loss().warn(error, sent)
        })
    }

    fn type_all(&mut self, typing: &mut Typing) -> Result<()> {
        self.refresh_keymap()?;
        self.keep_up()?;
        let short = typing.chars.len() <= SHORT_TEXT;
        let mut previous = None;
        while typing.sent < typing.chars.len() {
            self.check_running(previous)?;
            let window = self.next_target(typing)?;
            previous = Some(window);
            self.spare_approver()?;
            let scripted = window.kind != WindowKind::Plain;
            let before = typing.sent;
            if let [key] = *typing.run()
                && moves_on(&key)
            {
                self.type_break(typing, key, scripted)?;
            } else if !self.clear_way_for_keys(window, typing.run())? {
                let end = typing.sent + typing.run().len();
                self.paste(window, &String::from_iter(&typing.chars[typing.sent..end]))?;
                typing.sent = end;
                typing.burst = 1;
            } else {
                let own_delay = match self.parts.seat {
                    _ if short && scripted => SHORT_TEXT_DELAY,
                    Some(_) => REAL_DESKTOP_DELAY,
                    None => Duration::ZERO,
                };
                self.type_run(typing, scripted, self.options.typing_delay.unwrap_or(own_delay))?;
            }
            if before / REPORT_EVERY != typing.sent / REPORT_EVERY {
                let (sent, total) = typing.progress();
                self.cx.report(sent, total);
            }
        }
        // A page that has called for a prompt drops keys before the browser tells of it.
        if self.aim.is_guarded() {
            self.let_work_finish()?;
        }
        // A last key may well close its window, or open a dialog.
        if typing.burst > 1 {
            self.check_text_arrived()?;
        } else {
            self.check_none_withheld()?;
        }
        self.text_is_open = previous.is_some_and(|window| window.kind == WindowKind::Plain)
            && !typing.keys.last().is_some_and(moves_on);
        Ok(())
    }

    fn next_target(&mut self, typing: &mut Typing) -> Result<Focus> {
        // Nothing comes up inside a plain window, and the backend sends keys to no other.
        if let Some(window) = typing.window.filter(|window| window.kind == WindowKind::Plain) {
            return Ok(window);
        }
        if typing.sent > 0 {
            self.let_prompt_show(&typing.keys[typing.sent..=typing.sent])?;
        }
        Ok(*typing.window.insert(self.typing_target()?))
    }

    /// Presses a Tab or Return, and waits until the rest can follow.
    fn type_break(&mut self, typing: &mut Typing, key: Key, scripted: bool) -> Result<()> {
        let must_wait = scripted && typing.sent + 1 < typing.chars.len();
        let tab = if key == Key::TAB && must_wait { self.before_tab(&typing.tabs) } else { None };
        self.tap(&[key])?;
        typing.sent += 1;
        typing.burst = 1;
        typing.window = None;
        if must_wait && (typing.chars.len() <= SHORT_TEXT || tab.is_some()) {
            self.next_stage()?;
        } else {
            self.keep_up()?;
            if must_wait {
                self.let_work_finish()?;
            }
        }
        match tab {
            Some(tab) => self.after_tab(&mut typing.tabs, tab, &typing.chars[typing.sent..]),
            None => Ok(()),
        }
    }

    /// Types as much of the next run as one keymap reaches.
    fn type_run(&mut self, typing: &mut Typing, scripted: bool, delay: Duration) -> Result<()> {
        let (start, reached) = (typing.sent, self.reach(typing.run())?);
        if reached == 0 {
            return Err(ToolError::new("the keyboard has no spare key for the next character"));
        }
        while typing.sent < start + reached {
            if typing.sent > start {
                self.next_target(typing)?;
            }
            // Where a dialog could get the keys that are queued, no space waits behind others.
            let by_words = scripted && !self.aim.is_guarded();
            let rest = &typing.chars[typing.sent..start + reached];
            typing.burst = match rest[1..].iter().position(|&c| c == ' ') {
                _ if !delay.is_zero() => 1,
                Some(letters) if by_words && letters < SCRIPTED_BURST => 1 + letters,
                _ if scripted => rest.len().min(SCRIPTED_BURST),
                _ => rest.len(),
            };
            self.checkpoint()?;
            self.send_aimed(&[], |it| {
                // Counted first: what a stalled display has not confirmed can still arrive.
                typing.sent += typing.burst;
                it.parts.backend.type_text(&typing.chars[typing.sent - typing.burst..typing.sent])
            })?;
            if scripted {
                self.let_dialog_show()?
            } else {
                self.keep_up()?
            }
            self.last_typed = Some(Instant::now());
            if !delay.is_zero() && typing.sent < typing.chars.len() {
                self.pace(delay)?;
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
