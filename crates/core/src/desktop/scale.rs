//! Between screenshot pixels and display pixels.

use deskhand_picture::{DisplayPoint, Rect, Size};
use deskhand_protocol::{Point, Region};

use crate::{ErrorKind, Result, ToolError};

#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// The screen's size at the last screenshot.
    pub screen: Size,
    /// The size of every screenshot.
    pub picture: Size,
}

impl Scale {
    /// The display pixel at the centre of a screenshot pixel.
    pub fn to_display(self, point: Point) -> Result<DisplayPoint> {
        let [x, y] = convert([point.x, point.y], self.picture, self.screen).ok_or_else(|| {
            let (right, bottom) = (self.picture.width - 1, self.picture.height - 1);
            off_screen(format!("{point} is off the screen: x is 0 to {right} and y 0 to {bottom}"))
        })?;
        Ok(DisplayPoint { x, y })
    }

    /// `None` for a point on another screen.
    pub fn to_picture(self, point: DisplayPoint) -> Option<Point> {
        convert([point.x, point.y], self.screen, self.picture).map(|[x, y]| Point { x, y })
    }

    /// The display pixels that `region` shows, wholly or in part.
    pub fn area(self, Region { start, end }: Region) -> Result<Rect> {
        let Size { width, height } = self.picture;
        let span = |start: i32, end: i32, from: u32, to: u32| {
            let (start, end) = (u64::try_from(start).ok()?, u64::try_from(end).ok()?);
            let (from, to) = (u64::from(from), u64::from(to));
            let first = start * to / from;
            (start < end && end <= from)
                .then(|| (first as i32, ((end * to).div_ceil(from) - first) as u32))
        };
        let across = span(start.x, end.x, width, self.screen.width);
        match across.zip(span(start.y, end.y, height, self.screen.height)) {
            Some(((x, width), (y, height))) => Ok(Rect { x, y, width, height }),
            None => Err(off_screen(format!(
                "the region is off the screen: x0 and x1 are 0 to {width}, y0 and y1 0 to {height}"
            ))),
        }
    }
}

fn convert([x, y]: [i32; 2], from: Size, to: Size) -> Option<[i32; 2]> {
    let axis = |value: i32, from: u32, to: u32| {
        let value = u32::try_from(value).ok().filter(|&value| value < from)?;
        Some(((2 * u64::from(value) + 1) * u64::from(to) / (2 * u64::from(from))) as i32)
    };
    Some([axis(x, from.width, to.width)?, axis(y, from.height, to.height)?])
}

fn off_screen(message: String) -> ToolError {
    ToolError::of(ErrorKind::Invalid, message)
}

#[cfg(test)]
mod tests {
    use deskhand_picture::Limits;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn a_point_comes_back_and_lies_in_its_own_area(
            width in 64..8192u32, height in 64..8192u32, x in -9..1600, y in -9..1600,
        ) {
            let screen = Size::new(width, height);
            let scale = Scale { screen, picture: Limits::default().fit(screen) };
            let (start, end) = (Point { x, y }, Point { x: x + 1, y: y + 1 });
            let inside = (0..scale.picture.width as i32).contains(&x)
                && (0..scale.picture.height as i32).contains(&y);
            prop_assert_eq!(scale.to_display(start).is_ok(), inside);
            prop_assert_eq!(scale.area(Region { start, end }).is_ok(), inside);
            if let (Ok(at), Ok(area)) = (scale.to_display(start), scale.area(Region { start, end })) {
                prop_assert_eq!(scale.to_picture(at), Some(start));
                prop_assert!((area.x..area.x + area.width as i32).contains(&at.x));
                prop_assert!(area.x as u32 + area.width <= width);
                prop_assert!(area.y as u32 + area.height <= height);
            }
        }
    }
}
