//! The focused window as text, and waiting for text to appear.

use std::time::{Duration, Instant};

use deskhand_protocol::{Tool, WaitFor, quote_start};

use super::{Operator, UNTRUSTED, able, folded, windows::label};
use crate::{
    Result, ToolError,
    backend::{Element, ReadRequest, Reading, Window},
};

/// How long an application may take to tell what it shows.
const PATIENCE: Duration = Duration::from_secs(5);
/// Bytes of lines in one result.
const LENGTH: usize = 24_000;
/// Characters of one name or value: a screenful.
const TEXT: usize = 8000;
/// The least time between two looks of `wait_for`.
const INTERVAL: Duration = Duration::from_millis(25);

const SILENT: &str = "application exposes no text or controls; use a screenshot";

impl Operator {
    pub(super) fn read(&mut self, find: Option<&str>) -> Result<String> {
        self.check_size()?;
        self.await_result()?;
        let nowhere =
            || ToolError::new("no window has the keyboard focus, so there is none to read");
        let window = self.focused_window()?.ok_or_else(nowhere)?;
        let heading = format!("In {} ({UNTRUSTED})", label(&window));
        let Some(reading) = self.read_window(&window, self.settler.last_change)? else {
            return Ok(format!("{heading}: the {SILENT}."));
        };
        let find = find.map(folded);
        let wanted = |element: &&Element| {
            let words = || folded(&format!("{} {}", element.role, text_of(element)));
            find.as_ref().is_none_or(|find| words().contains(find))
        };
        let mut lines = reading.elements.iter().filter(wanted).filter_map(|it| self.entry(it));
        let mut text = format!("{heading}:");
        let start = text.len();
        while text.len() < LENGTH
            && let Some(line) = lines.next()
        {
            text.extend(["\n", &line]);
        }
        match lines.count() {
            0 if text.len() == start && !reading.partial => {
                text += " nothing in view matches; it may need scrolling."
            }
            0 => {}
            more => text += &format!("\n{more} more lines are left out; narrow them with `find`."),
        }
        if reading.partial {
            text += "\nThe window is too large or too slow to read whole; a screenshot shows it.";
        }
        Ok(text)
    }

    /// Such as `entry "Name" = "Ada" focused (310, 204)`; `None` for what is off the screen.
    fn entry(&self, element: &Element) -> Option<String> {
        let mut words = vec![element.role.to_owned()];
        words.extend((!element.name.is_empty()).then(|| quote_start(&element.name, TEXT)));
        words.extend(element.value.iter().map(|value| format!("= {}", quote_start(value, TEXT))));
        words.extend(element.states.iter().map(|&state| state.to_owned()));
        words.push(self.scale.to_picture(element.at)?.to_string());
        Some(words.join(" "))
    }

    fn read_window(
        &mut self,
        window: &Window,
        changed: Option<Instant>,
    ) -> Result<Option<Reading>> {
        let reader = able(&mut self.parts.abilities.reader, Tool::Read)?;
        let (screen, deadline) = (self.scale.screen, Instant::now() + PATIENCE);
        let stop = &self.cx.cancel;
        let reading = reader.read(&ReadRequest { window, screen, changed, deadline, stop })?;
        self.checkpoint()?;
        Ok(reading)
    }

    pub(super) fn wait_for(&mut self, awaited: &WaitFor) -> Result<String> {
        let (began, end) = (Instant::now(), Instant::now() + awaited.timeout);
        loop {
            let looked = Instant::now();
            let Some(missing) = self.missing(awaited)? else {
                // An application knows its text before it has drawn it.
                self.settler.stir();
                return Ok(format!("It was there after {:.1} s.", began.elapsed().as_secs_f32()));
            };
            if looked >= end {
                return Err(ToolError::new(format!("after {:?}, {missing}", awaited.timeout)));
            }
            // Half of the application's time stays its own.
            self.wait(looked.elapsed().max(INTERVAL).min(end - looked))?;
        }
    }

    /// What is not there yet, in words that repeat nothing from the screen.
    fn missing(&mut self, awaited: &WaitFor) -> Result<Option<String>> {
        if let Some(title) = awaited.window.as_deref().map(folded)
            && !self.open_windows()?.iter().any(|it| folded(&it.title).contains(&title))
        {
            return Ok(Some("no window has that title; take a screenshot".into()));
        }
        let Some(text) = awaited.text.as_deref().map(folded) else { return Ok(None) };
        let Some(window) = self.focused_window()? else {
            return Ok(Some("no window has the keyboard focus; take a screenshot".into()));
        };
        let Some(reading) = self.read_window(&window, None)? else {
            return Ok(Some(format!("the focused {SILENT}")));
        };
        let shown = reading.elements.iter().filter(|it| self.scale.to_picture(it.at).is_some());
        let shown = folded(&shown.map(text_of).collect::<Vec<_>>().join(" "));
        let absent = "the text is not in view in the focused window; take a screenshot";
        Ok((!shown.contains(&text)).then(|| absent.into()))
    }
}

fn text_of(element: &Element) -> String {
    format!("{} {}", element.name, element.value.as_deref().unwrap_or_default())
}
