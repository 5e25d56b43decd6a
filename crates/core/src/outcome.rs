//! What a call that succeeded gives back.

use deskhand_picture::Image;
use deskhand_protocol::{Action, ClickKind, Point};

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
        Some(match action {
            Action::CursorPosition => self.position.map(|at| format!("X={},Y={}", at.x, at.y))?,
            Action::MouseMove(_) => "Moved the mouse.".into(),
            Action::Click(ClickKind::Left, _) => "Clicked.".into(),
            Action::Click(ClickKind::Right, _) => "Right-clicked.".into(),
            Action::Click(ClickKind::Middle, _) => "Middle-clicked.".into(),
            Action::Click(ClickKind::Double, _) => "Double-clicked.".into(),
            Action::Click(ClickKind::Triple, _) => "Triple-clicked.".into(),
            Action::Drag(_) => "Dragged.".into(),
            Action::MouseDown => "Left mouse button pressed.".into(),
            Action::MouseUp => "Left mouse button released.".into(),
            Action::Scroll(scroll) => format!("Scrolled {}.", scroll.direction),
            Action::Type(_) => "Typed.".into(),
            Action::Key(press) => format!("Pressed {}.", press.keys),
            Action::HoldKey(hold) => {
                format!("Held {} for {}s.", hold.chord, hold.duration.as_secs_f64())
            }
            Action::Wait(duration) => format!("Waited {}s.", duration.as_secs_f64()),
            _ => return None,
        })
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
