//! Finds the rows of the screen that really changed.
//!
//! Damage says only where to look: Chromium reports its whole window for one line of text.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use twox_hash::XxHash3_128;

use crate::{Frame, Size};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Same,
    Suspect,
    Changed,
}

/// Remembers each row by a 128-bit hash. A copy of the screen would take megabytes, and comparing
/// with it would move twice the memory.
pub(crate) struct Changes {
    screen: Size,
    /// Random, so that a page cannot prepare rows that collide.
    seed: u64,
    hashes: Vec<Option<u128>>,
    states: Vec<State>,
    rgb: Vec<u8>,
}

impl Changes {
    pub fn new(screen: Size) -> Self {
        Self {
            screen,
            seed: RandomState::new().hash_one(screen),
            hashes: vec![None; screen.height as usize],
            states: vec![State::Suspect; screen.height as usize],
            rgb: vec![0; screen.width as usize * 3],
        }
    }

    pub fn note_damage(&mut self, frame: &Frame) {
        let mut suspect = |rows: Range<usize>| {
            for state in self.states[rows].iter_mut().filter(|state| **state == State::Same) {
                *state = State::Suspect;
            }
        };
        match frame.damage {
            Some(damage) if frame.size == self.screen => {
                damage.iter().filter_map(|rect| rect.on(self.screen)).for_each(|a| suspect(a.rows));
            }
            _ => suspect(0..self.screen.height as usize),
        }
    }

    /// Whether any of `rows` has changed since [`Self::finish`].
    pub fn look(&mut self, frame: &Frame, rows: Range<usize>) -> bool {
        for y in rows.clone() {
            if self.states[y] == State::Suspect {
                // The fourth byte of a pixel can change while its colour does not.
                garb::bytes::bgra_to_rgb(frame.rows(y..y + 1), &mut self.rgb)
                    .expect("both rows are as wide as the screen");
                let hash = Some(XxHash3_128::oneshot_with_seed(self.seed, &self.rgb));
                self.states[y] = if self.hashes[y] == hash { State::Same } else { State::Changed };
                self.hashes[y] = hash;
            }
        }
        self.states[rows].contains(&State::Changed)
    }

    /// Makes `frame` the one to compare with, and says whether it differs from the one before.
    pub fn finish(&mut self, frame: &Frame) -> bool {
        let changed = self.look(frame, 0..self.states.len());
        self.states.fill(State::Same);
        changed
    }
}
