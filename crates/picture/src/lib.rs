//! Turns captured frames into images for a model.
//!
//! ```
//! use deskhand_picture::{Encoder, Frame, Limits, Size};
//!
//! let size = Size::new(1920, 1080);
//! let bgrx = vec![0xff; 1920 * 1080 * 4];
//! let frame = Frame { size, bgrx: &bgrx, damage: None, pointer: None };
//!
//! let limits = Limits::default();
//! let mut encoder = Encoder::new(limits, limits.fit(size));
//! let shot = encoder.screenshot(&frame)?;
//! assert_eq!(shot.image.media_type(), "image/png");
//! assert_eq!(shot.image.size(), Size::new(1456, 819));
//! assert!(!encoder.screenshot(&frame)?.changed);
//! # Ok::<(), deskhand_picture::Error>(())
//! ```
//!
//! A picture is cut into bands of rows. Each band is scaled and compressed on its own, so idle
//! cores can share the work and a screenshot redoes only the bands whose pixels changed.

mod canvas;
mod changes;
mod encoder;
mod error;
mod format;
mod frame;
mod geometry;
mod image;
mod jpeg;
mod limits;
mod png;
mod pointer;
mod pool;
mod rows;
mod view;

pub use crate::{
    encoder::{Encoder, Shot},
    error::Error,
    frame::Frame,
    geometry::{DisplayPoint, ParseSizeError, Rect, Size},
    image::Image,
    limits::Limits,
    pointer::Pointer,
};
