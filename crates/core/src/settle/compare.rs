//! Finding what was drawn by comparing frames, for a backend that cannot tell.

use std::time::Instant;

use deskhand_picture::{Frame, Rect};

use crate::backend::Drawing;

/// Changes are found in tiles of this many pixels each way.
const TILE: usize = 16;

#[derive(Default)]
pub struct Comparer {
    previous: Vec<u8>,
}

impl Comparer {
    /// The runs of tiles in which `frame` differs from the one before.
    pub fn drawings(&mut self, frame: &Frame<'_>) -> Vec<Drawing> {
        let (at, stride) = (Instant::now(), frame.size.width as usize * 4);
        let mut drawings: Vec<Drawing> = Vec::new();
        if self.previous.len() == frame.bgrx.len() {
            let bands = self.previous.chunks(stride * TILE).zip(frame.bgrx.chunks(stride * TILE));
            for (row, (old, new)) in bands.enumerate().filter(|(_, (old, new))| old != new) {
                for (column, run) in runs(&changed_tiles(old, new, stride)) {
                    let [x, y, width] = [column, row, run].map(|tiles| (tiles * TILE) as u32);
                    let area = Rect { x: x as i32, y: y as i32, width, height: TILE as u32 };
                    drawings.push(Drawing { at, area });
                }
            }
        }
        frame.bgrx.clone_into(&mut self.previous);
        drawings
    }
}

fn changed_tiles(old: &[u8], new: &[u8], stride: usize) -> Vec<bool> {
    let mut changed = vec![false; stride.div_ceil(TILE * 4)];
    for (old, new) in old.chunks(stride).zip(new.chunks(stride)) {
        for (tile, (old, new)) in
            changed.iter_mut().zip(old.chunks(TILE * 4).zip(new.chunks(TILE * 4)))
        {
            *tile |= old != new;
        }
    }
    changed
}

/// The start and length of each run of `true`.
fn runs(changed: &[bool]) -> impl Iterator<Item = (usize, usize)> {
    let mut next = 0;
    changed.chunk_by(|a, b| a == b).filter_map(move |run| {
        next += run.len();
        run[0].then_some((next - run.len(), run.len()))
    })
}
