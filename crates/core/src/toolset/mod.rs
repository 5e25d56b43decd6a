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
mod confirm;
mod entry;
mod hook;
mod tool_result;
mod tool_use;
mod turn;

use std::sync::Arc;

pub use blocking::Blocking;
pub use builder::Builder;
use deskhand_protocol::Tool;
pub use entry::{CacheControl, Config, ToolConfigs, Ttl};
pub use hook::Hooked;
use serde_json::{Value, json};
pub use tool_result::{Block, Content, ToolResult};
pub use tool_use::ToolUse;
pub use turn::{NOT_EXECUTED, Turn};

use crate::{Approver, Context, Driver, ErrorKind, Result, Session, Ticket, ToolError};

/// The `type` of the `tools[]` entry.
pub const TYPE: &str = "computer_toolset_20260801";
/// The `toolset_name` of its calls and results.
pub const NAME: &str = "computer";

/// A mistake in the program that uses a toolset. The model never reads one: what goes wrong in a
/// call is a [`ToolError`], and comes back as a result with `is_error`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UsageError {
    /// A keyboard member is enabled, and nobody would be asked.
    #[error("{0} is enabled, so the toolset needs a confirm; give it one, or disable {0}")]
    ConfirmRequired(Tool),
    /// The configs enable a member that the driver lacks.
    #[error("the configs enable {0}, which the driver does not implement")]
    NotImplemented(Tool),
    /// The configs name a tool beyond the 17.
    #[error("the configs name {0}, which is no member of the toolset")]
    NotAMember(Tool),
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

/// A [`Driver`] as the Messages API sees it. Calls run one at a time, in the order in which their
/// futures are first polled, and dropping a future cancels its call.
pub struct Toolset<D> {
    session: Arc<Session<D>>,
    approver: Option<Box<dyn Approver>>,
    entry: Value,
}

impl<D: Driver> Toolset<D> {
    /// Starts on a toolset of the members that `driver` implements.
    pub fn builder(driver: D) -> Builder<D> {
        Builder::new(driver)
    }

    /// A toolset behind the gate of a ready session, which decides what is enabled and which calls
    /// are put to `approver`. A call that needs approval is refused if nobody can be asked.
    pub fn from_session(
        session: impl Into<Arc<Session<D>>>,
        approver: Option<Box<dyn Approver>>,
    ) -> Result<Self, UsageError> {
        let session = session.into();
        let entry = entry::build(&session, Default::default(), ToolConfigs::default())?;
        Ok(Self { session, approver, entry })
    }

    /// The entry for a request's `tools[]`.
    pub fn entry(&self) -> &Value {
        &self.entry
    }

    /// Further entries for `tools[]`: the tools beyond the 17 that a [ready
    /// session](Self::from_session) offers. A turn does the job of `batch`, so that is left out.
    pub fn extras(&self) -> Vec<Value> {
        let entry = |tool: Tool| {
            let (name, about, schema) = (tool.mcp_name(), tool.description(), tool.input_schema());
            json!({"name": name, "description": about, "input_schema": schema})
        };
        self.extra_tools().map(entry).collect()
    }

    /// The driver. What is called on it directly is not confirmed.
    pub fn driver(&self) -> &D {
        self.session.driver()
    }

    /// Whether `call` is for this toolset. A member's name alone does not make it so, since any
    /// tool may be called `screenshot`.
    pub fn handles(&self, call: &ToolUse) -> bool {
        match call.toolset_name.as_deref() {
            Some(toolset) => toolset == NAME,
            None => call.name == NAME || self.extra_tools().any(|it| it.mcp_name() == call.name),
        }
    }

    /// Runs one call. After a result with `is_error`, the turn's later calls must not run:
    /// [`tool_results`](Self::tool_results) and [`turn`](Self::turn) see to that.
    pub async fn tool_result(&self, call: &ToolUse) -> Result<ToolResult, UsageError> {
        self.check_handled(call)?;
        let result = match self.session.reserve() {
            Ok(ticket) => self.run(ticket, call).await,
            Err(error) if error.kind() == ErrorKind::Closed => return Err(UsageError::Closed),
            Err(error) => Err(error),
        };
        Ok(result.unwrap_or_else(|error| ToolResult::failure(call, &error)))
    }

    /// Refuses new calls, waits for those already accepted, then closes the driver. A member
    /// that awaited this would wait for itself.
    pub async fn close(&self) {
        self.session.close().await;
    }

    async fn run(&self, ticket: Ticket, call: &ToolUse) -> Result<ToolResult> {
        let tool = call.tool()?;
        let parsed = call.parse().map_err(|invalid| {
            // Mending the input of a tool that is off would waste the model's next turn.
            let offered = self.session.tools().any(|offered| offered == tool);
            if offered { invalid } else { ToolError::unsupported(tool) }
        })?;
        let cx = Context::default().with_intent(parsed.intent).with_tool_use(call);
        let action = parsed.action;
        let outcome = self.session.run(ticket, &cx, action.clone(), self.approver.as_deref());
        ToolResult::of(call, &action, outcome.await?)
    }

    fn check_handled(&self, call: &ToolUse) -> Result<(), UsageError> {
        self.handles(call).then_some(()).ok_or_else(|| UsageError::ForeignCall(call.id.clone()))
    }

    fn extra_tools(&self) -> impl Iterator<Item = Tool> {
        self.session.tools().filter(|&tool| !tool.is_member() && tool != Tool::Batch)
    }
}

#[cfg(test)]
mod tests;
