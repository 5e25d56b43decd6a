//! The latest events of one desktop, kept for a page that opens later.

use std::collections::VecDeque;

use serde_json::Value;

const MOST_EVENTS: usize = 1000;
const MOST_BYTES: usize = 512 << 10;

#[derive(Default)]
pub struct Timeline {
    /// Each is JSON.
    events: VecDeque<String>,
    bytes: usize,
    total: u64,
}

impl Timeline {
    pub fn push(&mut self, event: &Value) {
        let event = event.to_string();
        self.bytes += event.len();
        self.total += 1;
        self.events.push_back(event);
        while self.events.len() > MOST_EVENTS || self.bytes > MOST_BYTES {
            self.bytes -= self.events.pop_front().map_or(0, |oldest| oldest.len());
        }
    }

    /// How many events there have been, kept or not.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// A JSON array of the kept events that came after the first `count`.
    pub fn after(&self, count: u64) -> String {
        let newer = usize::try_from(self.total - count).unwrap_or(usize::MAX);
        let events = self.events.range(self.events.len().saturating_sub(newer)..);
        format!("[{}]", events.map(String::as_str).collect::<Vec<_>>().join(","))
    }
}
