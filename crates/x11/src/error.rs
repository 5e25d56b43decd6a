//! X failures, worded for the model.

use std::io;

use deskhand_core::{ErrorKind, ToolError};
use x11rb::errors::{ConnectError, ConnectionError, ReplyError, ReplyOrIdError};

/// The result of talking to a display.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure in talking to a display.
#[derive(Debug)]
pub enum Error {
    /// The server did not answer in time: it is stopped, or a client has grabbed it.
    Stalled,
    /// The connection has ended.
    Gone,
    /// The server refused a request, typically because a window has just closed.
    Refused(x11rb::x11_utils::X11Error),
    /// Anything else.
    Other(ToolError),
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        match error {
            Error::Stalled => Self::new(
                "the display is not responding (an application may have grabbed it); input that \
                 was sent can still arrive, so take a screenshot before going on",
            ),
            Error::Gone => Self::of(ErrorKind::Lost, "the display has ended, with its windows"),
            Error::Refused(error) => Self::unexpected(ReplyError::from(error)),
            Error::Other(error) => error,
        }
    }
}

impl From<ToolError> for Error {
    fn from(error: ToolError) -> Self {
        Self::Other(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Other(error.into())
    }
}

impl From<ConnectionError> for Error {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::IoError(io) if io.kind() == io::ErrorKind::TimedOut => Self::Stalled,
            ConnectionError::IoError(_) => Self::Gone,
            ConnectionError::UnsupportedExtension => Self::Other(ToolError::new(
                "the X server lacks one of XTEST, XKB, MIT-SHM, DAMAGE, XFIXES and X-Resource",
            )),
            other => Self::Other(ToolError::unexpected(other)),
        }
    }
}

impl From<ReplyError> for Error {
    fn from(error: ReplyError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

impl From<ReplyOrIdError> for Error {
    fn from(error: ReplyOrIdError) -> Self {
        match error {
            ReplyOrIdError::ConnectionError(error) => error.into(),
            ReplyOrIdError::X11Error(error) => Self::Refused(error),
            other => Self::Other(ToolError::unexpected(other)),
        }
    }
}

impl From<ConnectError> for Error {
    fn from(error: ConnectError) -> Self {
        match error {
            ConnectError::IoError(error) => ConnectionError::IoError(error).into(),
            _ => {
                Self::Other(ToolError::new("the display refused the connection; check XAUTHORITY"))
            }
        }
    }
}

/// Turns the server's refusal into `None`: other clients' windows can vanish at any moment.
pub fn unless_refused<T>(result: Result<T, impl Into<Error>>) -> Result<Option<T>> {
    match result.map_err(Into::into) {
        Err(Error::Refused(_)) => Ok(None),
        other => other.map(Some),
    }
}
