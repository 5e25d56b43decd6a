//! Anthropic's `computer_toolset_20260801`: a `tool_use` block in, its `tool_result` out.
//!
//! ```
//! use deskhand_core::{Context, Driver, Reply, Result, protocol::Click};
//! use deskhand_core::toolset::{ToolUse, Toolset};
//! use serde_json::json;
//!
//! struct Clicker;
//!
//! impl Driver for Clicker {
//!     async fn left_click(&self, _: &Context, _: Click) -> Result<Reply> {
//!         Ok(None)
//!     }
//! }
//!
//! let toolset = Toolset::builder(Clicker).build()?.blocking()?;
//! assert_eq!(toolset.entry()["configs"]["zoom"], json!({"enabled": false}));
//!
//! let click = ToolUse::member("toolu_1", "left_click", json!({"coordinate": [640, 360]}));
//! assert_eq!(toolset.tool_result(&click)?.text(), "Clicked.");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocking;
mod builder;
mod calls;
mod confirm;
mod entry;
mod hook;
#[cfg(test)]
mod tests;
mod tool_result;
mod tool_use;
mod turn;
mod usage_error;

pub use blocking::Blocking;
pub use builder::Builder;
pub use calls::Toolset;
pub use entry::{CacheControl, Config, TYPE, ToolConfigs, Ttl};
pub use hook::Hooked;
pub use tool_result::{Block, Content, ToolResult};
pub use tool_use::{NAME, ToolUse};
pub use turn::{NOT_EXECUTED, Turn};
pub use usage_error::UsageError;
