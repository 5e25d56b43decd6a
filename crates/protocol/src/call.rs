//! From a call's JSON to its [`Action`].

use serde_json::Value;

use crate::{
    arguments::{Arguments, Dialect},
    limits,
    param::INTENT,
    tools::{Action, Tool},
    valid::Result,
};

/// A parsed call.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// What it asks for.
    pub action: Action,
    /// The model's note on why. It is untrusted and has no effect.
    pub intent: Option<String>,
}

impl Call {
    /// Validates all the `arguments` of a call of `tool`. Null is the same as absent.
    pub fn parse(dialect: Dialect, tool: Tool, arguments: &Value) -> Result<Self> {
        let arguments = Arguments::new(dialect, tool.name(), tool.params(dialect), arguments)?;
        let intent = arguments.phrase(INTENT)?;
        Ok(Self {
            action: tool.parse(&arguments)?,
            intent: intent.map(|intent| intent.chars().take(limits::INTENT).collect()),
        })
    }
}
