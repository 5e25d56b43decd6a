//! The part of an object's text that is in view.

use crate::{
    bus::{Bus, Object},
    geometry::Bounds,
};

/// Characters that are fetched of one object.
const LONGEST: i32 = 10_000;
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
        let (mut start, mut end) = (0, count);
        if let Some(view) = view {
            let lines = tokio::join!(
                self.first_where(count, |it| it.bottom > view.top),
                self.first_where(count, |it| it.top >= view.bottom),
            );
            if let (Some(first), Some(last)) = lines
                && first < last
            {
                (start, end) = (first, last);
            }
        }
        self.bus.text(self.object, start, end.min(start.saturating_add(LONGEST))).await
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
