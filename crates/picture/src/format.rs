//! The formats that a picture may take, and a band before and after compression.

use image::ImageFormat;

use crate::{Image, Size, jpeg, png};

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

/// The pixels of a band, laid out as PNG compresses them: each row is a zero, then its RGB.
pub(crate) struct Rows {
    pub size: Size,
    pub scanlines: Vec<u8>,
}

impl Rows {
    /// Converts rows that start `stride` bytes apart.
    pub fn from_bgrx(size: Size, bgrx: &[u8], stride: usize) -> Self {
        let (width, height) = (size.width as usize, size.height as usize);
        let line = 1 + width * 3;
        let mut scanlines = vec![0; line * height];
        for (from, to) in bgrx.chunks(stride).zip(scanlines.chunks_mut(line)) {
            garb::bytes::bgra_to_rgb(&from[..width * 4], &mut to[1..])
                .expect("both rows have the same width");
        }
        Self { size, scanlines }
    }

    pub fn rgb(&self) -> impl Iterator<Item = &[u8]> {
        self.scanlines.chunks(1 + self.size.width as usize * 3).map(|line| &line[1..])
    }
}

/// A compressed band.
#[derive(Clone)]
pub(crate) struct Band {
    pub height: u32,
    /// What the band adds to the file.
    pub data: Vec<u8>,
    /// What joining needs besides: the Adler-32 of a PNG's scanlines, or a JPEG's header.
    pub note: Vec<u8>,
}
