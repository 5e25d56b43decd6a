//! Deskhand's tools: one definition of each, and one validated [`Action`] that a call
//! parses into, whichever door it came in by.
//!
//! ```
//! use deskhand_protocol::{Call, Dialect, Tool};
//! use serde_json::json;
//!
//! let mcp = Call::parse(Dialect::Mcp, Tool::LeftClick, &json!({"x": 640, "y": "360"}))?;
//! let toolset = Call::parse(Dialect::Toolset, Tool::LeftClick, &json!({"coordinate": [640, 360]}))?;
//! assert_eq!(mcp.action, toolset.action);
//! # Ok::<(), deskhand_protocol::Invalid>(())
//! ```

mod action;
mod arguments;
mod broken_text;
mod call;
mod definition;
mod effects;
mod geometry;
pub mod handles;
pub mod limits;
mod param;
mod redaction;
mod reference;
#[cfg(test)]
mod tests;
mod tool;
mod tools;
mod untrusted;
mod valid;

pub use arguments::Dialect;
pub use broken_text::mark_broken_text;
pub use call::Call;
pub use definition::Ability;
pub use effects::{Changes, Effects, KeyboardUse, PointerUse, Risk, Route, Shows};
pub use geometry::{Place, Point};
pub use redaction::TypedText;
pub use reference::reference;
pub use tool::UnknownTool;
pub use tools::*;
pub use untrusted::{disrupts_line, quote, quote_start};
pub use valid::{Invalid, Valid};
