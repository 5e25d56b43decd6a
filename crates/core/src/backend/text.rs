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

/// What turns a person's keys into other text, as pinyin does.
pub trait InputMethod {
    /// Tries to make keys pass unchanged to the focused field, until [`resume`](Self::resume). It is
    /// called for each run of text, so it must be cheap.
    fn suspend(&mut self) -> Result<Passage>;

    /// What [`suspend`](Self::suspend) has had to switch off, if anything.
    fn suspension(&self) -> Option<Suspension>;

    /// Whether there was one, on or off, at the last [`suspend`](Self::suspend).
    fn is_running(&self) -> bool;

    /// Whether it may still be working on keys.
    fn is_busy(&mut self) -> bool;

    /// Leaves it as it was found.
    fn resume(&mut self) -> Result<()>;
}

/// What an input method will do with keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    /// It passes them on as they are.
    Unchanged,
    /// It may change them, and cannot be kept from it.
    Changed,
    /// It knows of no field that has the focus. If there is one, any key will tell it.
    Unknown,
}

/// Where an input method has been switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspension {
    /// In the focused field, which should keep the focus until it is resumed.
    Field,
    /// Everywhere.
    Desktop,
}
