//! Sizes, points and rectangles.

use std::{fmt, ops::Range, str::FromStr};

use crate::Error;

/// A width and a height in pixels, written `1280x800`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Size {
    /// The longest side of a frame or a picture, which is also the limit of X11.
    pub const MAX_SIDE: u32 = 32_767;

    /// A size of `width` by `height` pixels.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    pub(crate) fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        let sides = 1..=Self::MAX_SIDE;
        let supported = sides.contains(&self.width) && sides.contains(&self.height);
        supported.then_some(()).ok_or(Error::UnsupportedSize(self))
    }

    /// The largest size of this shape inside `bounds`, be it larger or smaller than this one.
    pub(crate) fn scaled_into(self, bounds: Size) -> Size {
        let scale = |side: u32, to: u32, from: u32| {
            let from = u64::from(from.max(1));
            ((u64::from(side) * u64::from(to) + from / 2) / from).max(1)
        };
        let height = scale(self.height, bounds.width, self.width);
        let is_wider = u64::from(self.width) * u64::from(bounds.height)
            >= u64::from(self.height) * u64::from(bounds.width);
        if is_wider {
            Size::new(bounds.width, height as u32)
        } else {
            Size::new(scale(self.width, bounds.height, self.height) as u32, bounds.height)
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// Text that is not a [`Size`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a size: write a width and a height above zero, such as 1280x800")]
pub struct ParseSizeError(String);

impl FromStr for Size {
    type Err = ParseSizeError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |digits: &str| digits.trim().parse().ok().filter(|&pixels| pixels > 0);
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some(Size::new(side(width)?, side(height)?)))
            .ok_or_else(|| ParseSizeError(text.to_owned()))
    }
}

/// A point in display pixels, from the screen's top-left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DisplayPoint {
    /// Pixels to the right.
    pub x: i32,
    /// Pixels down.
    pub y: i32,
}

/// A rectangle in display pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Rect {
    /// Whether `point` is one of its pixels.
    pub fn contains(self, point: DisplayPoint) -> bool {
        let is_within = |at: i32, start: i32, length| at >= start && at.abs_diff(start) < length;
        is_within(point.x, self.x, self.width) && is_within(point.y, self.y, self.height)
    }

    /// The part of this rectangle that is on a screen, if any is.
    pub(crate) fn on(self, screen: Size) -> Option<Area> {
        let clip = |start: i32, length: u32, limit: u32| {
            let edge = |at: i64| at.clamp(0, limit.into()) as usize;
            edge(start.into())..edge(i64::from(start) + i64::from(length))
        };
        let columns = clip(self.x, self.width, screen.width);
        let rows = clip(self.y, self.height, screen.height);
        (!columns.is_empty() && !rows.is_empty()).then_some(Area { columns, rows })
    }
}

/// Pixels that are known to be on the screen.
#[derive(Clone, Debug)]
pub(crate) struct Area {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Area {
    pub fn whole(screen: Size) -> Self {
        Self { columns: 0..screen.width as usize, rows: 0..screen.height as usize }
    }

    pub fn size(&self) -> Size {
        Size::new(self.columns.len() as u32, self.rows.len() as u32)
    }
}

/// What two ranges share; empty when they are apart.
pub(crate) fn overlap(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}
