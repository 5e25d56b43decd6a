//! The optional abilities that bring text where plain keys would not.

use std::time::Instant;

use deskhand_keys::Key;

use crate::Result;

/// Lends the clipboard to one paste at a time. The desktop presses the keys and does the waiting.
pub trait Paster {
    /// Whether the application of `window` reads a key rightly only if it is ASCII and the layout
    /// [has it plainly](super::Keymap::has_plainly). Other text is then pasted.
    fn misreads_keys(&mut self, window: u64) -> Result<bool>;

    /// Sets aside what the clipboard holds, offers `text` to the application of `window`, and gives
    /// the chord that makes it paste. Even after a failure, the offer must be withdrawn.
    fn offer(&mut self, window: u64, text: &str) -> Result<Vec<Key>>;

    /// What has become of the offer.
    fn handover(&mut self) -> Result<Handover>;

    /// Makes the clipboard what it was.
    fn withdraw(&mut self) -> Result<()>;

    /// The same, but in the background and only after the application has taken the text. One that
    /// has yet to handle the chord would otherwise paste what the clipboard held before.
    fn withdraw_once_taken(&mut self);
}

/// What has become of text that was offered.
#[derive(Clone, Copy, Debug)]
pub struct Handover {
    /// When the application last fetched it.
    pub taken: Option<Instant>,
    /// Whether something else has been put on the clipboard since.
    pub displaced: bool,
}
