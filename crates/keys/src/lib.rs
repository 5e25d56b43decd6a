//! Key names, chords and detection of dangerous shortcuts.
//!
//! This crate reads keys the way xdotool spells them and the way people do, and says whether a
//! shortcut deserves a question first. It does no I/O and has no dependencies.
//!
//! ```
//! use deskhand_keys::{Chord, Dangers, Key, Sequence};
//!
//! let sequence: Sequence = "Control+A backspace".parse()?;
//! assert_eq!(sequence.to_string(), "ctrl+a BackSpace");
//! assert_eq!(sequence.chords()[0].keys(), [Key::CTRL, Key::from_char('a')]);
//!
//! // Neither an extra key nor another spelling makes a dangerous chord safe.
//! let chord: Chord = "Alt_R+shift+f4".parse()?;
//! let dangers = Dangers::default();
//! assert_eq!(dangers.find(chord.keys()).unwrap().reason(), "closes the window");
//! # Ok::<(), deskhand_keys::Error>(())
//! ```
//!
//! # Syntax
//!
//! | | written as | examples |
//! |---|---|---|
//! | [`Key`] | one character, an X key name, a common synonym, or a keysym in hexadecimal | `é`, `Page_Down`, `esc`, `U0077`, `0xffe9` |
//! | [`Chord`] | up to [`Chord::MAX_KEYS`] keys joined by `+` | `ctrl+shift+t`, `ctrl++` |
//! | [`Sequence`] | up to [`Sequence::MAX_CHORDS`] chords separated by white space | `ctrl+a BackSpace` |
//!
//! Names match exactly first, then ignoring case and underscores where that leaves one key.
//! Another notation, such as `ctrl-a`, `Shift Tab` or `⌘C`, is refused with the right spelling.

mod chord;
mod danger;
mod error;
mod generated;
mod key;
mod mac;
mod names;
mod sequence;
mod spelling;
mod text;

pub use chord::Chord;
pub use danger::{Danger, Dangers};
pub use error::{Error, ErrorKind};
pub use key::Key;
pub use sequence::Sequence;
pub use text::check_typed_text;
