//! What a call that succeeded gives back.

use deskhand_picture::Image;
use deskhand_protocol::{Action, Point, Tool};

/// The result of an action.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The pictures that it took, in order.
    pub images: Vec<Image>,
    /// Where the pointer is, for `cursor_position`.
    pub position: Option<Point>,
    /// Further sentences for the model.
    pub notes: Vec<String>,
}

impl Outcome {
    /// Adds a sentence for the model.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// The one line that says that `action` is done; `None` where pictures or notes say it all.
    pub fn summary(&self, action: &Action) -> Option<String> {
        if action.tool() == Tool::CursorPosition {
            return self.position.map(|at| format!("X={},Y={}", at.x, at.y));
        }
        action.done_message()
    }
}

impl From<Image> for Outcome {
    fn from(image: Image) -> Self {
        Self { images: vec![image], ..Self::default() }
    }
}

impl From<Point> for Outcome {
    fn from(position: Point) -> Self {
        Self { position: Some(position), ..Self::default() }
    }
}

impl From<Option<String>> for Outcome {
    fn from(note: Option<String>) -> Self {
        Self { notes: note.into_iter().collect(), ..Self::default() }
    }
}
