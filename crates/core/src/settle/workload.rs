//! Telling work on the input from threads that were busy anyway.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use crate::backend::Thread;

/// A thread that uses this much CPU without a pause, before any input, is background work.
const BACKGROUND_CPU: Duration = Duration::from_millis(20);
/// So is one that has not paused for this long, however little CPU it was given.
const BACKGROUND_TIME: Duration = Duration::from_millis(150);
/// A background thread that sleeps for this long is done; shorter pauses are locks.
const BACKGROUND_PAUSE: Duration = Duration::from_millis(15);
/// Beside an animation, a stretch of this length is more than a frame's work.
const LONG_STRETCH: Duration = Duration::from_millis(25);
/// Otherwise, anything that spans two samples is.
const SHORT_STRETCH: Duration = Duration::from_millis(2);

/// A thread's time without sleep, as far as samples show.
struct Stretch {
    since: Instant,
    cpu_at_start: Duration,
    asleep_since: Option<Instant>,
    background: bool,
}

pub struct Load {
    /// No thread is busy at this moment.
    pub idle: bool,
    /// A thread has been busy for long enough that a drawing may follow.
    pub working: bool,
}

#[derive(Default)]
pub struct Workload(HashMap<u32, Stretch>);

impl Workload {
    /// Takes a sample before input. True once every busy thread is known to be background work.
    pub fn survey(&mut self, now: Instant, busy: &[Thread]) -> bool {
        self.update(now, busy);
        // A thread that sleeps now may be the very one that the input wakes.
        self.0.retain(|_, stretch| stretch.asleep_since.is_none());
        for thread in busy {
            self.0.entry(thread.id).and_modify(|stretch| {
                stretch.background |= thread.cpu >= stretch.cpu_at_start + BACKGROUND_CPU
                    || now >= stretch.since + BACKGROUND_TIME;
            });
        }
        self.0.values().all(|stretch| stretch.background)
    }

    /// Takes a sample after input.
    pub fn sample(&mut self, now: Instant, busy: &[Thread], restless: bool) -> Load {
        self.update(now, busy);
        let oldest = self.0.values().filter(|it| !it.background).map(|it| it.since).min();
        let enough = if restless { LONG_STRETCH } else { SHORT_STRETCH };
        Load { idle: oldest.is_none(), working: oldest.is_some_and(|since| now >= since + enough) }
    }

    fn update(&mut self, now: Instant, busy: &[Thread]) {
        self.0.retain(|id, stretch| {
            if busy.iter().any(|thread| thread.id == *id) {
                stretch.asleep_since = None;
                return true;
            }
            stretch.background && now < *stretch.asleep_since.get_or_insert(now) + BACKGROUND_PAUSE
        });
        for thread in busy {
            self.0.entry(thread.id).or_insert(Stretch {
                since: now,
                cpu_at_start: thread.cpu,
                asleep_since: None,
                background: false,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_was_already_busy_is_no_work_until_it_has_slept() {
        let (mut workload, zero) = (Workload::default(), Instant::now());
        let at = |ms| zero + Duration::from_millis(ms);
        let hog = |ms| Thread { id: 1, cpu: Duration::from_millis(ms) };
        assert!(!workload.survey(at(0), &[hog(0)]));
        assert!(workload.survey(at(25), &[hog(25)]));
        assert!(workload.sample(at(30), &[hog(30)], false).idle);
        workload.sample(at(40), &[], false);
        workload.sample(at(60), &[], false);
        assert!(!workload.sample(at(70), &[hog(41)], false).idle);
        assert!(workload.sample(at(73), &[hog(44)], false).working);
    }
}
