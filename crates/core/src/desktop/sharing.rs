//! Sharing a real screen with a person: waiting for them, yielding to them, and sending input
//! where the agent meant it although they have moved things.

use std::time::{Duration, Instant};

use deskhand_keys::Key;
use deskhand_picture::DisplayPoint;
use deskhand_protocol::Action;

use super::Operator;
use crate::{
    ErrorKind, Result, ToolError,
    person::{Tick, Window},
};

/// How long an action waits for the person to be still.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long a window has to take the focus back.
const REFOCUS: Duration = Duration::from_secs(2);
/// By this time a click has moved the focus, even if the screen is still changing.
const FOCUS_LAG: Duration = Duration::from_millis(200);

const CLICK_FIRST: &str = "take a screenshot, then click the window that should get the keys";

/// The agent's side of a shared screen.
#[derive(Default)]
pub struct Sharing {
    /// The person's count when the agent's latest turn began.
    turn: Tick,
    acting: bool,
    moves_pointer: bool,
    /// The person's count when the agent last knew where the focus is.
    knew: Tick,
    /// Where it then was; `None` while the last input may yet move it.
    focus: Option<Option<Window>>,
    acted: Option<Instant>,
    /// The person's count when the model last looked.
    looked: Tick,
    /// What may be in the way of the running action's clicks.
    cover: Cover,
    /// Where the agent left the pointer, and the person's count then.
    pointer: (Option<DisplayPoint>, Tick),
    /// The window families in which the running action may have been approved.
    approved_in: Vec<u64>,
    /// Whether the held button was let go between two calls, which the model has yet to learn.
    dropped: bool,
}

/// How things stood when a turn began.
#[derive(Default)]
struct Cover {
    /// The window families that the person has used, and so raised, unseen by the model.
    raised: Vec<u64>,
    /// The agent's window, which is not among them.
    own: Option<Window>,
    /// What the agent knew of the focus, and since when.
    known: (Tick, Option<Option<Window>>),
}

impl Operator {
    /// Fails once the person has stopped the agent, or has moved during its turn.
    pub fn heed_person(&mut self) -> Result<()> {
        let Some(seat) = &mut self.parts.seat else { return Ok(()) };
        seat.catch_up();
        let machine = self.parts.takeover.lock();
        machine.check()?;
        if self.sharing.acting && self.sharing.turn != machine.tick() {
            return Err(interrupted(
                "the user took over the mouse or keyboard, so the action stopped and all that it \
                 held was let go; take a screenshot before going on",
            ));
        }
        Ok(())
    }

    /// Waits until the person is still, and undoes what they did to the aim of `action`.
    pub fn begin_turn(&mut self, action: &Action) -> Result<()> {
        if self.parts.seat.is_none() || !action.effects().any(|step| step.acts()) {
            return Ok(());
        }
        self.guard_latch();
        if std::mem::take(&mut self.sharing.dropped) {
            return Err(interrupted(
                "the user took over, or could no longer be watched for, while the left button was \
                 held, so it was let go, and this call did nothing; take a screenshot before going on",
            ));
        }
        let tick = self.await_quiet()?;
        self.sharing.approved_in = if self.cx.approved {
            self.parts.takeover.lock().used_since_agent()
        } else {
            Vec::new()
        };
        let aimed = action.effects().find(|step| step.sends_keys_to_focus() || step.picks_window());
        let keys_first = aimed.as_ref().is_some_and(|step| step.sends_keys_to_focus());
        let window = if keys_first { self.window_for_keys(tick)? } else { None };
        let pointing = action.effects().find(|step| step.uses_pointer());
        let relative = pointing.as_ref().is_some_and(|step| step.starts_at_pointer());
        let place = if relative { self.place_for_pointer(tick)? } else { None };
        self.sharing.cover = self.find_cover(tick)?;

        self.parts.takeover.lock().agent_begins();
        (self.sharing.turn, self.sharing.acting) = (tick, true);
        self.sharing.moves_pointer = pointing.is_some();
        self.parts.seat.as_mut().map_or(Ok(()), |seat| seat.borrow())?;
        place.map_or(Ok(()), |place| self.parts.backend.move_pointer(place))?;
        window.map_or(Ok(()), |window| self.refocus(window))?;
        if aimed.is_some() {
            self.sharing.knew = tick;
        }
        Ok(())
    }

    /// An action that fails as the person takes over has most likely failed for that reason.
    pub fn blame_person(&mut self, error: ToolError) -> ToolError {
        let (true, Err(cause)) = (self.sharing.acting, self.checkpoint()) else { return error };
        // Within the turn, or the release would use up a modifier that the person has latched.
        _ = self.unlatch();
        if error.kind() == ErrorKind::Failed { cause.and(error.to_string()) } else { error }
    }

    /// Gives the screen back. Whatever the action held is already let go.
    pub fn end_turn(&mut self) {
        if !self.sharing.acting {
            return;
        }
        let (undisturbed, tick) = (self.heed_person().is_ok(), self.sharing.turn);
        self.sharing.acting = false;
        self.sharing.approved_in.clear();
        if std::thread::panicking() {
            _ = self.unlatch();
        }
        if self.sharing.moves_pointer {
            self.sharing.pointer =
                (self.parts.backend.pointer().ok().filter(|_| undisturbed), tick);
        }
        if self.sharing.knew == tick {
            (self.sharing.focus, self.sharing.acted) = (None, Some(Instant::now()));
        }
        _ = self.parts.seat.as_mut().map(|seat| seat.hand_back());
        self.parts.takeover.lock().agent_ends(Instant::now());
    }

    /// Between calls: lets go of the held button if the person has moved. True while it is held.
    pub fn guard_latch(&mut self) -> bool {
        let guarded = self.latched && self.parts.seat.is_some();
        if guarded
            && (self.heed_person().is_err()
                || self.sharing.turn != self.parts.takeover.lock().tick())
        {
            self.drop_latch();
        }
        guarded && self.latched
    }

    /// Lets go of a button that is held on a shared screen. The next input says so.
    pub fn drop_latch(&mut self) {
        if self.latched && self.parts.seat.is_some() {
            _ = self.unlatch();
            _ = self.parts.seat.as_mut().map(|seat| seat.hand_back());
            self.sharing.dropped = true;
        }
    }

    /// Notes where the agent's last input has taken the focus, unless the person has had a hand in it.
    pub fn follow_focus(&mut self, at_rest: bool) -> Result<()> {
        let Some(seat) = &mut self.parts.seat else { return Ok(()) };
        if at_rest || self.sharing.acted.is_some_and(|acted| acted.elapsed() >= FOCUS_LAG) {
            let focus = seat.focus()?;
            seat.catch_up();
            if self.sharing.knew == self.parts.takeover.lock().tick() {
                self.sharing.focus = Some(focus);
            }
        }
        Ok(())
    }

    /// The model is about to see which window has the focus.
    pub fn see_focus(&mut self) -> Result<()> {
        self.heed_person()?;
        if let Some(seat) = &mut self.parts.seat {
            let tick = self.parts.takeover.lock().tick();
            let focus = seat.focus()?;
            self.sharing.looked = tick;
            if focus.is_none_or(|window| window.in_sight) {
                (self.sharing.knew, self.sharing.focus) = (tick, Some(focus));
            }
        }
        Ok(())
    }

    /// Before more keys, since those that came earlier in the action may have changed windows.
    pub fn spare_approver(&mut self) -> Result<()> {
        if self.sharing.approved_in.is_empty() {
            return Ok(());
        }
        self.seat_focus().and_then(|focus| self.check_not_approver(focus))
    }

    /// The same before a chord. In a window switcher, it acts on a window that has no focus yet.
    pub fn spare_approver_from(&mut self, keys: &[Key]) -> Result<()> {
        let harmless = keys == [Key::ESCAPE] || keys.iter().all(|key| key.is_modifier());
        if !harmless && !self.sharing.approved_in.is_empty() && self.keyboard_is_diverted()? {
            return Err(interrupted(
                "another application has grabbed the keyboard, and may pass the keys to the window \
                 in which the user approved this call; press Escape, then take a screenshot",
            ));
        }
        self.spare_approver()
    }

    fn check_not_approver(&self, window: Option<Window>) -> Result<()> {
        if window.is_some_and(|it| self.sharing.approved_in.contains(&it.family)) {
            let why =
                "the keys would go to the window in which the user may have approved this call";
            return Err(interrupted(why).and(CLICK_FIRST));
        }
        Ok(())
    }

    /// Before a press or the wheel: sees that the pointer is not on a window that the person has
    /// raised over the target, perhaps to approve this very call.
    pub fn uncover(&mut self) -> Result<()> {
        let Cover { raised, own, known } = &self.sharing.cover;
        let Some(seat) = self.parts.seat.as_mut().filter(|_| !raised.is_empty()) else {
            return Ok(());
        };
        let (own, before) = (*own, *known);
        if seat.under_pointer()?.is_none_or(|window| !raised.contains(&window)) {
            return Ok(());
        }
        // Unless this ends well, the agent has picked no window, and later keys must not assume so.
        let knew = self.sharing.knew;
        (self.sharing.knew, self.sharing.focus) = before;
        if let Some(own) = own {
            seat.give_focus(own)?;
            let is_on_top = |it: &mut Self| {
                let under = it.parts.seat.as_mut().map_or(Ok(None), |seat| seat.under_pointer())?;
                Ok(under.filter(|&window| window == own.family))
            };
            if self.watch_for(REFOCUS, is_on_top)?.is_some() {
                self.sharing.knew = knew;
                self.note("The user had raised a window over yours; yours was raised again.");
                self.settler.stir();
                return self.settle().map(drop);
            }
        }
        Err(interrupted(
            "since your last look the user has used the window that is now at that point, so \
             nothing was pressed there; take a screenshot",
        ))
    }

    fn find_cover(&mut self, tick: Tick) -> Result<Cover> {
        let Sharing { looked, focus, knew, .. } = self.sharing;
        let mut raised = self.parts.takeover.lock().used_since(looked);
        let own = match focus {
            None if knew == tick && !raised.is_empty() => self.seat_focus()?,
            focus => focus.flatten(),
        };
        raised.retain(|&window| own.is_none_or(|own| own.family != window));
        Ok(Cover { raised, own, known: (knew, focus) })
    }

    pub fn seat_focus(&mut self) -> Result<Option<Window>> {
        self.parts.seat.as_mut().map_or(Ok(None), |seat| seat.focus())
    }

    /// Returns the person's count once they are still and hold nothing.
    fn await_quiet(&mut self) -> Result<Tick> {
        let end = Instant::now() + PATIENCE;
        loop {
            self.checkpoint()?;
            let tick = self.parts.takeover.lock().tick();
            let quiet = self.parts.takeover.lock().is_quiet(Instant::now());
            let seat = self.parts.seat.as_mut().filter(|_| quiet);
            if seat.map(|seat| seat.is_held(self.latched)).transpose()? == Some(false) {
                return Ok(tick);
            }
            if Instant::now() >= end {
                let how = if quiet { "holding a key or button" } else { "moving or typing" };
                return Err(interrupted(format!(
                    "the user is using the machine ({how}), so nothing was done; wait, then take a \
                     screenshot"
                )));
            }
            self.pause(Duration::from_millis(20))?;
        }
    }

    /// Refuses keys that would go astray, or says which window must get the focus back first.
    fn window_for_keys(&mut self, tick: Tick) -> Result<Option<Window>> {
        let refuse =
            |why: &str| Err(interrupted(format!("{why}, so nothing was done; {CLICK_FIRST}")));
        let (current, knew) = (self.seat_focus()?, self.sharing.knew);
        let id = |window: Option<Window>| window.map(|it| it.id);
        let used = self.parts.takeover.lock().used_since(knew);
        let target = match self.sharing.focus {
            _ if knew == tick => current,
            Some(Some(own)) if used.contains(&own.family) => {
                return refuse(
                    "since your last look the user has clicked or typed in the window that would \
                     get the keys, perhaps to approve this call",
                );
            }
            Some(own) if id(own) == id(current) => current,
            Some(Some(own)) if self.parts.takeover.lock().pressed_since(knew) => Some(own),
            _ => return refuse("the user may have moved the keyboard focus since your last look"),
        };
        if target.is_some_and(|window| !window.in_sight) {
            return refuse("the keyboard focus is on another monitor");
        }
        self.check_not_approver(target)?;
        Ok(target.filter(|_| id(target) != id(current)))
    }

    fn refocus(&mut self, window: Window) -> Result<()> {
        self.parts.seat.as_mut().map_or(Ok(()), |seat| seat.give_focus(window))?;
        let has_it = |it: &mut Self| Ok(it.seat_focus()?.filter(|focus| focus.id == window.id));
        if self.watch_for(REFOCUS, has_it)?.is_none() {
            let why = "the user moved the keyboard focus and your window did not take it back";
            return Err(interrupted(format!("{why}, so no key was sent; {CLICK_FIRST}")));
        }

        self.settler.stir();
        self.note("The user had moved the keyboard focus; it was given back to your window.");
        Ok(())
    }

    /// Where the pointer must go back to. The person may have left it on a button that approves.
    fn place_for_pointer(&self, tick: Tick) -> Result<Option<DisplayPoint>> {
        match self.sharing.pointer {
            (_, left) if left == tick => Ok(None),
            (Some(place), _) => Ok(Some(place)),
            (None, _) => Err(interrupted(
                "the user may have moved the pointer, so nothing was done; move it first",
            )),
        }
    }
}

fn interrupted(message: impl Into<String>) -> ToolError {
    ToolError::of(ErrorKind::Interrupted, message)
}
