//! From an application's coordinates to the display's.

use deskhand_core::{
    backend::Window,
    picture::{DisplayPoint, Size},
};

use crate::bus::{Bus, Extents, Object, Toolkit};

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
    /// GTK 4 knows neither where its windows are nor which widgets show: those do that lie within
    /// all that hold them.
    pub is_gtk4: bool,
    pub screen: Bounds,
    offset: (i32, i32),
    /// Display pixels for each of its own: GTK and Qt count logical ones.
    scale: f64,
}

impl Space {
    /// For `window`, which is `frame` to its application.
    pub async fn of(
        bus: &Bus,
        frame: &Object,
        toolkit: Toolkit,
        window: &Window,
        screen: Size,
    ) -> Option<Self> {
        let Window { area, corner, .. } = *window;
        let (.., width, height) = bus.extents(frame, FROM_SCREEN).await?;
        let is_gtk = toolkit.0.is_some_and(|name| name.eq_ignore_ascii_case("gtk"));
        let is_gtk4 = is_gtk && toolkit.1.is_some_and(|version| version.starts_with("4."));
        // A frame's width may or may not count borders and shadows, so it gives the scale roughly.
        let ratio = f64::from(area.width) / f64::from(width.max(1));
        let scale = if is_gtk { ratio.round() } else { (ratio * 4.0).round() / 4.0 }.max(1.0);
        let inset =
            |whole: u32, own: i32| ((f64::from(whole) - f64::from(own) * scale) / 2.0) as i32;
        let (origin, offset) = if is_gtk4 {
            (FROM_WINDOW, (area.x + inset(area.width, width), area.y + inset(area.height, height)))
        } else {
            (FROM_SCREEN, (-corner.x, -corner.y))
        };
        let own = |pixels: f64| (pixels / scale) as i32;
        let (left, top) = (own((-offset.0).into()), own((-offset.1).into()));
        let screen = Bounds::of((left, top, own(screen.width.into()), own(screen.height.into())))?;
        Some(Self { origin, is_gtk4, screen, offset, scale })
    }

    pub fn centre(self, bounds: Bounds) -> DisplayPoint {
        let middle = |from: i32, to: i32| (f64::from(from).midpoint(to.into()) * self.scale) as i32;
        DisplayPoint {
            x: middle(bounds.left, bounds.right).saturating_add(self.offset.0),
            y: middle(bounds.top, bounds.bottom).saturating_add(self.offset.1),
        }
    }
}
