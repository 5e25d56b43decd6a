//! Seeing that a browser has dimmed its page for a prompt, which is the only sign of one when the
//! browser is not on the accessibility bus.

use deskhand_picture::{DisplayPoint, Frame, Rect, Size};

use crate::backend::Window;

/// Parts of the names that browsers give themselves.
const BROWSERS: [&str; 7] = ["brave", "chrom", "edge", "firefox", "librewolf", "opera", "vivaldi"];
/// Points across and down the screen.
const GRID: u32 = 32;
/// Below this sum of red, green and blue, dimming cannot be told.
const BLACK: u32 = 24;

/// The brightness of a grid of points.
pub struct Shade {
    screen: Size,
    points: Vec<u32>,
}

impl Shade {
    pub fn of(frame: &Frame<'_>) -> Self {
        let brightness = |(x, y): (u32, u32)| {
            let start = (y as usize * frame.size.width as usize + x as usize) * 4;
            frame.bgrx.iter().skip(start).take(3).copied().map(u32::from).sum()
        };
        Self { screen: frame.size, points: grid(frame.size).map(brightness).collect() }
    }

    /// Whether most of `area` shows through a veil that it did not have `before`. Chromium's leaves
    /// 40% of the light and Firefox's 50%, once they have faded in.
    pub fn is_dimmed(&self, before: &Self, area: Rect) -> bool {
        if self.screen != before.screen {
            return false;
        }
        let (mut lit, mut dimmed) = (0, 0);
        for ((x, y), (now, was)) in grid(self.screen).zip(self.points.iter().zip(&before.points)) {
            if *was >= BLACK && area.contains(DisplayPoint { x: x as i32, y: y as i32 }) {
                lit += 1;
                dimmed += usize::from((35..=90).contains(&(now * 100 / was)));
            }
        }
        2 * dimmed > lit
    }
}

pub fn is_browser(window: &Window) -> bool {
    let application = window.application.to_lowercase();
    BROWSERS.iter().any(|name| application.contains(name))
}

fn grid(screen: Size) -> impl Iterator<Item = (u32, u32)> {
    let along = |side: u32, step: u32| side * (2 * step + 1) / (2 * GRID);
    (0..GRID * GRID).map(move |i| (along(screen.width, i % GRID), along(screen.height, i / GRID)))
}
