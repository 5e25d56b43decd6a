//! Finds the rows of the screen that really changed.
//!
//! Damage says only where to look: Chromium reports its whole window for one line of text.

use std::{
    hash::{BuildHasher, RandomState},
    ops::Range,
};

use twox_hash::XxHash3_128;

use crate::{Frame, Size};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Same,
    Suspect,
    Changed,
}

#[derive(Clone, Copy)]
struct Hashes {
    /// Of the row as captured, which is the quicker to check.
    bgrx: u128,
    /// Of its colours alone, for the fourth byte of a pixel can change while its colour does not.
    rgb: u128,
}

/// Remembers each row by 128-bit hashes. A copy of the screen would take megabytes, and comparing
/// with it would move twice the memory.
pub(crate) struct Changes {
    screen: Size,
    /// Random, so that a page cannot prepare rows that collide.
    seed: u64,
    hashes: Vec<Option<Hashes>>,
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
                self.states[y] = self.compare(y, frame.rows(y..y + 1));
            }
        }
        self.states[rows].contains(&State::Changed)
    }

    fn compare(&mut self, y: usize, row: &[u8]) -> State {
        let hash = |bytes: &[u8]| XxHash3_128::oneshot_with_seed(self.seed, bytes);
        let bgrx = hash(row);
        if self.hashes[y].is_some_and(|old| old.bgrx == bgrx) {
            return State::Same;
        }
        garb::bytes::bgra_to_rgb(row, &mut self.rgb).expect("both rows are as wide as the screen");
        let rgb = hash(&self.rgb);
        match self.hashes[y].replace(Hashes { bgrx, rgb }) {
            Some(old) if old.rgb == rgb => State::Same,
            _ => State::Changed,
        }
    }

    /// Makes `frame` the one to compare with, and says whether it differs from the one before.
    pub fn finish(&mut self, frame: &Frame) -> bool {
        let changed = self.look(frame, 0..self.states.len());
        self.states.fill(State::Same);
        changed
    }
}
