//! Drawing that goes on whatever the agent does: spinners, videos, progress bars.

use std::time::{Duration, Instant};

use deskhand_picture::Rect;

use crate::backend::Drawing;

/// How far an animation's edges move from one frame to the next.
const DRIFT: i32 = 16;
/// A longer pause between frames ends an animation.
const GAP: Duration = Duration::from_millis(250);
/// After a pause this long it must prove itself again: separate repaints are no animation.
const BREAK: Duration = Duration::from_millis(100);
/// So must one that has missed two frames when input is sent: it may just have ended.
const FALTERING: Duration = Duration::from_millis(45);
/// Younger than this, it may be the tail of a transition, and the next one would hide behind it.
const ESTABLISHED: Duration = Duration::from_millis(400);
/// Frames that make an animation.
const FRAMES: u32 = 3;
const MAX_TRACKS: usize = 256;

/// One place that is drawn again and again.
struct Track {
    area: Rect,
    first: Instant,
    last: Instant,
    frames: u32,
    /// Frames that no input accounts for.
    unprompted: u32,
}

impl Track {
    fn advance(&mut self, to: Instant) {
        if to > self.last + BREAK {
            self.first = to;
        }
        self.last = to;
    }

    fn is_established(&self) -> bool {
        self.last >= self.first + ESTABLISHED
    }
}

#[derive(Default)]
pub struct Ambient(Vec<Track>);

impl Ambient {
    /// Records `drawing`, and tells whether it belongs to an animation that was already going.
    /// `expected` is whether input could account for it.
    pub fn explains(&mut self, Drawing { at, area }: Drawing, expected: bool) -> bool {
        self.0.retain(|track| at < track.last + GAP);
        let full = self.0.len() >= MAX_TRACKS;
        let unprompted = u32::from(!expected);
        match self.0.iter_mut().find(|t| covers(t.area, area) && covers(area, t.area)) {
            Some(track) if at > track.last => {
                track.advance(at);
                track.area = area;
                track.frames += 1;
                track.unprompted += unprompted;
            }
            None if !full => {
                self.0.push(Track { area, first: at, last: at, frames: 1, unprompted })
            }
            _ => {}
        }
        // A larger drawing hides an animation's frames, and must not end it.
        for track in self.0.iter_mut().filter(|it| it.unprompted >= FRAMES && covers(area, it.area))
        {
            track.advance(at);
        }
        self.animations().any(|track| track.is_established() && covers(track.area, area))
    }

    pub fn is_going(&self, now: Instant) -> bool {
        self.animations().any(|track| now < track.last + GAP)
    }

    /// Before input: keeps only the animations that are still running.
    pub fn forget_stopped(&mut self, now: Instant) {
        self.0.retain(|track| track.unprompted >= FRAMES && now < track.last + GAP);
        for track in self.0.iter_mut().filter(|track| now > track.last + FALTERING) {
            track.first = now;
        }
    }

    /// The screen has come to rest, so whatever was being waited for has ended.
    pub fn forget_unproven(&mut self) {
        self.0.retain(Track::is_established);
    }

    /// Before input, where nothing was watched meanwhile.
    pub fn assume_still_going(&mut self, now: Instant) {
        self.0.retain(|track| track.unprompted >= FRAMES);
        self.0.iter_mut().for_each(|track| track.last = now);
    }

    /// What outlasts a whole wait is an animation, whoever started it.
    pub fn adopt_ongoing(&mut self) {
        self.0.iter_mut().for_each(|track| track.unprompted = track.frames);
    }

    fn animations(&self) -> impl Iterator<Item = &Track> {
        self.0.iter().filter(|track| track.unprompted >= FRAMES)
    }
}

/// Whether `inner` lies within `outer`, give or take the drift.
fn covers(outer: Rect, inner: Rect) -> bool {
    let end = |rect: Rect| (rect.x + rect.width as i32, rect.y + rect.height as i32);
    inner.x >= outer.x - DRIFT
        && inner.y >= outer.y - DRIFT
        && end(inner).0 <= end(outer).0 + DRIFT
        && end(inner).1 <= end(outer).1 + DRIFT
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPINNER: Rect = Rect { x: 10, y: 10, width: 40, height: 40 };
    const PANEL: Rect = Rect { x: 10, y: 10, width: 400, height: 300 };

    /// Draws `area` at 60 Hz through `span`, and tells whether its last frame is ambient.
    fn animate(
        ambient: &mut Ambient,
        zero: Instant,
        area: Rect,
        span: [u64; 2],
        input: bool,
    ) -> bool {
        let frame =
            |ms| ambient.explains(Drawing { at: zero + Duration::from_millis(ms), area }, input);
        (span[0]..span[1]).step_by(16).map(frame).fold(false, |_, last| last)
    }

    #[test]
    fn only_what_ran_before_the_input_is_ambient() {
        let (mut ambient, zero) = (Ambient::default(), Instant::now());
        animate(&mut ambient, zero, SPINNER, [0, 500], false);
        ambient.forget_stopped(zero + Duration::from_millis(500));
        assert!(animate(&mut ambient, zero, SPINNER, [500, 600], true));
        assert!(!animate(&mut ambient, zero, PANEL, [600, 1500], true));
        ambient.adopt_ongoing();
        assert!(animate(&mut ambient, zero, PANEL, [1500, 1600], true));
    }

    #[test]
    fn separate_repaints_are_no_animation() {
        let (mut ambient, zero) = (Ambient::default(), Instant::now());
        for start in (0..=1000).step_by(200) {
            animate(&mut ambient, zero, PANEL, [start, start + 1], false);
        }
        ambient.forget_stopped(zero + Duration::from_millis(1010));
        assert!(!animate(&mut ambient, zero, PANEL, [1020, 1270], true));
    }

    #[test]
    fn an_animation_that_stopped_does_not_hide_the_next() {
        let (mut ambient, zero) = (Ambient::default(), Instant::now());
        animate(&mut ambient, zero, PANEL, [0, 500], false);
        ambient.forget_stopped(zero + Duration::from_millis(560));
        assert!(!animate(&mut ambient, zero, PANEL, [580, 830], true));
    }
}
