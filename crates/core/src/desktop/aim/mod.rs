//! Keys go only where they were aimed.
//!
//! Before keys are sent, the desktop looks where they would go, and the backend sends them only if
//! that still holds. What an application does with keys that it has already been sent is left to
//! its [`KeyFilter`](crate::backend::KeyFilter).

mod dialogs;
mod route;
mod shade;
mod tabs;

use std::time::Instant;

use deskhand_keys::Key;
use deskhand_picture::{Frame, Rect};
use deskhand_protocol::quote_start;
use shade::{Shade, is_browser};
pub use tabs::Tabs;

use super::{Operator, extras::label};
use crate::{
    Result, ToolError,
    backend::{Control, ControlKind, Filtered, Focus, Route, Window, WindowKind},
};

/// Characters of a title or a label that are shown.
const NAME: usize = 100;

const UNSEEN: &str = "a dialog has opened since your last look, so no key was sent to it; take a \
                      screenshot first";
const DIMMED: &str = "dialog over a dimmed page";
const MENU: &str = "a menu is open, and would take text for commands; press Escape to close it, or \
                    choose from it with a click or with `key`";

/// What the model can be taken to mean by its next keys.
#[derive(Default)]
pub struct Aim {
    /// The windows that were open when it last looked or sent keys; `None` before it first has.
    familiar: Option<Vec<u64>>,
    /// The look that `familiar` takes account of.
    looked: Option<Instant>,
    /// Whether its last input since that look may have been meant to open a dialog.
    pub expects_dialog: bool,
    /// Whether it has asked for a context menu, and not yet left it.
    pub asked_for_menu: bool,
    /// The screen at its last screenshot, or when it last sent keys to a browser.
    shade: Option<Shade>,
    course: Course,
}

/// Where the keys of the running action are going.
#[derive(Default)]
struct Course {
    /// What the latest look found. Keys that are only held during a click have none.
    route: Option<Route>,
    is_text: bool,
    /// The window that the text must stay in, until a Tab or Return.
    text_window: Option<u64>,
    /// The latest window to get keys, and its process.
    receiver: Option<(Focus, Option<u32>)>,
    /// Where that window is, if it is a browser's.
    browser: Option<Rect>,
    is_filtered: bool,
    /// Whether the application has shown that it asks the filter about its keys.
    asks: bool,
    /// A dialog that the model expects and has not seen, and in which only a button has the focus.
    question: Option<String>,
    loss: Loss,
}

/// What became of the last keys that were sent before an action stopped.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    /// How many never reached the application.
    pub withheld: usize,
    /// Whether it may have dropped some before those.
    pub uncertain: bool,
}

impl Loss {
    /// Keeps the model from going on from a count of `sent` that may be too high.
    pub fn warn(self, error: ToolError, sent: usize) -> ToolError {
        if !self.uncertain || sent == 0 {
            return error;
        }
        error.and("the last of those may be lost, so see what has arrived before going on")
    }
}

impl Aim {
    pub fn see(&mut self, frame: &Frame<'_>) {
        self.shade = Some(Shade::of(frame));
    }

    pub fn has_looked(&self) -> bool {
        self.looked.is_some()
    }

    /// Called after each action, with the windows that are open. True if that action was a look.
    pub fn follow_look(&mut self, last_look: Option<Instant>, open: &[u64]) -> bool {
        let is_new = self.looked != last_look;
        if is_new {
            (self.looked, self.familiar) = (last_look, Some(open.to_vec()));
            self.expects_dialog = false;
        } else if let Some(familiar) = &mut self.familiar {
            // The system gives the ids of closed windows to new ones.
            familiar.retain(|id| open.contains(id));
        }
        is_new
    }

    /// Notes a chord, or a Tab or Return in text, after which the keys may belong elsewhere.
    pub fn follow_chord(&mut self, keys: &[Key]) {
        const MENU_KEY: Key = Key::from_keysym(0xff67);
        const F10: Key = Key::from_keysym(0xffc7);
        self.expects_dialog = !self.course.is_text || keys == [Key::RETURN];
        if keys.contains(&MENU_KEY) || keys.contains(&F10) {
            self.asked_for_menu = true;
        } else if keys.contains(&Key::ESCAPE) || keys.contains(&Key::RETURN) {
            self.asked_for_menu = false;
        }
        if keys == [Key::RETURN] || keys == [Key::TAB] {
            self.course.text_window = None;
        }
    }

    /// Whether an action is in the middle of sending keys.
    pub fn is_sending(&self) -> bool {
        self.course.route.is_some()
    }

    /// Whether the application will ask before it handles the next keys.
    pub fn is_guarded(&self) -> bool {
        self.course.asks
    }

    pub fn loss(&self) -> Loss {
        self.course.loss
    }

    fn silent_browser(&self) -> Option<Rect> {
        self.course.browser.filter(|_| !self.course.asks)
    }

    fn is_unfamiliar(&self, window: u64) -> bool {
        self.familiar.as_ref().is_some_and(|familiar| !familiar.contains(&window))
    }
}

impl Operator {
    /// Begins an action that sends keys. It fails if they would answer a dialog that has opened by
    /// itself since the model last looked.
    pub fn take_aim(&mut self) -> Result<()> {
        self.end_aim();
        let open = self.open_window_ids()?;
        let focus = self.focus()?;
        self.follow_receiver(focus)?;
        let control = self.filtered().control;
        let is_untold = control.is_none();
        let window = match focus {
            Some(it) if it.kind == WindowKind::Dialog && self.aim.is_unfamiliar(it.id) => {
                self.window(it.id)?.map(|window| label(&window))
            }
            _ => None,
        };
        let inner = control.as_ref().and_then(|it| it.unseen_dialog.as_deref()).map(dialog_label);
        if let Some(dialog) = window.or(inner).filter(|_| self.aim.familiar.is_some()) {
            if !self.aim.expects_dialog {
                return Err(ToolError::new(UNSEEN).with_detail(dialog));
            }
            if control.is_some_and(|it| it.kind == ControlKind::Button) {
                // It stays unseen unless a chord is pressed in it.
                self.aim.course.question = Some(dialog);
                return Ok(());
            }
        }
        if is_untold && !self.aim.expects_dialog && self.is_dimmed()? {
            return Err(ToolError::new(UNSEEN).with_detail(DIMMED));
        }
        self.accept_windows(open)
    }

    pub fn end_aim(&mut self) {
        let course = std::mem::take(&mut self.aim.course);
        if let Some(filter) = &mut self.parts.abilities.key_filter
            && course.is_filtered
        {
            filter.stop();
        }
    }

    /// The control that has the focus, where its application tells.
    pub fn focused_control(&mut self) -> Option<Control> {
        self.filtered().control
    }

    /// Moves the filter to the window that gets the keys from now on.
    fn follow_receiver(&mut self, focus: Option<Focus>) -> Result<()> {
        let known = self.aim.course.receiver.map(|(receiver, _)| receiver.id);
        if known.is_some() && known == focus.map(|focus| focus.id) {
            return Ok(());
        }
        let window = self.name_receiver(focus)?;
        let process = window.as_ref().and_then(|window| window.process);
        let Some(focus) = focus else { return Ok(()) };
        let course = &mut self.aim.course;
        (course.receiver, course.asks) = (Some((focus, process)), false);
        course.browser = window.filter(is_browser).map(|window| window.area);
        let Some(filter) = &mut self.parts.abilities.key_filter else { return Ok(()) };
        if std::mem::take(&mut course.is_filtered) {
            filter.stop();
        }
        if let Some(process) = process.filter(|_| focus.kind != WindowKind::Plain) {
            filter.start(process, focus.kind == WindowKind::Dialog);
            course.is_filtered = true;
        }
        Ok(())
    }

    fn accept_windows(&mut self, open: Vec<u64>) -> Result<()> {
        self.aim.familiar = Some(open);
        if let Some(filter) = &mut self.parts.abilities.key_filter {
            filter.mark_seen();
        }
        if self.aim.course.browser.is_some() {
            self.aim.shade = Some(self.shade()?);
        }
        Ok(())
    }

    fn filtered(&mut self) -> Filtered {
        let course = &mut self.aim.course;
        let filter = self.parts.abilities.key_filter.as_mut().filter(|_| course.is_filtered);
        let filtered = filter.map(|filter| filter.report()).unwrap_or_default();
        course.asks = filtered.asks;
        filtered
    }

    fn open_window_ids(&mut self) -> Result<Vec<u64>> {
        self.parts.abilities.windows.as_mut().map_or(Ok(Vec::new()), |windows| windows.ids())
    }

    fn window(&mut self, id: u64) -> Result<Option<Window>> {
        self.parts.abilities.windows.as_mut().map_or(Ok(None), |windows| windows.describe(id))
    }
}

/// Such as `entry "Name"`.
fn control_label(control: &Control) -> String {
    format!("{} {}", control.role, quote_start(&control.name, NAME))
}

fn dialog_label(title: &str) -> String {
    format!("dialog {}", quote_start(title, NAME))
}
