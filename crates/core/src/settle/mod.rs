//! Telling when the applications have finished with the input that they were sent.
//!
//! The screen is settled once the application has passed a fence, no thread works, and nothing has
//! been drawn for a short while. Drawing and work that were already going do not count.

mod ambient;
mod compare;
mod workload;

use std::time::{Duration, Instant};

use ambient::Ambient;
pub use compare::Comparer;
use workload::Workload;

use crate::{
    Result,
    backend::{Drawing, Signals, WindowKind},
};

/// How often the signals are read while input is unsettled.
pub const SAMPLE: Duration = Duration::from_millis(3);
/// The silence that ends a reaction: two frames at 60 Hz.
const QUIET: Duration = Duration::from_millis(35);
/// A browser that is short of CPU skips frames in the middle of an animation.
const CROWDED_QUIET: Duration = Duration::from_millis(120);
/// What a toolkit with a frame clock gets for its first drawing: the first frame of a transition
/// changes nothing, and a frame's work can be too short to be seen.
const FRAMED_LEAD: Duration = Duration::from_millis(70);
/// Without signals, work is never seen: the first drawing is given this long.
const BLIND_LEAD: Duration = Duration::from_millis(300);
/// Without signals, the silence must also span several captures.
const BLIND_QUIET: Duration = Duration::from_millis(100);
/// A shorter wait that runs out says nothing against the application.
const SLOW: Duration = Duration::from_secs(1);
/// When the wait has run out, one sample must decide: this much more silence makes it sure.
const SURELY_OVER: Duration = Duration::from_millis(250);

/// Where the facts come from.
pub enum Source<'a> {
    Signals(&'a mut dyn Signals),
    /// The differences between two captures.
    Frames(Vec<Drawing>),
}

/// How the screen was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    Settled,
    /// The wait ran out while the application drew or worked.
    Changing,
    /// The wait ran out before the application took the input.
    Unresponsive,
}

/// The applications' reaction to the latest input.
struct Reaction {
    began: Instant,
    fence: Fence,
    /// The latest input or work.
    worked: Instant,
    drew: Option<Instant>,
    /// Whether the previous sample found no busy thread.
    was_idle: bool,
    /// Whether the wait for it has run out once.
    outlasted: bool,
    rest: Option<Rest>,
}

#[derive(PartialEq)]
enum Fence {
    Wanted,
    Raised,
    Passed,
}

pub struct Settler {
    timeout: Duration,
    reaction: Option<Reaction>,
    ambient: Ambient,
    workload: Workload,
    /// Until when a dialog that is still open may be about to act on a button.
    dialog_timer: Option<Instant>,
    /// When the latest reaction last drew or worked.
    pub last_change: Option<Instant>,
}

impl Settler {
    pub fn new(timeout: Duration) -> Self {
        Self {
            timeout,
            reaction: None,
            ambient: Ambient::default(),
            workload: Workload::default(),
            dialog_timer: None,
            last_change: None,
        }
    }

    /// Whether a reaction is still being followed.
    pub fn is_watching(&self) -> bool {
        self.reaction.as_ref().is_some_and(|reaction| reaction.rest.is_none())
    }

    /// Learns what is already going on. Call it until it is true, just before sending input.
    pub fn survey(&mut self, source: Source<'_>) -> Result<bool> {
        let Source::Signals(signals) = source else {
            self.ambient.assume_still_going(Instant::now());
            return Ok(true);
        };
        self.absorb(signals.drawings()?);
        self.ambient.forget_stopped(Instant::now());
        Ok(self.workload.survey(Instant::now(), &signals.busy_threads()?))
    }

    /// Follows the drawing of a window that `opened`, unless that was long ago.
    pub fn follow_opening(&mut self, opened: Instant) {
        if opened.elapsed() < self.timeout {
            self.reaction = Some(Reaction { fence: Fence::Passed, ..Reaction::new(opened) });
        }
    }

    /// Notes that input is sent now.
    pub fn stir(&mut self) {
        self.reaction = Some(Reaction::new(Instant::now()));
    }

    /// Notes input that may have pressed a dialog's button. GTK acts on one from a timer, neither
    /// drawing nor working meanwhile, and other input in that time cancels it.
    pub fn expect_dialog_timer(&mut self, delay: Duration) {
        self.dialog_timer = Some(Instant::now() + delay);
    }

    /// Follows a reaction again that had ended, in case it has a late part or has since come to rest.
    pub fn reopen(&mut self) {
        if let Some(reaction) = &mut self.reaction
            && (reaction.rest != Some(Rest::Settled) || reaction.began.elapsed() < self.timeout)
        {
            reaction.rest = None;
        }
    }

    /// Ends the reaction: a picture shows it.
    pub fn forget(&mut self) {
        self.reaction = None;
    }

    /// Whether there is a reaction that no picture has shown.
    pub fn is_unseen(&self) -> bool {
        self.reaction.is_some()
    }

    /// How the last reaction ended.
    pub fn rest(&self) -> Rest {
        self.reaction.as_ref().and_then(|reaction| reaction.rest).unwrap_or(Rest::Settled)
    }

    /// Takes one sample of the reaction that is being followed; `None` means that it goes on.
    pub fn sample(&mut self, source: Source<'_>) -> Result<Option<Rest>> {
        let Some(reaction) = &mut self.reaction else { return Ok(Some(Rest::Settled)) };

        let (lead, quiet, idle, drawings) = match source {
            Source::Frames(drawings) => {
                reaction.fence = Fence::Passed;
                (BLIND_LEAD, BLIND_QUIET, true, drawings)
            }
            Source::Signals(signals) => {
                reaction.follow_fence(signals)?;
                let restless = self.ambient.is_going(Instant::now());
                let load = self.workload.sample(Instant::now(), &signals.busy_threads()?, restless);
                self.dialog_timer.take_if(|end| *end < Instant::now());
                let kind = signals.focus()?.map_or(WindowKind::Plain, |focus| focus.kind);
                self.dialog_timer.take_if(|_| kind != WindowKind::Dialog);
                if load.working || self.dialog_timer.is_some() {
                    reaction.worked = Instant::now();
                }
                let lead = if restless || kind != WindowKind::Plain { FRAMED_LEAD } else { QUIET };
                let quiet = if signals.is_crowded() { CROWDED_QUIET } else { QUIET };
                (lead, quiet, load.idle, signals.drawings()?)
            }
        };
        self.absorb(drawings);
        Ok(self.conclude(lead, quiet, idle))
    }

    fn absorb(&mut self, drawings: Vec<Drawing>) {
        let expected = self.is_watching();
        for drawing in drawings {
            if !self.ambient.explains(drawing, expected)
                && let Some(reaction) = &mut self.reaction
                && drawing.at > reaction.began
            {
                reaction.drew = Some(drawing.at);
            }
        }
    }

    fn conclude(&mut self, lead: Duration, quiet: Duration, idle: bool) -> Option<Rest> {
        let (reaction, now) = (self.reaction.as_mut()?, Instant::now());
        self.last_change = reaction.drew.max(Some(reaction.worked));
        let quiet_at = match reaction.drew {
            Some(drew) if drew > reaction.worked => drew + quiet,
            Some(drew) => (drew + quiet).max(reaction.worked + lead),
            None => reaction.worked + lead,
        };
        // A scan of the threads takes time, and work can slip past one as it changes hands.
        let stays_idle = std::mem::replace(&mut reaction.was_idle, idle) && idle;
        let timed_out = now >= reaction.began + self.timeout;
        // An animation that the input started counts against it until a picture has said so.
        let animates = reaction.outlasted && self.ambient.is_going(now);
        if reaction.fence == Fence::Passed && stays_idle && now >= quiet_at && !animates {
            self.ambient.forget_unproven();
            reaction.rest = Some(Rest::Settled);
        } else if timed_out {
            reaction.outlasted = true;
            self.ambient.adopt_ongoing();
            reaction.rest = Some(match reaction.fence {
                Fence::Passed if idle && !animates && now >= quiet_at + SURELY_OVER => {
                    Rest::Settled
                }
                Fence::Raised if now >= reaction.began + SLOW => Rest::Unresponsive,
                _ => Rest::Changing,
            });
        }
        reaction.rest
    }

    /// Whether no thread is busy but those that already were.
    pub fn is_idle(&mut self, signals: &mut dyn Signals) -> Result<bool> {
        Ok(self.workload.sample(Instant::now(), &signals.busy_threads()?, true).idle)
    }
}

impl Reaction {
    fn new(began: Instant) -> Self {
        Self {
            began,
            fence: Fence::Wanted,
            worked: began,
            drew: None,
            was_idle: false,
            outlasted: false,
            rest: None,
        }
    }

    fn follow_fence(&mut self, signals: &mut dyn Signals) -> Result<()> {
        if self.fence == Fence::Wanted {
            signals.raise_fence()?;
            self.fence = Fence::Raised;
        }
        if self.fence == Fence::Raised {
            match signals.fence_passed(Duration::from_millis(1))? {
                true => self.fence = Fence::Passed,
                false => self.worked = Instant::now(),
            }
        }
        Ok(())
    }
}
