//! The error that a model reads.

use std::{error::Error, fmt, io};

/// A result whose failure goes to the model.
pub type Result<T, E = ToolError> = std::result::Result<T, E>;

/// Why a call failed, worded for the model: it says what to do next, and holds no screen content,
/// typed text or secret. Screen content that the model needs goes in its [`detail`](Self::detail).
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    kind: ErrorKind,
    message: String,
    detail: Option<Detail>,
    source: Option<Box<dyn Error + Send + Sync>>,
}

/// Screen content, which must not reach a log even when the error is printed with `{:?}`.
struct Detail(String);

impl fmt::Debug for Detail {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

/// The kinds of [`ToolError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The arguments are not valid. Nothing was done.
    Invalid,
    /// No installed application has that name. Nothing was done.
    NotInstalled,
    /// The tool is switched off.
    Disabled,
    /// The driver or backend does not have the tool.
    Unsupported,
    /// The approver said no.
    Declined,
    /// The call needs approval, and no answer could be had.
    Unconfirmed,
    /// The question has gone back to the caller, who repeats the call with the answer.
    Deferred,
    /// A person paused the desktop or used it, so the model must look before it goes on.
    Interrupted,
    /// A person stopped the agent for good.
    Stopped,
    /// The caller gave up.
    Cancelled,
    /// The session is closed.
    Closed,
    /// The desktop has ended; the next call gets a new one.
    Lost,
    /// The action could not be carried out.
    Failed,
    /// Something that nobody worded for the model. The cause is the error's `source`.
    Unexpected,
}

impl ToolError {
    /// A failure that the model reads as `message`.
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Failed, message)
    }

    /// A failure of a given kind.
    pub fn of(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), detail: None, source: None }
    }

    /// Wraps any error. The model reads a fixed phrase, since `cause` may hold anything.
    pub fn unexpected(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        let message = "the action failed unexpectedly; take a screenshot to see how far it got";
        Self { source: Some(cause.into()), ..Self::of(ErrorKind::Unexpected, message) }
    }

    /// Which kind it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Adds a clause, such as how far the action got.
    #[must_use]
    pub fn and(self, clause: impl AsRef<str>) -> Self {
        Self { message: format!("{}; {}", self.message, clause.as_ref()), ..self }
    }

    /// Attaches screen content that the model needs in order to go on, such as a dialog's title.
    /// Pass what an application wrote through [`quote`](crate::protocol::quote) first.
    #[must_use]
    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(Detail(detail.into())), ..self }
    }

    /// The screen content that goes with the error. It is untrusted, and is no part of the message,
    /// so logs, recordings and the toolset's results do not have it.
    ///
    /// ```
    /// let error = deskhand_core::ToolError::new("a dialog opened").with_detail("Payroll");
    /// assert_eq!(error.detail(), Some("Payroll"));
    /// assert!(!format!("{error} {error:?}").contains("Payroll"));
    /// ```
    pub fn detail(&self) -> Option<&str> {
        self.detail.as_ref().map(|detail| detail.0.as_str())
    }

    pub(crate) fn cancelled() -> Self {
        Self::of(ErrorKind::Cancelled, "the call was cancelled")
    }

    pub(crate) fn panicked() -> Self {
        Self::unexpected("a panic")
    }

    pub(crate) fn closed() -> Self {
        Self::of(ErrorKind::Closed, "the desktop is closed")
    }

    pub(crate) fn cannot_paste() -> Self {
        Self::unsupported("pasting").and("leave out `paste` to type the text key by key")
    }

    pub(crate) fn unsupported(what: impl fmt::Display) -> Self {
        Self::of(ErrorKind::Unsupported, format!("{what} is not available on this desktop"))
    }
}

impl From<io::Error> for ToolError {
    fn from(error: io::Error) -> Self {
        Self::unexpected(error)
    }
}

impl From<deskhand_picture::Error> for ToolError {
    fn from(error: deskhand_picture::Error) -> Self {
        Self::unexpected(error)
    }
}

impl From<deskhand_protocol::Invalid> for ToolError {
    fn from(error: deskhand_protocol::Invalid) -> Self {
        Self::of(ErrorKind::Invalid, error.to_string())
    }
}
