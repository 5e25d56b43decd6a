//! A finished image.

use std::{fmt, sync::Arc};

use base64_simd::STANDARD as BASE64;
use image::ImageFormat;

use crate::{Encoder, Error, Frame, Limits, Size};

/// A PNG or a JPEG, held as the base64 that is sent. Cloning it is cheap.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    format: ImageFormat,
    size: Size,
    base64: Arc<String>,
}

impl Image {
    pub(crate) fn new(format: ImageFormat, size: Size, file: &[u8]) -> Self {
        Self { format, size, base64: Arc::new(BASE64.encode_to_string(file)) }
    }

    /// Wraps a ready PNG or JPEG file as it is: nothing is scaled or compressed again.
    ///
    /// # Errors
    ///
    /// If the file is of another format, or does not decode.
    pub fn from_bytes(file: &[u8]) -> Result<Self, Error> {
        let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(file) else {
            return Err(Error::Unreadable("it starts with the signature of neither".to_owned()));
        };
        // A model's API refuses a whole conversation over one broken image, so read all of it.
        let decoded = image::load_from_memory_with_format(file, format)
            .map_err(|error| Error::Unreadable(error.to_string()))?;
        Ok(Self::new(format, Size::new(decoded.width(), decoded.height()), file))
    }

    /// The same picture, of the same size in pixels, in a file of at most `bytes`.
    ///
    /// # Errors
    ///
    /// If even the coarsest JPEG is larger.
    pub fn compressed_to(&self, bytes: usize) -> Result<Self, Error> {
        let decoded = image::load_from_memory_with_format(&self.bytes(), self.format)
            .map_err(|error| Error::Unreadable(error.to_string()))?;
        let rgb = decoded.into_rgb8();
        let bgrx: Vec<u8> = rgb.chunks_exact(3).flat_map(|it| [it[2], it[1], it[0], 0]).collect();
        let frame = Frame { size: self.size, bgrx: &bgrx, damage: None, pointer: None };
        let mut encoder = Encoder::new(Limits::default().with_byte_budget(bytes), self.size);
        Ok(encoder.screenshot(&frame)?.image)
    }

    /// `image/png` or `image/jpeg`.
    pub fn media_type(&self) -> &'static str {
        self.format.to_mime_type()
    }

    /// The file in standard, padded base64.
    pub fn base64(&self) -> &str {
        &self.base64
    }

    /// The size in pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The file.
    pub fn bytes(&self) -> Vec<u8> {
        BASE64.decode_to_vec(self.base64()).expect("the base64 was made here")
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({} {})", self.size, self.media_type())
    }
}
