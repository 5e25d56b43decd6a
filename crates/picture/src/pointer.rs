//! The pointer's sprite, which a capture leaves out.

use std::{fmt, ops::Range};

use crate::{
    DisplayPoint, Error, Rect, Size,
    geometry::{Area, overlap},
};

const ARROW: [&[u8; 11]; 17] = [
    b"o          ",
    b"oo         ",
    b"o#o        ",
    b"o##o       ",
    b"o###o      ",
    b"o####o     ",
    b"o#####o    ",
    b"o######o   ",
    b"o#######o  ",
    b"o########o ",
    b"o#####ooooo",
    b"o##o##o    ",
    b"o#o o##o   ",
    b"oo  o##o   ",
    b"o    o##o  ",
    b"     o##o  ",
    b"      oo   ",
];

/// The pointer as it appears on the screen.
#[derive(Clone, PartialEq, Eq)]
pub struct Pointer {
    /// The top-left corner of the sprite, which may be off the screen.
    pub at: DisplayPoint,
    /// The size of the sprite.
    pub size: Size,
    /// `0xAARRGGBB` for each pixel, premultiplied by alpha, top row first.
    pub argb: Vec<u32>,
}

impl Pointer {
    /// A black arrow with a white outline, for systems that cannot supply their cursor's image.
    pub fn arrow(tip: DisplayPoint) -> Self {
        let argb = ARROW.into_iter().flatten().map(|mark| match mark {
            b'#' => 0xff00_0000,
            b'o' => 0xffff_ffff,
            _ => 0,
        });
        let size = Size::new(ARROW[0].len() as u32, ARROW.len() as u32);
        Self { at: tip, size, argb: argb.collect() }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let (size, pixels) = (self.size, self.argb.len());
        (pixels as u64 == size.area()).then_some(()).ok_or(Error::PointerLength { size, pixels })
    }

    /// What the sprite covers of some `rows` of a screen, if anything.
    pub(crate) fn covers(&self, screen: Size, rows: &Range<usize>) -> Option<Area> {
        let Self { at: DisplayPoint { x, y }, size: Size { width, height }, .. } = *self;
        let mut area = Rect { x, y, width, height }.on(screen)?;
        area.rows = overlap(&area.rows, rows);
        (!area.rows.is_empty()).then_some(area)
    }

    /// Draws the sprite over `bgrx`, which holds some `rows` of a screen.
    pub(crate) fn draw(&self, screen: Size, rows: &Range<usize>, bgrx: &mut [u8]) {
        let Some(area) = self.covers(screen, rows) else { return };
        let (pixels, _) = bgrx.as_chunks_mut::<4>();
        let from_edge = |at: usize, edge: i32| (at as i64 - i64::from(edge)) as usize;
        let sprite_left = from_edge(area.columns.start, self.at.x);
        for y in area.rows {
            let sprite = &self.argb[from_edge(y, self.at.y) * self.size.width as usize..];
            let row = &mut pixels[(y - rows.start) * screen.width as usize..];
            for (pixel, argb) in row[area.columns.clone()].iter_mut().zip(&sprite[sprite_left..]) {
                let [colour @ .., alpha] = argb.to_le_bytes();
                for (under, over) in pixel.iter_mut().zip(colour) {
                    let showing = (u32::from(*under) * u32::from(255 - alpha) + 127) / 255;
                    *under = over.saturating_add(showing as u8);
                }
            }
        }
    }
}

impl fmt::Debug for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pointer = f.debug_struct("Pointer");
        pointer.field("at", &self.at).field("size", &self.size).finish_non_exhaustive()
    }
}
