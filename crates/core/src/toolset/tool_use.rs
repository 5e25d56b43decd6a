//! A call as the model makes it.

use deskhand_protocol::{Call, Dialect, Tool, quote_start};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ErrorKind, Result, ToolError};

/// The `toolset_name` of the toolset's calls and results.
pub const NAME: &str = "computer";

/// A `tool_use` block of a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "tool_use")]
pub struct ToolUse {
    /// What its result must quote.
    pub id: String,
    /// The member or tool.
    pub name: String,
    /// The toolset that `name` is a member of, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toolset_name: Option<String>,
    /// The arguments.
    #[serde(default)]
    pub input: Value,
}

impl ToolUse {
    /// A call of a member of the computer toolset.
    pub fn member(id: impl Into<String>, name: impl Into<String>, input: Value) -> Self {
        Self { id: id.into(), name: name.into(), toolset_name: Some(NAME.into()), input }
    }

    /// What it asks of the desktop, if it is a valid call of the toolset.
    pub fn parse(&self) -> Result<Call> {
        let tool = self.tool()?;
        Ok(match (self.is_legacy(), tool.is_member()) {
            (true, _) => Call::parse(Dialect::Toolset, tool, &self.legacy_input()),
            (false, true) => Call::parse(Dialect::Toolset, tool, &self.input),
            (false, false) => Call::parse(Dialect::Mcp, tool, &self.input),
        }?)
    }

    pub(super) fn tool(&self) -> Result<Tool> {
        let invalid = |message| ToolError::of(ErrorKind::Invalid, message);
        let name = if self.is_legacy() { self.input["action"].as_str() } else { Some(&*self.name) };
        let name = name.ok_or_else(|| invalid("`action` must name what to do".into()))?;
        let in_toolset = self.is_legacy() || self.toolset_name.is_some();
        name.parse::<Tool>()
            .ok()
            .filter(|tool| tool.is_member() == in_toolset)
            .ok_or_else(|| invalid(format!("the computer has no action {}", quote_start(name, 40))))
    }

    /// `computer_20250124` and `computer_20251124` are one tool each, with the member in `action`.
    fn is_legacy(&self) -> bool {
        self.toolset_name.is_none() && self.name == NAME
    }

    fn legacy_input(&self) -> Value {
        let mut input = self.input.clone();
        input["action"] = Value::Null;
        // Models also send the keys in a field of this name.
        if input["text"].is_null() && self.input["action"] != "type" {
            input["text"] = input["key"].take();
        }
        input
    }
}
