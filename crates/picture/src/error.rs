//! What can go wrong.

use crate::{Rect, Size};

/// Why no image could be made. No message carries screen content.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A frame or a picture is empty, or has a side over [`Size::MAX_SIDE`].
    #[error("cannot encode {0} pixels: each side must be from 1 to {max}", max = Size::MAX_SIDE)]
    UnsupportedSize(Size),
    /// A frame's buffer is not four bytes for each pixel.
    #[error("a {size} frame takes 4 bytes a pixel, but its buffer has {bytes} bytes")]
    FrameLength {
        /// The size that the frame states.
        size: Size,
        /// The length of its buffer.
        bytes: usize,
    },
    /// A pointer's sprite is not one value for each pixel.
    #[error("a {size} pointer cannot have {pixels} pixels")]
    PointerLength {
        /// The size that the pointer states.
        size: Size,
        /// The length of its sprite.
        pixels: usize,
    },
    /// No part of a zoom's region is on the screen.
    #[error(
        "the {}x{} region at ({}, {}) covers no part of the {screen} screen",
        region.width, region.height, region.x, region.y
    )]
    EmptyRegion {
        /// The region that was asked for.
        region: Rect,
        /// The size of the screen.
        screen: Size,
    },
    /// Even the coarsest JPEG passes the byte budget.
    #[error("a {size} image of this screen does not fit in {budget} bytes; use a smaller size")]
    OverBudget {
        /// The size of the image.
        size: Size,
        /// The budget in bytes.
        budget: usize,
    },
    /// Ready bytes are not a readable PNG or JPEG.
    #[error("the image is not a readable PNG or JPEG: {0}")]
    Unreadable(String),
}
