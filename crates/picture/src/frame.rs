//! One capture of the screen.

use std::{fmt, ops::Range};

use crate::{Error, Pointer, Rect, Size};

/// The pixels of the whole screen at one moment.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// The size of the screen.
    pub size: Size,
    /// Blue, green, red and one ignored byte for each pixel, top row first, with no gaps.
    pub bgrx: &'a [u8],
    /// Everything that may differ from the previous frame that the encoder was given by any
    /// method, or `None` if that is unknown. It may cover too much, or stick out of the screen.
    pub damage: Option<&'a [Rect]>,
    /// The pointer to draw over the pixels.
    pub pointer: Option<&'a Pointer>,
}

impl<'a> Frame<'a> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.size.check()?;
        if self.bgrx.len() as u64 != self.size.area() * 4 {
            return Err(Error::FrameLength { size: self.size, bytes: self.bgrx.len() });
        }
        self.pointer.map_or(Ok(()), Pointer::check)
    }

    pub(crate) fn rows(&self, rows: Range<usize>) -> &'a [u8] {
        let stride = self.size.width as usize * 4;
        &self.bgrx[rows.start * stride..rows.end * stride]
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut frame = f.debug_struct("Frame");
        frame.field("size", &self.size).field("damage", &self.damage).finish_non_exhaustive()
    }
}
