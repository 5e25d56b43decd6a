//! Keys go only where they were aimed.
//!
//! Before keys are sent, the desktop looks where they would go, and the backend sends them only if
//! that still holds. What an application does with keys that it has already been sent is left to
//! its [`KeyFilter`](crate::backend::KeyFilter).

use std::time::{Duration, Instant};

use deskhand_keys::Key;
use deskhand_picture::{Frame, Rect};
use deskhand_protocol::quote_start;

use super::{
    Operator,
    extras::label,
    shade::{Shade, is_browser},
};
use crate::{
    Result, ToolError,
    backend::{
        Control, ControlKind, Filtered, Focus, Grabber, Intruder, PopupKind, Route, Window,
        WindowKind,
    },
};

/// How long another application's grab of the keyboard is waited out.
const SHORT_GRAB: Duration = Duration::from_secs(1);
/// How long a dialog that has begun to open gets to show its title.
const OPENING: Duration = Duration::from_secs(2);
/// How often the keyboard may move between a look and its keys.
const ATTEMPTS: usize = 10;
/// Characters of a title or a label that are shown.
const NAME: usize = 100;

const UNSEEN: &str = "a dialog has opened since your last look, so no key was sent to it; take a \
                      screenshot first";
const DIALOG: &str = "a dialog took the keyboard, so the keys stopped; take a screenshot";
const DIMMED: &str = "dialog over a dimmed page";
const MENU: &str = "a menu is open, and would take text for commands; press Escape to close it, or \
                    choose from it with a click or with `key`";
const GRABBED: &str =
    "another application has grabbed the keyboard; press Escape or close it first";
const LOST_FOCUS: &str = "the window closed or lost the keyboard focus; take a screenshot";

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

    /// The window that text would go to. It fails if that is nowhere, or not where it was aimed.
    pub fn typing_target(&mut self) -> Result<Focus> {
        if let Some(dialog) = self.aim.course.question.take() {
            return Err(ToolError::new(UNSEEN).with_detail(dialog));
        }
        self.aim.course.is_text = true;
        self.aim.expects_dialog = false;
        let grabbed = self.await_own_keyboard()?;
        let focus = self.focus()?;
        self.check_for_dialog(focus)?;
        self.check_text_window(focus)?;
        let nowhere = "no window has the keyboard focus; click where the text should go";
        let focus = focus.ok_or_else(|| ToolError::new(nowhere))?;
        self.follow_receiver(Some(focus))?;
        if self.is_in_menu()? {
            self.aim.course.loss.uncertain = !self.aim.course.asks;
            return Err(ToolError::new(MENU));
        }
        self.aim.course.text_window = Some(focus.id);
        self.aim.course.route = Some(Route { window: Some(focus.id), grabbed });
        Ok(focus)
    }

    /// Looks where the next chord would go. The first of an action may go to another application's
    /// grab, since it may be the way to end it, and so may the rest while that lasts.
    pub fn aim_chord(&mut self) -> Result<Option<Focus>> {
        if self.aim.course.question.take().is_some() {
            let open = self.open_window_ids()?;
            self.accept_windows(open)?;
        }
        let grabbed = match self.aim.course.route {
            Some(Route { grabbed: false, .. }) => self.await_own_keyboard()?,
            _ => {
                let grabber = self.keyboard_grabber()?;
                if grabber == Some(Grabber::Other) {
                    self.note("Another application had grabbed the keyboard, so the keys went to it and not to the focused window.");
                }
                grabber.is_some()
            }
        };
        let focus = self.focus()?;
        self.check_for_dialog(focus)?;
        self.follow_receiver(focus)?;
        self.aim.course.route = Some(Route { window: focus.map(|it| it.id), grabbed });
        Ok(focus)
    }

    /// Runs `send` at a moment when keys can go nowhere but where they were aimed. Applications
    /// stand still meanwhile, so it must do nothing but hand `chord`, or text, to the backend.
    pub fn send_aimed(
        &mut self,
        chord: &[Key],
        send: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        for _ in 0..ATTEMPTS {
            let Some(route) = self.aim.course.route else { return send(self) };
            if self.parts.backend.pin_keyboard(route)? {
                let sent = send(self);
                return sent.and(self.parts.backend.unpin_keyboard());
            }
            self.keep_up()?;
            if self.aim.course.is_text {
                self.typing_target()?;
            } else {
                self.aim_chord()?;
            }
            self.spare_approver_from(chord)?;
        }
        Err(ToolError::new("the keyboard focus keeps moving; take a screenshot"))
    }

    /// After the last keys of an action: fails if any was withheld. A dialog that they have opened
    /// is no fault.
    pub fn check_none_withheld(&mut self) -> Result<()> {
        if self.filtered().withheld == 0 {
            return Ok(());
        }
        self.check_for_dialog(None)
    }

    /// After a last burst of text, whose end may have been lost to whatever came up meanwhile.
    pub fn check_text_arrived(&mut self) -> Result<()> {
        let (focus, filtered) = (self.focus()?, self.filtered());
        if filtered.exact && filtered.withheld == 0 {
            return Ok(());
        }
        let stayed = self.check_for_dialog(focus).and_then(|()| self.check_text_window(focus));
        let Loss { withheld, uncertain } = self.aim.loss();
        match stayed {
            Err(error) if error.detail().is_some() && withheld == 0 && !uncertain => Ok(()),
            stayed => stayed,
        }
    }

    /// Before `keys` that follow others: a browser that tells nothing gets to draw its prompt.
    pub fn let_prompt_show(&mut self, keys: &[Key]) -> Result<()> {
        let may_answer = |key: &Key| *key == Key::RETURN || key.to_char() == Some(' ');
        if self.aim.silent_browser().is_none() || !keys.iter().any(may_answer) {
            return Ok(());
        }
        // It may have asked about the keys so far.
        if !self.filtered().asks {
            self.settler.stir();
            self.settle()?;
            self.settler.stir();
        }
        Ok(())
    }

    /// When the application has stalled: the keys in its queue arrive unless it has opened a dialog.
    pub fn doubt_queued_keys(&mut self) {
        self.aim.course.loss.uncertain |= self.filtered().intruder.is_some();
    }

    /// The control that has the focus, where its application tells.
    pub fn focused_control(&mut self) -> Option<Control> {
        self.filtered().control
    }

    /// Fails if a dialog or a menu has taken the keyboard since the action began, or is about to.
    pub fn check_for_dialog(&mut self, focus: Option<Focus>) -> Result<()> {
        if self.filtered().intruder.is_some() {
            return Err(self.explain_intruder()?);
        }
        if self.is_dimmed()? {
            self.aim.course.loss.uncertain = true;
            self.aim.expects_dialog = false;
            return Err(ToolError::new(DIALOG).with_detail(DIMMED));
        }
        let Some(window) = self.new_dialog(focus)? else { return Ok(()) };
        self.release_keys()?;
        // An application drops or diverts the keys that it has yet to handle when it opens one.
        self.aim.course.loss.uncertain = self.is_of_receiver(&window);
        if self.aim.course.loss.uncertain && self.aim.course.is_filtered {
            self.keep_up()?;
            if self.filtered().intruder.is_some() {
                return Err(self.explain_intruder()?);
            }
        }
        self.aim.expects_dialog = false;
        Err(ToolError::new(DIALOG).with_detail(label(&window)))
    }

    /// Waits until the keys on their way have been withheld, and the dialog can be named.
    fn explain_intruder(&mut self) -> Result<ToolError> {
        self.release_keys()?;
        self.keep_up()?;
        self.watch_for(OPENING, |it| {
            Ok(it.filtered().intruder.filter(|found| *found != Intruder::Dialog(None)))
        })?;
        // The window manager gets to list it.
        self.keep_up()?;
        let Filtered { intruder, withheld, exact, .. } = self.filtered();
        self.aim.course.loss = Loss { withheld, uncertain: !exact };
        self.aim.expects_dialog = false;
        let Some(Intruder::Dialog(title)) = intruder else { return Ok(ToolError::new(MENU)) };
        let detail = match self.new_dialog(None)? {
            Some(window) if !window.title.is_empty() => label(&window),
            _ => dialog_label(&title.unwrap_or_default()),
        };
        Ok(ToolError::new(DIALOG).with_detail(detail))
    }

    /// A dialog that has opened during the action, and has the focus or blocks the receiver. For
    /// text, any new window that has the focus counts.
    fn new_dialog(&mut self, focus: Option<Focus>) -> Result<Option<Window>> {
        for id in self.open_window_ids()? {
            if self.aim.is_unfamiliar(id)
                && let Some(window) = self.window(id)?
            {
                let has_focus = focus.is_some_and(|focus| focus.id == id);
                let intrudes = if window.dialog {
                    has_focus || self.is_of_receiver(&window)
                } else {
                    has_focus && self.aim.course.is_text
                };
                if intrudes {
                    return Ok(Some(window));
                }
            }
        }
        Ok(None)
    }

    fn is_of_receiver(&self, window: &Window) -> bool {
        self.aim.course.receiver.is_some_and(|(_, process)| process == window.process)
    }

    fn check_text_window(&mut self, focus: Option<Focus>) -> Result<()> {
        let Some(window) = self.aim.course.text_window else { return Ok(()) };
        if focus.is_some_and(|focus| focus.id == window) {
            return Ok(());
        }
        self.aim.course.loss.uncertain = !self.open_window_ids()?.contains(&window);
        Err(ToolError::new(LOST_FOCUS))
    }

    /// Waits out another application's short grab, and says whether the focused one has a grab.
    fn await_own_keyboard(&mut self) -> Result<bool> {
        let own = self.watch_for(SHORT_GRAB, |it| {
            if it.keyboard_grabber()?.is_none() {
                return Ok(Some(false));
            }
            // A menu grabs the keyboard before it shows.
            it.keep_up()?;
            Ok(match it.keyboard_grabber()? {
                None => Some(false),
                Some(Grabber::Focused) => Some(true),
                Some(Grabber::Other) => None,
            })
        })?;
        own.ok_or_else(|| ToolError::new(GRABBED))
    }

    fn keyboard_grabber(&mut self) -> Result<Option<Grabber>> {
        self.parts.signals.as_mut().map_or(Ok(None), |signals| signals.keyboard_grabber())
    }

    fn is_in_menu(&mut self) -> Result<bool> {
        let popups = self.popups()?;
        let is_open = |kind| popups.iter().any(|popup| popup.kind == kind);
        if is_open(PopupKind::Menu) {
            return Ok(true);
        }
        if !is_open(PopupKind::MenuOrList) {
            self.aim.asked_for_menu = false;
            return Ok(false);
        }
        Ok(self.aim.asked_for_menu
            || self.focused_control().is_some_and(|it| it.kind == ControlKind::Menu))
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

    /// Whether the receiver is a browser that tells nothing, and has dimmed its page.
    fn is_dimmed(&mut self) -> Result<bool> {
        let Some(area) = self.aim.silent_browser() else { return Ok(false) };
        let now = self.shade()?;
        Ok(self.aim.shade.as_ref().is_some_and(|before| now.is_dimmed(before, area)))
    }

    fn shade(&mut self) -> Result<Shade> {
        let frame = self.parts.backend.capture()?;
        self.encoder.note_damage(&frame);
        Ok(Shade::of(&frame))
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
pub fn control_label(control: &Control) -> String {
    format!("{} {}", control.role, quote_start(&control.name, NAME))
}

fn dialog_label(title: &str) -> String {
    format!("dialog {}", quote_start(title, NAME))
}
