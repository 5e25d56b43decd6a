//! Answering calls: a `tool_use` block goes through the session, and comes back as a result.

use std::sync::Arc;

use deskhand_protocol::Tool;
use serde_json::{Value, json};

use super::{NAME, ToolConfigs, ToolResult, ToolUse, UsageError, entry};
use crate::{Approver, Context, Driver, ErrorKind, Result, Session, Ticket, ToolError};

/// A [`Driver`] as the Messages API sees it. Calls run one at a time, in the order in which their
/// futures are first polled, and dropping a future cancels its call.
pub struct Toolset<D> {
    pub(super) session: Arc<Session<D>>,
    pub(super) approver: Option<Box<dyn Approver>>,
    pub(super) entry: Value,
}

impl<D: Driver> Toolset<D> {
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

    /// Further entries for `tools[]`: the tools beyond the 17 that the
    /// [builder](super::Builder::extras) or a [ready session](Self::from_session) switched on.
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

    pub(super) fn check_handled(&self, call: &ToolUse) -> Result<(), UsageError> {
        if self.handles(call) { Ok(()) } else { Err(UsageError::ForeignCall(call.id.clone())) }
    }

    fn extra_tools(&self) -> impl Iterator<Item = Tool> {
        self.session.tools().filter(|&tool| is_extra(tool))
    }
}

/// Whether a toolset can offer `tool` beside its members. A turn does the job of `batch`.
pub fn is_extra(tool: Tool) -> bool {
    !tool.is_member() && tool != Tool::Batch
}
