//! The part of an object's text that is in view.

use std::ops::Range;

use crate::{
    bus::{Bus, Object},
    geometry::Bounds,
};

/// Characters that are fetched of one object.
const LONGEST: i32 = 10_000;
/// Up to this many are given whole, since a part would pass for all that a field holds.
const SHORT: i32 = 500;
/// Characters each side of the caret, where there is no telling what is in view.
const NEAR: i32 = 3000;
/// Line breaks have no extents in some toolkits, so this many characters are tried.
const TRIES: i32 = 8;

pub struct Text<'a> {
    pub bus: &'a Bus,
    pub object: &'a Object,
    pub origin: u32,
}

impl Text<'_> {
    /// All of it, or only the lines that show in `view`.
    pub async fn read(&self, view: Option<Bounds>) -> Option<String> {
        let count = self.bus.character_count(self.object).await.filter(|&count| count > 0)?;
        let shown = match view.filter(|_| count > SHORT) {
            Some(view) => self.lines_in(view, count).await,
            None => None,
        };
        let Range { start, end } = match shown {
            Some(shown) => shown,
            None if count <= LONGEST => 0..count,
            // Qt's plain-text editor does not know where its lines are. The caret is mostly in view.
            None => {
                let caret = self.bus.caret(self.object).await.unwrap_or(0).clamp(0, count);
                (caret - NEAR).max(0)..caret.saturating_add(NEAR).min(count)
            }
        };
        self.bus.text(self.object, start, end).await
    }

    async fn lines_in(&self, view: Bounds, count: i32) -> Option<Range<i32>> {
        let (first, last) = tokio::join!(
            self.first_where(count, |it| it.bottom > view.top),
            self.first_where(count, |it| it.top >= view.bottom),
        );
        Some(first?..last?).filter(|lines| (1..=LONGEST).contains(&(lines.end - lines.start)))
    }

    /// Where the character at `offset` is.
    pub async fn character(&self, offset: i32) -> Option<Bounds> {
        let (x, y, width, height) =
            self.bus.character_extents(self.object, offset, self.origin).await?;
        Bounds::of((x, y, width.max(1), height))
    }

    /// The first offset whose character passes `test`, as all later ones do: text runs downwards.
    async fn first_where(&self, count: i32, test: impl Fn(Bounds) -> bool) -> Option<i32> {
        let (mut low, mut high) = (0, count);
        while low < high {
            let middle = low.midpoint(high);
            let mut found = None;
            for offset in middle..high.min(middle.saturating_add(TRIES)) {
                found = self.character(offset).await;
                if found.is_some() {
                    break;
                }
            }
            match found {
                Some(bounds) if !test(bounds) => low = middle + 1,
                None if high - middle > TRIES => return None,
                _ => high = middle,
            }
        }
        Some(low)
    }
}
