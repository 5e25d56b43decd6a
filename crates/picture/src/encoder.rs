//! The screenshots and zooms of one desktop.

use std::fmt;

use crate::{
    Error, Frame, Image, Limits, Pointer, Rect, Size, canvas::Canvas, changes::Changes,
    geometry::Area, view::View,
};

/// A screenshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shot {
    /// The screen with its pointer.
    pub image: Image,
    /// Whether the screen's own pixels, pointer aside, differ from those of the previous
    /// screenshot. It is true of the first.
    pub changed: bool,
}

/// Encodes the frames of one screen, reusing whatever has not changed.
///
/// An image is an opaque PNG, or a JPEG of the same size when the PNG would pass the byte budget.
/// Every captured frame must reach one of the three methods, or its damage is lost.
pub struct Encoder {
    limits: Limits,
    picture: Size,
    previous: Option<Previous>,
}

/// What is known of the previous screenshot.
struct Previous {
    screen: Size,
    pointer: Option<Pointer>,
    changes: Changes,
    canvas: Canvas,
}

impl Encoder {
    /// An encoder whose screenshots all have the size `picture`, whatever the size of the frame.
    pub fn new(limits: Limits, picture: Size) -> Self {
        Self { limits, picture, previous: None }
    }

    /// The size of every screenshot.
    pub fn picture(&self) -> Size {
        self.picture
    }

    /// Encodes the whole screen.
    ///
    /// # Errors
    ///
    /// If the frame is malformed, or no image of it fits the byte budget.
    pub fn screenshot(&mut self, frame: &Frame) -> Result<Shot, Error> {
        self.accept(frame)?;
        let screen = frame.size;
        self.previous.take_if(|previous| previous.screen != screen);
        let Previous { pointer, changes, canvas, .. } = self.previous.get_or_insert_with(|| {
            let view = View::new(Area::whole(screen), self.picture);
            let canvas = Canvas::new(view, self.limits.bytes);
            Previous { screen, pointer: None, changes: Changes::new(screen), canvas }
        });

        let moved = pointer.as_ref() != frame.pointer;
        let image = canvas.paint(frame, |rows| {
            let mut sprites = pointer.iter().chain(frame.pointer);
            changes.look(frame, rows.clone())
                || moved && sprites.any(|sprite| sprite.covers(screen, &rows).is_some())
        });
        if moved {
            *pointer = frame.pointer.cloned();
        }
        let changed = changes.finish(frame);
        // No screenshot came of this frame, so the next must not be compared with it.
        let image = image.inspect_err(|_| self.previous = None)?;
        Ok(Shot { image, changed })
    }

    /// Encodes the part of `region` that is on the screen, from the screen's own pixels, as large
    /// as fits the size of a screenshot.
    ///
    /// # Errors
    ///
    /// As for a screenshot, and if no part of the region is on the screen.
    pub fn zoom(&mut self, frame: &Frame, region: Rect) -> Result<Image, Error> {
        self.accept(frame)?;
        let screen = frame.size;
        let area = region.on(screen).ok_or(Error::EmptyRegion { region, screen })?;
        let size = area.size().scaled_into(self.picture);
        Canvas::new(View::new(area, size), self.limits.bytes).paint(frame, |_| true)
    }

    /// Takes the damage of a frame that was captured but will not be encoded.
    pub fn note_damage(&mut self, frame: &Frame) {
        if let Some(previous) = &mut self.previous {
            previous.changes.note_damage(frame);
        }
    }

    /// The damage comes first: the next frame will not repeat it, even if this one is refused.
    fn accept(&mut self, frame: &Frame) -> Result<(), Error> {
        self.note_damage(frame);
        self.picture.check()?;
        frame.check()
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut encoder = f.debug_struct("Encoder");
        encoder
            .field("limits", &self.limits)
            .field("picture", &self.picture)
            .finish_non_exhaustive()
    }
}
