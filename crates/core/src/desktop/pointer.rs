//! A pointer that applications believe.

use std::time::{Duration, Instant};

use deskhand_picture::DisplayPoint;
use deskhand_protocol::{Click, ClickKind, Drag, Place, Point, Scroll};

use super::Operator;
use crate::{
    ErrorKind, Result, ToolError,
    backend::{Button, Popup, Stroke},
};

/// Browsers miscount clicks, and lose wheel notches, that come closer together.
const REPEAT_GAP: Duration = Duration::from_millis(20);
/// A click this soon after another joins it as a double click: 500 ms in Chromium.
const DOUBLE_CLICK: Duration = Duration::from_millis(530);
/// GTK makes a triple click of one within 800 ms of a double.
const TRIPLE_CLICK: Duration = Duration::from_millis(810);
/// Clicks within this many pixels count as on one spot.
const CLICK_SLOP: u32 = 8;
/// Drag and drop follows moves that come a frame apart, and ignores a jump.
const GLIDE_STEPS: i32 = 10;
const FRAME: Duration = Duration::from_millis(16);
/// A drop target needs this long to accept.
const BEFORE_DROP: Duration = Duration::from_millis(50);
/// GTK's Save acts 250 ms after it is clicked.
const DIALOG_BUTTON: Duration = Duration::from_millis(290);

pub struct LastClick {
    button: Button,
    at: DisplayPoint,
    /// When a click on the same spot is a new one.
    separate_from: Instant,
}

impl Operator {
    /// Refuses points while the last screenshot shows a screen of another size.
    pub fn check_size(&mut self) -> Result<()> {
        if self.parts.backend.size()? != self.scale.screen {
            return Err(ToolError::new("the screen has changed size; take a new screenshot first"));
        }
        Ok(())
    }

    pub fn aim(&mut self, point: Point) -> Result<DisplayPoint> {
        self.check_size()?;
        self.scale.to_display(point)
    }

    pub fn cursor_position(&mut self) -> Result<Point> {
        self.check_size()?;
        self.pointer_on_screen().map(|(_, point)| point)
    }

    pub fn mouse_move(&mut self, to: Point) -> Result<()> {
        let to = self.aim(to)?;
        if self.latched { self.glide(to) } else { self.parts.backend.move_pointer(to) }
    }

    pub fn click(&mut self, kind: ClickKind, click: &Click) -> Result<()> {
        let (button, count) = match kind {
            ClickKind::Left => (Button::Left, 1),
            ClickKind::Right => (Button::Right, 1),
            ClickKind::Middle => (Button::Middle, 1),
            ClickKind::Double => (Button::Left, 2),
            ClickKind::Triple => (Button::Left, 3),
        };
        let at = self.approach(button, click.at)?;
        self.holding(click.held.as_ref(), |it| {
            for nth in 1..=count {
                if nth > 1 {
                    it.pause(REPEAT_GAP)?;
                }
                it.press_button(button, at, if nth > 1 { TRIPLE_CLICK } else { DOUBLE_CLICK })?;
                it.release_button()?;
            }
            Ok(())
        })?;
        self.confirm_if_stopped()
    }

    pub fn drag(&mut self, drag: &Drag) -> Result<()> {
        let to = self.aim(drag.to)?;
        let from = self.approach(Button::Left, Some(drag.from))?;
        // The first input may end the application, before the glide has seen which one it is.
        let focus = self.focus()?;
        self.holding(drag.held.as_ref(), |it| {
            it.press_button(Button::Left, from, DOUBLE_CLICK)?;
            let glided = it.glide(to).and_then(|()| it.check_running(focus));
            glided.map_err(|error| error.and("the button was let go on the way"))?;
            it.release_button()
        })
    }

    pub fn mouse_down(&mut self) -> Result<()> {
        if self.latched {
            self.note("The button was already down.");
            return Ok(());
        }
        let at = self.approach(Button::Left, None)?;
        self.press_button(Button::Left, at, DOUBLE_CLICK)?;
        self.latched = self.button_down.take().is_some();
        Ok(())
    }

    pub fn mouse_up(&mut self) -> Result<()> {
        if !self.latched {
            self.note("The button was not down.");
        }
        self.unlatch()
    }

    /// Releases the button that `left_mouse_down` pressed.
    pub fn unlatch(&mut self) -> Result<()> {
        if std::mem::take(&mut self.latched) {
            self.parts.backend.button(Button::Left, Stroke::Release)?;
        }
        Ok(())
    }

    pub fn scroll(&mut self, scroll: &Scroll) -> Result<()> {
        let (width, height) = (self.scale.picture.width as i32, self.scale.picture.height as i32);
        let at = self.locate(match scroll.at {
            Place::Point(point) => Some(point),
            Place::Centre => Some(Point { x: width / 2, y: height / 2 }),
            Place::Pointer => None,
        })?;
        self.parts.backend.move_pointer(at)?;
        self.uncover()?;
        self.mention_popup(at)?;
        let focus = self.focus()?;
        self.holding(scroll.held.as_ref(), |it| {
            (0..scroll.amount).try_for_each(|done| {
                let far = |error: ToolError| error.and(format!("{done} notches were sent"));
                if done > 0 {
                    it.pause(REPEAT_GAP).map_err(far)?;
                }
                it.parts.backend.wheel(scroll.direction).map_err(far)
            })
        })?;
        self.confirm_taken()?;
        self.check_running(focus)
    }

    fn pointer_on_screen(&mut self) -> Result<(DisplayPoint, Point)> {
        let at = self.parts.backend.pointer()?;
        let elsewhere = || ToolError::new("the pointer is on another monitor; move it here first");
        Ok((at, self.scale.to_picture(at).ok_or_else(elsewhere)?))
    }

    fn locate(&mut self, point: Option<Point>) -> Result<DisplayPoint> {
        match point {
            Some(point) => self.aim(point),
            None => Ok(self.pointer_on_screen()?.0),
        }
    }

    /// Goes to where `button` will be pressed, late enough that the press joins no earlier click.
    fn approach(&mut self, button: Button, point: Option<Point>) -> Result<DisplayPoint> {
        if self.latched && button == Button::Left {
            let message = "the left button is being held down; call left_mouse_up first";
            return Err(ToolError::of(ErrorKind::Invalid, message));
        }
        let at = self.locate(point)?;
        let near =
            |last: DisplayPoint| last.x.abs_diff(at.x).max(last.y.abs_diff(at.y)) <= CLICK_SLOP;
        if let Some(last) = self.last_click.take_if(|last| last.button == button && near(last.at)) {
            self.pause_until(last.separate_from)?;
        }
        self.parts.backend.move_pointer(at)?;
        self.uncover()?;
        self.mention_popup(at)?;
        self.aim.expects_dialog = true;
        self.aim.asked_for_menu = button == Button::Right;
        Ok(at)
    }

    /// Most applications use up a click outside their open menu in closing it.
    fn mention_popup(&mut self, at: DisplayPoint) -> Result<()> {
        let popups = self.popups()?;
        if !popups.is_empty() && !popups.iter().any(|popup| popup.area.contains(at)) {
            self.note("A menu or list was open and the pointer was outside it, so this may only have closed it; take a screenshot, and repeat it if need be.");
        }
        Ok(())
    }

    pub fn popups(&mut self) -> Result<Vec<Popup>> {
        self.parts.signals.as_mut().map_or(Ok(Vec::new()), |signals| signals.popups())
    }

    fn press_button(&mut self, button: Button, at: DisplayPoint, joins: Duration) -> Result<()> {
        self.checkpoint()?;
        self.button_down = Some(button);
        self.parts.backend.button(button, Stroke::Press)?;
        self.last_click = Some(LastClick { button, at, separate_from: Instant::now() + joins });
        Ok(())
    }

    fn release_button(&mut self) -> Result<()> {
        self.settler.expect_dialog_timer(DIALOG_BUTTON);
        let button = self.button_down.take();
        button.map_or(Ok(()), |button| self.parts.backend.button(button, Stroke::Release))
    }

    /// Moves with the button down as a hand does: in steps, and with a last small move in the target.
    fn glide(&mut self, to: DisplayPoint) -> Result<()> {
        let from = self.parts.backend.pointer()?;
        let along = |start: i32, end: i32, step| start + (end - start) * step / GLIDE_STEPS;
        let short_of =
            DisplayPoint { x: to.x - (to.x - from.x).signum(), y: to.y - (to.y - from.y).signum() };
        let steps = (1..=GLIDE_STEPS).map(|step| DisplayPoint {
            x: along(from.x, to.x, step),
            y: along(from.y, to.y, step),
        });
        let focus = self.focus()?;
        for point in steps.chain([short_of, to]) {
            let next_frame = Instant::now() + FRAME;
            self.catch_up()?;
            self.pause_until(next_frame)?;
            self.parts.backend.move_pointer(point)?;
        }
        self.pause(BEFORE_DROP)?;
        self.catch_up()?;
        self.check_running(focus)
    }
}
