//! Looking where keys would go, and sending them only there.

use std::time::Duration;

use deskhand_keys::Key;

use super::{MENU, Operator, UNSEEN};
use crate::{
    Result, ToolError,
    backend::{ControlKind, Focus, Grabber, PopupKind, Route},
};

/// How long another application's grab of the keyboard is waited out.
const SHORT_GRAB: Duration = Duration::from_secs(1);
/// How often the keyboard may move between a look and its keys.
const ATTEMPTS: usize = 10;

const GRABBED: &str =
    "another application has grabbed the keyboard; press Escape or close it first";
const LOST_FOCUS: &str = "the window closed or lost the keyboard focus; take a screenshot";

impl Operator {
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
            self.confirm_taken()?;
            if self.aim.course.is_text {
                self.typing_target()?;
            } else {
                self.aim_chord()?;
            }
            self.spare_approver_from(chord)?;
        }
        Err(ToolError::new("the keyboard focus keeps moving; take a screenshot"))
    }

    pub(super) fn check_text_window(&mut self, focus: Option<Focus>) -> Result<()> {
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
}
