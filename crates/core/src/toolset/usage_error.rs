//! The errors that go to the program, and not to the model.

use deskhand_protocol::Tool;

/// A mistake in the program that uses a toolset. The model never reads one: what goes wrong in a
/// call is a [`ToolError`](crate::ToolError), and comes back as a result with `is_error`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UsageError {
    /// A keyboard member or an extra tool is enabled, and nobody would be asked.
    #[error("{0} is enabled, so the toolset needs a confirm; give it one, or disable {0}")]
    ConfirmRequired(Tool),
    /// The options enable a tool that the driver lacks.
    #[error("the options enable {0}, which the driver does not implement")]
    NotImplemented(Tool),
    /// The configs name a tool beyond the 17.
    #[error("the configs name {0}, which is no member of the toolset; `extras` offers such tools")]
    NotAMember(Tool),
    /// The extras name one of the 17, or `batch`, whose job a turn does.
    #[error("{0} cannot be offered as an extra tool")]
    NotAnExtra(Tool),
    /// Every member is off, which the API rejects.
    #[error("no member of the toolset is enabled")]
    NothingEnabled,
    /// Enabled members differ in `defer_loading`, which the API rejects.
    #[error("defer_loading must be the same on every enabled member")]
    MixedDeferLoading,
    /// The call with this id belongs to another tool.
    #[error("the tool_use {0:?} is not a call of the computer toolset")]
    ForeignCall(String),
    /// The toolset has been closed.
    #[error("the toolset is closed")]
    Closed,
}
