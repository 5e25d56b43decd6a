//! Chords, and reaching keys that the layout lacks.

use std::time::{Duration, Instant};

use deskhand_keys::{Chord, Key};
use deskhand_protocol::{Hold, Press};

use super::{Operator, waiting::SHORT_PATIENCE};
use crate::{
    Result, ToolError,
    backend::{Focus, Keymap, Stroke, WindowKind},
};

/// How long an application may stall while more keys depend on it.
const PATIENCE: Duration = Duration::from_secs(5);
/// GTK's Save dialog checks a name 150 ms after its last character, and ignores Return until then.
const DIALOG_CHECK: Duration = Duration::from_millis(220);
/// A button pressed by key acts after 250 ms, and Save goes through that twice.
const DIALOG_BUTTON: Duration = Duration::from_millis(560);
/// How often a held key is checked on: more often than it repeats.
const HOLD_CHECK: Duration = Duration::from_millis(10);

impl Operator {
    pub fn press(&mut self, press: &Press) -> Result<()> {
        let (total, mut done) = (press.keys.chords().len() * press.repeat as usize, 0);
        self.press_all(press, total, &mut done).map_err(|error| {
            let done = done.saturating_sub(self.aim.loss().withheld);
            let error = error.and(format!("{done} of {total} chords were pressed"));
            self.aim.loss().warn(error, done)
        })
    }

    fn press_all(&mut self, press: &Press, total: usize, done: &mut usize) -> Result<()> {
        self.refresh_keymap()?;
        let (mut previous, mut focus) = (None, None);
        for chord in press.keys.chords().iter().cycle().take(total) {
            // A different chord may be meant for what the one before opens.
            match previous.replace(chord) {
                Some(previous) if previous == chord => {
                    self.let_dialog_show()?;
                    self.let_prompt_show(chord.keys())?;
                }
                Some(_) => self.next_stage()?,
                None => {}
            }
            self.check_running(focus)?;
            focus = self.aim_chord()?;
            self.tap(chord.keys())?;
            *done += 1;
        }
        self.confirm_taken()?;
        self.check_none_withheld()
    }

    pub fn hold_key(&mut self, hold: &Hold) -> Result<()> {
        let (began, focus) = (Instant::now(), self.aim_chord()?);
        let repeats = !hold.chord.keys().iter().all(|key| key.is_modifier());
        self.holding(Some(&hold.chord), |it| {
            let end = Instant::now() + hold.duration;
            // A key that is held repeats, also into a dialog that opens meanwhile.
            while repeats && Instant::now() + HOLD_CHECK < end {
                it.pause(HOLD_CHECK)?;
                let focus = it.focus()?;
                it.check_for_dialog(focus)?;
            }
            it.pause_until(end)
        })
        .map_err(|error| {
            error.and(format!("the keys were let go after {:.1} s", began.elapsed().as_secs_f32()))
        })?;
        self.aim.follow_chord(hold.chord.keys());
        self.confirm_taken()?;
        self.check_none_withheld()?;
        self.check_running(focus)
    }

    /// Runs `body` with the keys of `chord` down.
    pub fn holding(
        &mut self,
        chord: Option<&Chord>,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if let Some(chord) = chord {
            self.refresh_keymap()?;
            self.press_keys(chord.keys())?;
        }
        body(self)?;
        self.release_keys()
    }

    pub fn tap(&mut self, keys: &[Key]) -> Result<()> {
        if keys == [Key::RETURN]
            && let Some(typed) = self.last_typed.take()
            && self.focus()?.is_some_and(|focus| focus.kind == WindowKind::Dialog)
        {
            self.pause_until(typed + DIALOG_CHECK)?;
            self.catch_up()?;
            let focus = self.focus()?;
            self.check_for_dialog(focus)?;
        }
        self.press_keys(keys)?;
        self.aim.follow_chord(keys);
        if keys.contains(&Key::RETURN) || keys.contains(&Key::ALT) {
            self.settler.expect_dialog_timer(DIALOG_BUTTON);
        }
        self.release_keys()
    }

    fn press_keys(&mut self, keys: &[Key]) -> Result<()> {
        self.prepare_input_method_for(keys)?;
        if self.reach(keys)? < keys.len() {
            return Err(ToolError::new("the keyboard has too few spare keys for this chord"));
        }
        self.spare_approver_from(keys)?;
        self.checkpoint()?;
        self.send_aimed(keys, |it| {
            keys.iter().try_for_each(|&key| {
                it.keys_down.push(key);
                it.parts.backend.key(key, Stroke::Press)
            })
        })
    }

    pub fn release_keys(&mut self) -> Result<()> {
        // A window manager gets the keyboard only until the key that it has bound comes up. A slow
        // one would miss a later release of alt, and keep its window switcher open.
        if may_open_switcher(&self.keys_down) {
            self.keys_down.reverse();
        }
        while let Some(key) = self.keys_down.pop() {
            self.parts.backend.key(key, Stroke::Release)?;
        }
        Ok(())
    }

    pub fn focus(&mut self) -> Result<Option<Focus>> {
        match &mut self.parts.signals {
            Some(signals) => signals.focus(),
            None => {
                let id = self.seat_focus()?.map_or(0, |window| window.id);
                Ok(Some(Focus { id, kind: WindowKind::Scripted }))
            }
        }
    }

    pub fn keyboard_is_diverted(&mut self) -> Result<bool> {
        self.parts.signals.as_mut().map_or(Ok(false), |signals| signals.keyboard_is_diverted())
    }

    /// Waits until the application has handled every key so far, or fails.
    pub fn keep_up(&mut self) -> Result<()> {
        if !self.fence(PATIENCE)? {
            self.doubt_queued_keys();
            return Err(ToolError::new("the focused application stopped responding"));
        }
        Ok(())
    }

    /// Within one action, waits for the keys so far as a following action would.
    pub fn next_stage(&mut self) -> Result<()> {
        self.keep_up()?;
        self.settler.stir();
        self.get_ready()?;
        self.settler.stir();
        // The keys so far may have switched the group or a lock.
        self.refresh_keymap()
    }

    /// Waits until the keys so far are handled, and a dialog that has opened by then can be seen.
    pub fn let_dialog_show(&mut self) -> Result<()> {
        self.keep_up()?;
        // The first fence ends with the application, and the second begins with the window manager.
        if self.aim.is_guarded() { Ok(()) } else { self.keep_up() }
    }

    /// Does nothing on a backend that has no keymap to change.
    pub fn with_keymap(
        &mut self,
        change: impl FnOnce(&mut dyn Keymap) -> Result<()>,
    ) -> Result<()> {
        self.parts.backend.keymap().map_or(Ok(()), change)
    }

    pub fn refresh_keymap(&mut self) -> Result<()> {
        self.with_keymap(|keymap| keymap.refresh())
    }

    /// Makes the first of `keys` pressable, and says how many of them now are.
    pub fn reach(&mut self, keys: &[Key]) -> Result<usize> {
        let reach =
            |it: &mut Self| it.parts.backend.keymap().map_or(keys.len(), |map| map.reach(keys));
        if reach(self) < keys.len() {
            self.keep_up()?;
            self.with_keymap(|keymap| keymap.lend(keys))?;
            self.keep_up()?;
        }
        Ok(reach(self))
    }

    /// Gives back the spare keys, unless the application has yet to read them: then a later action
    /// does.
    pub fn restore_keymap(&mut self) -> Result<()> {
        let has_lent = self.parts.backend.keymap().is_some_and(|keymap| keymap.has_lent());
        if has_lent && self.fence(SHORT_PATIENCE)? {
            self.with_keymap(|keymap| keymap.restore())?;
        }
        Ok(())
    }
}

/// Whether `keys` are such as alt+Tab, super+grave or ctrl+alt+Left.
fn may_open_switcher(keys: &[Key]) -> bool {
    let is_letter = |key: &Key| key.to_char().is_some_and(char::is_alphanumeric);
    keys.iter().any(|key| matches!(key.either_side(), Key::ALT | Key::SUPER))
        && keys.last().is_some_and(|key| !key.is_modifier() && !is_letter(key))
}
