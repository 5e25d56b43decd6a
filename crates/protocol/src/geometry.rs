//! Places in a screenshot.

use std::fmt::{self, Display, Formatter};

/// A position in screenshot pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    /// Pixels from the left edge.
    pub x: i32,
    /// Pixels from the top edge.
    pub y: i32,
}

/// Where a scroll happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// At this point.
    Point(Point),
    /// Wherever the pointer is: the toolset's default.
    Pointer,
    /// At the centre of the screen: the default over MCP.
    Centre,
}

impl Display for Point {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Point(point) => point.fmt(f),
            Self::Pointer => f.write_str("the pointer"),
            Self::Centre => f.write_str("the centre"),
        }
    }
}
