//! Who has the screen: the one state machine behind takeover and the kill switch on every system.
//! It does no I/O and reads no clock.

#[cfg(test)]
mod tests;

use std::{
    fmt,
    time::{Duration, Instant},
};

use deskhand_keys::{Chord, Dangers, Key};
use deskhand_picture::DisplayPoint;

use super::Monitor;
use crate::{ErrorKind, Result, ToolError};

/// How long the person must have been still before the agent may act.
const QUIET: Duration = Duration::from_millis(1500);
/// The side of the square that counts as a corner.
const CORNER: i32 = 2;
/// Where the agent has left the pointer in a corner, a touch is no stop, but pushing this long is.
const PUSH: Duration = Duration::from_millis(500);
/// A button that the agent pressed can take this long to have its effect.
const ECHO: Duration = Duration::from_secs(1);
const MAX_WINDOWS: usize = 64;

/// Something that the person did. `window` is the [`family`](super::Window::family) that got it.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Input {
    /// The key with the system's number `code` went down. It stands for any of `meanings`.
    KeyDown { code: u32, meanings: Vec<Key>, window: Option<u64> },
    /// That key came up.
    KeyUp { code: u32 },
    /// A button went down.
    Click { window: Option<u64> },
    /// The pointer moved here, in the system's own coordinates.
    Move(DisplayPoint),
    /// Anything else, such as the wheel.
    Other,
}

/// Why the agent was stopped for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The person moved the pointer to a top-left corner.
    Corner,
    /// The person pressed the hotkey.
    Hotkey,
    /// The watcher has ended, so the person could no longer stop the agent.
    Blind,
}

/// A count of the person's inputs, which orders them against what the agent did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tick(u64);

/// What is known of the person and the agent.
#[derive(Debug, Default)]
pub struct Takeover {
    hotkey: Option<Dangers>,
    corners: Vec<DisplayPoint>,
    stop: Option<Stop>,
    tick: Tick,
    /// The start and the latest input of the person's present spell of activity.
    spell: Option<(Instant, Instant)>,
    pressed: Tick,
    held: Vec<(u32, Vec<Key>)>,
    /// The windows that the person has clicked or typed in, the latest last.
    used: Vec<(u64, Tick)>,
    /// Whether the pointer is in a corner because the agent put it there.
    parked: bool,
    agent_is_acting: bool,
    /// When the agent last finished sending input.
    agent_acted: Option<(Instant, Tick)>,
}

impl Takeover {
    /// Sets the chord that stops the agent. Either side's modifiers count, and so do extra keys.
    pub fn set_hotkey(&mut self, hotkey: Chord) {
        self.hotkey.insert(Dangers::none()).add(hotkey, "stops the agent");
    }

    /// Sets the monitors, whose corners stop the agent.
    pub fn set_monitors(&mut self, monitors: &[Monitor]) {
        self.corners = Monitor::corners(monitors);
    }

    /// Takes in something that the person did. The agent's own events must never come here.
    pub fn person_did(&mut self, input: Input, now: Instant) {
        let began = self.spell.filter(|_| !self.is_quiet(now)).map_or(now, |(began, _)| began);
        self.spell = Some((began, now));
        self.tick.0 += 1;
        match input {
            Input::KeyDown { code, meanings, window } => {
                let switches = self.switches_windows(&meanings);
                self.held.retain(|(held, _)| *held != code);
                self.held.push((code, meanings));
                self.press(window.filter(|_| !switches));
                if self.hotkey.as_ref().is_some_and(|it| it.find(&self.held_keys()).is_some()) {
                    self.halt(Stop::Hotkey);
                }
            }
            Input::KeyUp { code } => self.held.retain(|(held, _)| *held != code),
            Input::Click { window } => self.press(window),
            Input::Move(to) if !self.is_corner(to) => self.parked = false,
            Input::Move(_) if !self.parked || now >= began + PUSH => self.halt(Stop::Corner),
            Input::Move(_) | Input::Other => {}
        }
    }

    /// Notes that the agent is about to move the pointer to `to`, in the system's own coordinates.
    pub fn agent_moves(&mut self, to: DisplayPoint) {
        self.parked = self.is_corner(to);
    }

    /// Stops the agent. Nothing undoes this, and the first reason stands.
    pub fn halt(&mut self, why: Stop) {
        if self.stop.is_none() {
            tracing::warn!("{why}; every call is refused until Deskhand is restarted");
            self.stop = Some(why);
        }
    }

    /// Fails once the agent is stopped.
    pub fn check(&self) -> Result<()> {
        let Some(why) = self.stop else { return Ok(()) };
        let message = format!(
            "{why}; every call is refused until the user restarts Deskhand, so stop and tell them"
        );
        Err(ToolError::of(ErrorKind::Stopped, message))
    }

    /// Whether the agent has sent any input since `then`.
    pub fn agent_acted_since(&self, then: Instant) -> bool {
        self.agent_is_acting || self.agent_acted.is_some_and(|(at, _)| at >= then)
    }

    pub(crate) fn agent_pressed_last(&self, now: Instant) -> bool {
        self.agent_is_acting
            || self.agent_acted.is_some_and(|(at, tick)| self.pressed <= tick || now < at + ECHO)
    }

    /// How much the person has done so far.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    pub(crate) fn is_quiet(&self, now: Instant) -> bool {
        self.spell.is_none_or(|(_, last)| now >= last + QUIET)
    }

    pub(crate) fn pressed_since(&self, tick: Tick) -> bool {
        self.pressed > tick
    }

    /// The window families in which the person may have answered a prompt since `tick`.
    pub(crate) fn used_since(&self, tick: Tick) -> Vec<u64> {
        self.used.iter().filter(|(_, used)| *used > tick).map(|(window, _)| *window).collect()
    }

    /// The same, since the agent's last input.
    pub(crate) fn used_since_agent(&self) -> Vec<u64> {
        self.used_since(self.agent_acted.map(|(_, tick)| tick).unwrap_or_default())
    }

    /// The agent acts only with no key down, so any still listed was let go unseen, at a lock screen.
    pub(crate) fn agent_begins(&mut self) {
        self.held.clear();
        self.agent_is_acting = true;
    }

    pub(crate) fn agent_ends(&mut self, now: Instant) {
        self.agent_is_acting = false;
        self.agent_acted = Some((now, self.tick));
    }

    fn press(&mut self, window: Option<u64>) {
        self.pressed = self.tick;
        if let Some(window) = window {
            self.used.retain(|(used, _)| *used != window);
            self.used.drain(..self.used.len().saturating_sub(MAX_WINDOWS - 1));
            self.used.push((window, self.tick));
        }
    }

    fn held_keys(&self) -> Vec<Key> {
        self.held.iter().flat_map(|(_, meanings)| meanings).copied().collect()
    }

    /// A modifier, or a chord such as alt+Tab, takes the person out of a window and answers nothing
    /// in it. With a letter or Return, the chord may press a button.
    fn switches_windows(&self, key: &[Key]) -> bool {
        let answers =
            |key: &Key| *key == Key::RETURN || key.to_char().is_some_and(char::is_alphabetic);
        let leaving =
            self.held_keys().iter().any(|key| matches!(key.either_side(), Key::ALT | Key::SUPER));
        key.iter().any(|key| key.is_modifier()) || (leaving && !key.iter().any(answers))
    }

    fn is_corner(&self, at: DisplayPoint) -> bool {
        let reach = 0..CORNER;
        self.corners
            .iter()
            .any(|it| reach.contains(&(at.x - it.x)) && reach.contains(&(at.y - it.y)))
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Corner => "the user stopped the agent with the kill switch (the top-left corner)",
            Self::Hotkey => "the user stopped the agent with the kill switch (the hotkey)",
            Self::Blind => "the watcher behind the kill switch has ended",
        })
    }
}
