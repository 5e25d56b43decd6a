//! Deskhand's tools: one table that describes them, and one validated [`Action`] that a call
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
mod describe;
pub mod handles;
pub mod limits;
mod param;
mod parse;
mod reference;
mod tool;
mod typed;
mod untrusted;

pub use action::*;
pub use arguments::Invalid;
pub use broken_text::mark_broken_text;
pub use parse::{Call, Dialect};
pub use reference::reference;
pub use tool::{Tool, UnknownTool};
pub use typed::types_text;
pub use untrusted::{quote, quote_start};
