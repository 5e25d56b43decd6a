//! One opened screen, and the frame around every action on it.

use std::time::Instant;

use deskhand_keys::Key;
use deskhand_picture::Encoder;
use deskhand_protocol::Action;
use tokio_util::sync::CancellationToken;

use super::{
    aim::Aim,
    extras::{AtStart, News},
    pointer::LastClick,
    scale::Scale,
    sharing::Sharing,
};
use crate::{
    Context, ErrorKind, Outcome, Result, ToolError,
    backend::{Button, Options, Parts, Stroke},
    settle::{Comparer, Settler},
};

pub struct Operator {
    pub parts: Parts,
    pub options: Options,
    /// The running call's.
    pub cx: Context,
    pub closing: CancellationToken,
    pub scale: Scale,
    pub encoder: Encoder,
    pub settler: Settler,
    pub comparer: Comparer,
    /// Keys that are down, in the order pressed.
    pub keys_down: Vec<Key>,
    /// The button that is down for the running action.
    pub button_down: Option<Button>,
    /// Whether `left_mouse_down` has left the button down.
    pub latched: bool,
    pub last_click: Option<LastClick>,
    /// When the application took the last typed character.
    pub last_typed: Option<Instant>,
    /// Whether the last step left off in the middle of a line, in a window that runs no timers.
    pub text_is_open: bool,
    /// When the last picture was taken.
    pub last_look: Option<Instant>,
    /// What the running action has to tell the model.
    pub notes: Vec<String>,
    pub news: News,
    pub at_start: AtStart,
    pub aim: Aim,
    pub sharing: Sharing,
}

/// Lets go of whatever an action holds, however the action ends.
struct Holding<'a>(&'a mut Operator);

impl Drop for Holding<'_> {
    fn drop(&mut self) {
        self.0.let_go();
        self.0.end_turn();
    }
}

impl Operator {
    pub fn new(mut parts: Parts, options: Options, closing: CancellationToken) -> Result<Self> {
        let screen = parts.backend.size()?;
        let scale = Scale { screen, picture: options.limits.fit(screen) };
        Ok(Self {
            encoder: Encoder::new(options.limits, scale.picture),
            settler: Settler::new(options.settle_timeout),
            comparer: Comparer::default(),
            cx: Context::default(),
            keys_down: Vec::new(),
            button_down: None,
            latched: false,
            last_click: None,
            last_typed: None,
            text_is_open: false,
            last_look: None,
            notes: Vec::new(),
            news: News::new(&mut parts)?,
            at_start: AtStart::default(),
            aim: Aim::default(),
            sharing: Sharing::default(),
            parts,
            options,
            closing,
            scale,
        })
    }

    pub fn perform(&mut self, action: &Action) -> Result<Outcome> {
        self.notes.clear();
        self.news.receiver = None;
        self.checkpoint()?;
        self.prepare_applications()?;
        self.check_ahead(action)?;
        let result = Holding(self).0.take_turn(action);
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
            _ = self.unlatch();
        }
        let mut outcome = result?;
        self.round_off(action, &mut outcome)?;
        outcome.notes.append(&mut self.notes);
        Ok(outcome)
    }

    fn take_turn(&mut self, action: &Action) -> Result<Outcome> {
        let result = self.begin_turn(action).and_then(|()| self.step(action));
        result.map_err(|error| self.blame_person(error))
    }

    pub fn step(&mut self, action: &Action) -> Result<Outcome> {
        let follows_text = std::mem::take(&mut self.text_is_open) && self.settler.is_watching();
        match action {
            Action::Screenshot => return self.screenshot(),
            Action::Zoom(region) => return self.zoom(region.into_inner()),
            Action::CursorPosition => return self.cursor_position().map(Outcome::from),
            Action::Wait(duration) => self.wait(duration.into_inner()),
            Action::MouseMove(to) => self.input(|it| it.mouse_move(*to)),
            Action::Click(kind, click) => self.input(|it| it.click(*kind, click)),
            Action::Drag(drag) => self.input(|it| it.drag(drag)),
            Action::MouseDown => self.input(Self::mouse_down),
            Action::MouseUp => self.input(Self::mouse_up),
            Action::Scroll(scroll) => self.input(|it| it.scroll(scroll)),
            Action::Type(text) if text.paste => self.input(Self::keys(|it| it.paste_text(text))),
            // More of the same line needs nothing to come to rest first.
            Action::Type(text) if follows_text => self.send(Self::keys(|it| it.type_text(text))),
            Action::Type(text) => self.input(Self::keys(|it| it.type_text(text))),
            Action::Key(press) => self.input(Self::keys(|it| it.press(press))),
            Action::HoldKey(hold) => self.input(Self::keys(|it| it.hold_key(hold))),
            extra => return self.extra(extra),
        }?;
        Ok(Outcome::default())
    }

    /// Sends input once the previous input has had its effect.
    pub fn input(&mut self, send: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.get_ready()?;
        self.send(send)
    }

    /// Sends input, and starts following its effect.
    fn send(&mut self, send: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.settler.stir();
        let sent = send(self).and_then(|()| self.restore_keymap());
        self.settler.stir();
        sent
    }

    /// Fails if the running action must stop. It is called between any two primitives.
    pub fn checkpoint(&mut self) -> Result<()> {
        if self.cx.cancel.is_cancelled() || self.closing.is_cancelled() {
            return Err(ToolError::cancelled());
        }
        self.heed_person()
    }

    pub fn check_life(&mut self) -> Result<()> {
        self.heed_person()?;
        self.parts.life.as_mut().map_or(Ok(()), |life| life.check())
    }

    /// Tells the model `note` once, with the result.
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Each release is tried, whether or not the one before failed.
    pub fn let_go(&mut self) {
        let backend = &mut self.parts.backend;
        if let Some(button) = self.button_down.take() {
            _ = backend.button(button, Stroke::Release);
        }
        for key in self.keys_down.drain(..).rev() {
            _ = backend.key(key, Stroke::Release);
        }
        _ = self.with_keymap(|keymap| keymap.relock());
        self.end_aim();
        self.resume_input_method();
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        _ = self.unlatch();
        // Closing must not cut short the wait that keeps the last keys' meaning.
        (self.cx, self.closing) = Default::default();
        _ = self.restore_keymap();
        _ = self.with_keymap(|keymap| keymap.restore());
    }
}
