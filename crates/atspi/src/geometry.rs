//! From an application's coordinates to the display's.

use deskhand_core::{backend::Window, picture::DisplayPoint};

use crate::bus::{Bus, Extents, Object};

const FROM_SCREEN: u32 = 0;
const FROM_WINDOW: u32 = 1;

/// A rectangle in the application's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Bounds {
    /// Far more than any screen, and far less than overflows.
    pub const ALL: Self = Self { left: -1 << 24, top: -1 << 24, right: 1 << 24, bottom: 1 << 24 };

    /// `None` if the extents hold no pixel.
    pub fn of((left, top, width, height): Extents) -> Option<Self> {
        let (right, bottom) = (left.saturating_add(width), top.saturating_add(height));
        (left < right && top < bottom).then_some(Self { left, top, right, bottom })
    }

    pub fn within(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right.min(other.right), self.bottom.min(other.bottom));
        (left < right && top < bottom).then_some(Self { left, top, right, bottom })
    }
}

/// How one window counts.
#[derive(Clone, Copy)]
pub struct Space {
    /// The `AtspiCoordType` in which to ask.
    pub origin: u32,
    offset: (i32, i32),
    /// Display pixels for each of its own: GTK and Qt count logical ones.
    scale: f64,
}

impl Space {
    /// For `window`, which is `frame` to its application.
    pub async fn of(bus: &Bus, frame: &Object, window: &Window) -> Option<Self> {
        let Window { area, corner, .. } = *window;
        let (toolkit, extents) = tokio::join!(bus.toolkit(frame), bus.extents(frame, FROM_SCREEN));
        // A frame's width may or may not count borders and shadows, so it gives the scale roughly.
        let ratio = f64::from(area.width) / f64::from(extents?.2.max(1));
        let name = toolkit.0.unwrap_or_default().to_lowercase();
        let scale =
            if name == "gtk" { ratio.round() } else { (ratio * 4.0).round() / 4.0 }.max(1.0);
        // GTK 4 does not know where its windows are.
        Some(match name == "gtk" && toolkit.1.is_some_and(|version| version.starts_with("4.")) {
            true => Self { origin: FROM_WINDOW, offset: (area.x, area.y), scale },
            false => Self { origin: FROM_SCREEN, offset: (-corner.x, -corner.y), scale },
        })
    }

    pub fn centre(self, bounds: Bounds) -> DisplayPoint {
        let middle = |from: i32, to: i32| (f64::from(from).midpoint(to.into()) * self.scale) as i32;
        DisplayPoint {
            x: middle(bounds.left, bounds.right).saturating_add(self.offset.0),
            y: middle(bounds.top, bounds.bottom).saturating_add(self.offset.1),
        }
    }
}
