//! The processes behind a screen, and how they end.

use crate::Result;

/// The processes behind a screen. They end when it is dropped.
pub trait Life {
    /// Mends what can be mended, and fails with [`Lost`](crate::ErrorKind::Lost) if the screen is
    /// gone.
    fn check(&mut self) -> Result<()>;

    /// Lets work in progress finish, and asks the windows to close. What is unfinished runs on.
    fn close_windows(&mut self, _is_cancelled: &dyn Fn() -> bool) -> Result<Unfinished> {
        Ok(Unfinished::default())
    }

    /// Does the same just before the screen is dropped, so what is unfinished will be lost.
    fn finish(&mut self) -> Result<Unfinished> {
        self.close_windows(&|| false)
    }
}

/// What was left when applications had been asked to close.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unfinished {
    /// How many windows stayed open. Most often they ask about unsaved work.
    pub windows: usize,
    /// Whether an application was still writing a file.
    pub writing: bool,
}

impl Unfinished {
    /// What is lost if the applications are ended now, as a clause; `None` if nothing is.
    pub fn loss(self) -> Option<&'static str> {
        if self.writing {
            return Some("an application was ended while it wrote a file, which may be incomplete");
        }
        if self.windows > 0 {
            return Some(
                "an application would not close and was ended, so its unsaved work is lost",
            );
        }
        None
    }
}
