//! Waiting for conditions.

use std::{
    fmt::Debug,
    thread::sleep,
    time::{Duration, Instant},
};

/// How long anything may take. Only a failing test waits this long, so it is generous.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Asks until there is an answer or `limit` has passed.
///
/// The pause grows with the wait, so a benchmark that times this is at most 2% late.
pub fn poll<T>(limit: Duration, mut check: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let is_last = start.elapsed() >= limit;
        match check() {
            None if !is_last => {}
            answer => return answer,
        }
        sleep((start.elapsed() / 50).clamp(Duration::from_micros(200), Duration::from_millis(50)));
    }
}

/// Waits for a value; `what` completes "waited for ...".
#[track_caller]
pub fn wait_for<T>(what: &str, check: impl FnMut() -> Option<T>) -> T {
    let Some(value) = poll(PATIENCE, check) else { panic!("waited {PATIENCE:?} for {what}") };
    value
}

/// Waits for a condition; `what` completes "waited for ...".
#[track_caller]
pub fn wait_until(what: &str, mut check: impl FnMut() -> bool) {
    wait_for(what, || check().then_some(()));
}

/// Waits until `read` gives `expected`, and shows the last reading if it never does.
#[track_caller]
pub fn wait_eq<A: Debug + PartialEq<E>, E: Debug>(expected: E, mut read: impl FnMut() -> A) {
    if poll(PATIENCE, || (read() == expected).then_some(())).is_none() {
        assert_eq!(read(), expected);
    }
}
