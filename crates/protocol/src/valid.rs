//! Values that have passed their checks, and the error for those that have not.

use std::ops::Deref;

/// Why a call is not valid, worded for the model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub(crate) String);

pub type Result<T> = std::result::Result<T, Invalid>;

impl From<deskhand_keys::Error> for Invalid {
    fn from(error: deskhand_keys::Error) -> Self {
        Self(error.to_string())
    }
}

/// The rules of an input that its type alone does not enforce.
pub trait Check {
    fn check(&self) -> Result<()>;
}

/// An input that keeps to its rules. It can be read but not changed, so an action that holds one is
/// valid whether a parser, a hook or an embedder built it.
///
/// ```
/// use deskhand_protocol::{Action, Text, Valid};
///
/// let action = Action::Type(Valid::new(Text::from("Hello"))?);
/// // This character is the Delete key, which would pass the gate unseen.
/// assert!(Valid::new(Text::from("\u{7f}")).is_err());
/// # Ok::<(), deskhand_protocol::Invalid>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Valid<T>(T);

impl<T: Check> Valid<T> {
    /// Checks `input`. Where the dialects allow different ranges, the widest applies.
    pub fn new(input: T) -> Result<Self> {
        input.check()?;
        Ok(Self(input))
    }

    /// Gives the input back, to keep or to change.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Valid<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
