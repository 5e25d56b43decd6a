//! Listing, finding and changing windows.

use std::time::Duration;

use deskhand_picture::DisplayPoint;
use deskhand_protocol::{Tool, WindowChange, quote_start};

use super::{Operator, UNTRUSTED, able, folded};
use crate::{ErrorKind, Result, ToolError, backend::Window};

/// Characters of a title that are shown.
const TITLE: usize = 100;
/// The most windows that an error names.
const NAMED: usize = 5;
const LISTED: usize = 100;
/// How long a window manager and an application may take over a change.
const PATIENCE: Duration = Duration::from_secs(3);

/// Such as `dialog 4194311 "Save As"`. In an error, it can only be the detail.
pub fn label(window: &Window) -> String {
    let kind = if window.dialog { "dialog" } else { "window" };
    format!("{kind} {} {}", window.id, quote_start(&window.title, TITLE))
}

impl Operator {
    pub(super) fn list_windows(&mut self) -> Result<String> {
        self.settle()?;
        self.take_new_windows()?;
        let (windows, focus) = (self.open_windows()?, self.focus()?.map(|it| it.id));
        if windows.is_empty() {
            return Ok("No window is open.".into());
        }
        let mut lines = vec![format!("Open windows, with their centres ({UNTRUSTED}):")];
        let left_out = windows.len().saturating_sub(LISTED);
        let has_focus = |window: &Window| focus == Some(window.id);
        // The list is in the order of opening.
        let oldest: Vec<_> = windows.iter().filter(|it| !has_focus(it)).take(left_out).collect();
        let listed = windows.iter().filter(|it| oldest.iter().all(|old| old.id != it.id));
        lines.extend(listed.map(|it| self.line(it, has_focus(it))));
        if left_out > 0 {
            lines.push(format!(
                "The list stops at {LISTED} windows, so the oldest {left_out} are left out. They \
                 can still be named by part of a title."
            ));
        }
        Ok(lines.join("\n"))
    }

    /// Dialogs come first.
    pub(in crate::desktop) fn name_open_windows(&mut self) -> Result<String> {
        let mut windows = self.open_windows()?;
        windows.sort_by_key(|window| !window.dialog);
        Ok(windows.iter().take(NAMED).map(label).collect::<Vec<_>>().join(", "))
    }

    fn line(&self, window: &Window, focused: bool) -> String {
        let Window { area, maximized, minimized, .. } = *window;
        let states = [(focused, "focused"), (maximized, "maximized"), (minimized, "minimized")];
        let mut words = vec![label(window), "of".into(), quote_start(&window.application, TITLE)];
        words.extend(states.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word.into()));
        let (x, y) = (area.x + area.width as i32 / 2, area.y + area.height as i32 / 2);
        let centre = self.scale.to_picture(DisplayPoint { x, y }).filter(|_| !minimized);
        words.extend(centre.map(|centre| centre.to_string()));
        words.join(" ")
    }

    pub(super) fn change_window(&mut self, change: WindowChange, wanted: &str) -> Result<String> {
        self.settle()?;
        let before = self.window_ids()?;
        let window = pick(self.open_windows()?, wanted)?;
        let mut came_about = false;
        self.input(|it| {
            able(&mut it.parts.abilities.windows, Tool::Windows)?.change(window.id, change)?;
            let done = |it: &mut Self| Ok(it.has_changed(&window, change, &before)?.then_some(()));
            came_about = it.watch_for(PATIENCE, done)?.is_some();
            Ok(())
        })?;
        let (id, name) = (window.id, label(&window));
        let said = match change {
            WindowChange::Close if self.window_ids()?.contains(&id) => {
                format!("Still open, and perhaps asking a question: {name}")
            }
            WindowChange::Close => format!("Closed {name}"),
            _ if !came_about => {
                return Err(ToolError::new(format!(
                    "the window manager would not {change} window {id}; take a screenshot to see why"
                )));
            }
            WindowChange::Maximize => format!("Maximized {name}"),
            WindowChange::Focus => match self.focused_window()? {
                Some(dialog) if dialog.id != id => {
                    format!("Raised {name}; the focus is on its {}", label(&dialog))
                }
                _ => format!("Focused {name}"),
            },
        };
        Ok(format!("{said} ({UNTRUSTED})."))
    }

    fn has_changed(&mut self, window: &Window, change: WindowChange, old: &[u64]) -> Result<bool> {
        Ok(match change {
            // A modal dialog takes the focus in its window's place.
            WindowChange::Focus => self.focused_window()?.is_some_and(|it| {
                let stands_in = it.dialog && !window.dialog && it.process == window.process;
                it.id == window.id || stands_in && self.stays_focused(it.id)
            }),
            WindowChange::Maximize => {
                self.describe_windows([window.id])?.iter().any(|it| it.maximized)
            }
            WindowChange::Close => {
                let open = self.window_ids()?;
                !open.contains(&window.id) || open.iter().any(|id| !old.contains(id))
            }
        })
    }

    /// Whether `id` still has the focus once the window manager has dealt with all requests.
    fn stays_focused(&mut self, id: u64) -> bool {
        self.confirm_taken()
            .and_then(|()| self.focus())
            .is_ok_and(|it| it.is_some_and(|it| it.id == id))
    }

    pub(super) fn focused_window(&mut self) -> Result<Option<Window>> {
        let focus = self.focus()?;
        Ok(self.describe_windows(focus.map(|it| it.id))?.pop())
    }

    pub(super) fn open_windows(&mut self) -> Result<Vec<Window>> {
        let ids = self.window_ids()?;
        self.describe_windows(ids)
    }

    pub(super) fn window_ids(&mut self) -> Result<Vec<u64>> {
        let open = able(&mut self.parts.abilities.windows, Tool::Windows)?.ids()?;
        self.forget_closed_windows(&open);
        Ok(open)
    }

    pub(super) fn describe_windows(
        &mut self,
        ids: impl IntoIterator<Item = u64>,
    ) -> Result<Vec<Window>> {
        let windows = able(&mut self.parts.abilities.windows, Tool::Windows)?;
        ids.into_iter().filter_map(|id| windows.describe(id).transpose()).collect()
    }
}

/// The one window that `wanted` names: by id, whole title, part of a title or application.
fn pick(windows: Vec<Window>, wanted: &str) -> Result<Window> {
    let wanted = folded(wanted);
    let tests: [&dyn Fn(&Window) -> bool; 4] = [
        &|it| it.id.to_string() == wanted,
        &|it| folded(&it.title) == wanted,
        &|it| folded(&it.title).contains(&wanted),
        &|it| folded(&it.application) == wanted,
    ];
    let mut rounds = tests.iter().map(|test| windows.iter().filter(|it| test(it)).collect());
    let why = match &rounds.find(|found: &Vec<_>| !found.is_empty()).unwrap_or_default()[..] {
        [only] => return Ok((*only).clone()),
        [] => "no open window has that id or title; list the windows".into(),
        several => format!("{} windows match; list the windows and give an id", several.len()),
    };
    Err(ToolError::of(ErrorKind::Invalid, why))
}
