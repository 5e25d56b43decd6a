//! What a tool call returns.

use image::{ImageFormat, RgbImage};
use serde_json::Value;

/// The result of a tool call.
pub struct Reply(pub Value);

impl Reply {
    /// The text blocks, one a line.
    pub fn text(&self) -> String {
        let texts: Vec<_> =
            self.blocks("text").filter_map(|block| block["text"].as_str()).collect();
        texts.join("\n")
    }

    /// Whether `isError` is set.
    pub fn is_error(&self) -> bool {
        self.0["isError"] == true
    }

    /// Asserts that the call succeeded.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(!self.is_error(), "the call failed: {}", self.text());
        self
    }

    /// Asserts that the call failed in the documented form, and gives the message.
    #[track_caller]
    pub fn error(self) -> String {
        let text = self.text();
        assert!(self.is_error(), "the call succeeded: {text}");
        assert!(text.starts_with("Error: "), "{text}");
        text
    }

    /// The display that the text names, such as `:123`.
    pub fn display(&self) -> Option<String> {
        let text = self.text();
        let (_, rest) = text.split_once("DISPLAY=:")?;
        Some(format!(":{}", rest.split(|c: char| !c.is_ascii_digit()).next()?))
    }

    /// The image block, decoded.
    #[track_caller]
    pub fn picture(&self) -> Picture {
        let Some(block) = self.blocks("image").next() else { panic!("no image: {}", self.text()) };
        let data = block["data"].as_str().expect("image data");
        let file = base64_simd::STANDARD.decode_to_vec(data).expect("base64");
        let format = block["mimeType"].as_str().and_then(ImageFormat::from_mime_type);
        let format = format.expect("a known image type");
        let image = image::load_from_memory_with_format(&file, format).expect("a valid image");
        Picture { pixels: image.into_rgb8(), format, file }
    }

    fn blocks(&self, kind: &str) -> impl Iterator<Item = &Value> {
        let blocks = self.0["content"].as_array().into_iter().flatten();
        blocks.filter(move |block| block["type"] == kind)
    }
}

/// A screenshot or a zoom.
pub struct Picture {
    /// The decoded image.
    pub pixels: RgbImage,
    /// PNG or JPEG.
    pub format: ImageFormat,
    /// The encoded image.
    pub file: Vec<u8>,
}

impl Picture {
    /// Width and height.
    pub fn size(&self) -> (u32, u32) {
        self.pixels.dimensions()
    }

    /// The colour of one pixel, as `0xRRGGBB`.
    pub fn colour(&self, x: u32, y: u32) -> u32 {
        let [red, green, blue] = self.pixels.get_pixel(x, y).0;
        u32::from_be_bytes([0, red, green, blue])
    }

    /// The centre of the pixels that have exactly this colour.
    pub fn find(&self, colour: u32) -> Option<(u32, u32)> {
        let [_, rgb @ ..] = colour.to_be_bytes();
        let mut found = self.pixels.enumerate_pixels().filter(|(.., pixel)| pixel.0 == rgb);
        let first = found.next()?;
        let last = found.last().unwrap_or(first);
        Some((first.0.midpoint(last.0), first.1.midpoint(last.1)))
    }

    /// The points at which two pictures of one size differ.
    pub fn differences(&self, other: &Self) -> Vec<(u32, u32)> {
        assert_eq!(self.size(), other.size());
        let pairs = self.pixels.enumerate_pixels().zip(other.pixels.pixels());
        pairs.filter(|((.., ours), theirs)| ours != theirs).map(|((x, y, _), _)| (x, y)).collect()
    }
}
