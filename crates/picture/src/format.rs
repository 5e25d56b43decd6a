//! The formats that a picture may take, and its bands in them.

use image::ImageFormat;

use crate::{Image, Size, jpeg, png, rows::Rows};

/// A way to compress a picture.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    Png,
    Jpeg { quality: u8 },
}

impl Format {
    /// Best first. A picture takes the first that fits its byte budget.
    pub const ALL: [Self; 6] = [
        Self::Png,
        Self::Jpeg { quality: 85 },
        Self::Jpeg { quality: 60 },
        Self::Jpeg { quality: 30 },
        Self::Jpeg { quality: 10 },
        Self::Jpeg { quality: 1 },
    ];

    pub fn compress(self, rows: &Rows) -> Band {
        match self {
            Self::Png => png::compress(rows),
            Self::Jpeg { quality } => jpeg::compress(rows, quality),
        }
    }

    /// Joins the bands of a picture into an image, unless that would pass `budget` bytes.
    pub fn join(self, size: Size, bands: &[&Band], budget: usize) -> Option<Image> {
        let (format, file) = match self {
            Self::Png => (ImageFormat::Png, png::join(size, bands)),
            Self::Jpeg { .. } => (ImageFormat::Jpeg, jpeg::join(size, bands)),
        };
        (file.len() <= budget).then(|| Image::new(format, size, &file))
    }
}

/// A compressed band.
#[derive(Clone, Default)]
pub(crate) struct Band {
    pub height: u32,
    /// What the band adds to the file.
    pub data: Vec<u8>,
    /// In a PNG, the checksum of the band's scanlines.
    pub adler: u32,
    /// In a JPEG, the header that the band would have alone.
    pub header: Vec<u8>,
}
