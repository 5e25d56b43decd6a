//! Maps an area of the screen onto a picture, one band of rows at a time.

use std::{borrow::Cow, ops::Range};

use fast_image_resize::{
    Filter, FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer,
    images::{CroppedImage, Image, ImageRef},
};

use crate::{Frame, Size, geometry::Area, rows::Rows};

/// How far [`hermite`] reaches, in pixels of the coarser of screen and picture.
const FILTER_REACH: f64 = 1.0;

/// A filter as sharp as Hamming's, without its trigonometry. Wider ones ring around each letter,
/// which costs time and bytes.
fn hermite(distance: f64) -> f64 {
    let x = distance.abs().min(FILTER_REACH);
    1.0 - x * x * (3.0 - 2.0 * x)
}

/// An area of the screen, shown at some size.
pub(crate) struct View {
    area: Area,
    pub size: Size,
    resizer: Resizer,
    scaled: Vec<u8>,
}

impl View {
    pub fn new(area: Area, size: Size) -> Self {
        Self { area, size, resizer: Resizer::new(), scaled: Vec::new() }
    }

    fn is_scaled(&self) -> bool {
        self.area.size() != self.size
    }

    /// The rows in each band but the last: a multiple of JPEG's 16. Each band pays for its own
    /// Huffman codes and, when scaled, for its own filter weights.
    fn band_height(&self) -> usize {
        if self.is_scaled() { 64 } else { 32 }
    }

    pub fn bands(&self) -> usize {
        (self.size.height as usize).div_ceil(self.band_height())
    }

    fn picture_rows(&self, band: usize) -> Range<usize> {
        let top = band * self.band_height();
        top..(top + self.band_height()).min(self.size.height as usize)
    }

    /// Where the top edge of a row of the picture falls on the screen. It is a binary fraction, so
    /// that sums are exact and no rounding can push a crop past its last row.
    fn screen_y(&self, row: usize) -> f64 {
        let steps =
            ((row as u64 * self.area.rows.len() as u64) << 16) / u64::from(self.size.height);
        self.area.rows.start as f64 + steps as f64 / 65_536.0
    }

    /// The rows of the screen that a band is made from.
    pub fn screen_rows(&self, band: usize) -> Range<usize> {
        let rows = self.picture_rows(band);
        let shrink = self.area.rows.len() as f64 / f64::from(self.size.height);
        let reach = if self.is_scaled() { FILTER_REACH * shrink.max(1.0) } else { 0.0 };
        let top = (self.screen_y(rows.start) - reach).floor() as usize;
        let bottom = (self.screen_y(rows.end) + reach).ceil() as usize;
        top.max(self.area.rows.start)..bottom.min(self.area.rows.end)
    }

    /// The pixels of a band, with the pointer.
    pub fn render(&mut self, frame: &Frame, band: usize) -> Rows {
        let from = self.screen_rows(band);
        let mut bgrx = Cow::Borrowed(frame.rows(from.clone()));
        if let Some(pointer) = frame.pointer.filter(|p| p.covers(frame.size, &from).is_some()) {
            pointer.draw(frame.size, &from, bgrx.to_mut());
        }
        let rows = self.picture_rows(band);
        let size = Size::new(self.size.width, rows.len() as u32);
        let left = self.area.columns.start;
        if !self.is_scaled() {
            return Rows::from_bgrx(size, &bgrx[left * 4..], frame.size.width as usize * 4);
        }

        let (width, height) = (self.area.size().width, from.len() as u32);
        let [top, bottom] = [rows.start, rows.end].map(|y| self.screen_y(y) - from.start as f64);
        let filter = Filter::new("Hermite", hermite, FILTER_REACH).expect("the reach is positive");
        let options = ResizeOptions::new()
            .resize_alg(ResizeAlg::Convolution(FilterType::Custom(filter)))
            .use_alpha(false)
            .crop(0.0, top, width.into(), bottom - top);
        let source = ImageRef::new(frame.size.width, height, &bgrx, PixelType::U8x4)
            .expect("a checked frame has whole rows");
        // The filter reads past the crop of the options, but not past this one.
        let source = CroppedImage::new(&source, left as u32, 0, width, height)
            .expect("the area is on the screen");
        self.scaled.resize(size.area() as usize * 4, 0);
        let mut scaled =
            Image::from_slice_u8(size.width, size.height, &mut self.scaled, PixelType::U8x4)
                .expect("the buffer was just sized");
        self.resizer.resize(&source, &mut scaled, &options).expect("the crop is in its rows");
        Rows::from_bgrx(size, scaled.buffer(), size.width as usize * 4)
    }
}
