//! What can be asked of any tool.

use std::{fmt, str::FromStr};

use serde_json::{Map, Value};

use crate::{
    arguments::Dialect,
    definition::{Ability, Hint, Origin},
    param::{INTENT, Param, object_schema},
    tools::Tool,
    untrusted::quote_start,
};

const PREFIX: &str = "computer_";

impl Tool {
    /// The toolset's 17 members.
    pub fn members() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|tool| tool.is_member())
    }

    /// The tools beyond the 17.
    pub fn extras() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|tool| !tool.is_member())
    }

    /// Whether this is one of the toolset's 17 members.
    pub fn is_member(self) -> bool {
        matches!(self.listing().origin, Origin::Toolset(_))
    }

    /// What a backend must be able to do, beyond pixels, a pointer and keys, to serve it.
    pub fn needs(self) -> &'static [Ability] {
        match self.listing().origin {
            Origin::Toolset(_) => &[],
            Origin::Extra(abilities) => abilities,
        }
    }

    /// The bare name, such as `left_click`.
    pub fn name(self) -> &'static str {
        self.listing().name
    }

    /// The name over MCP, such as `computer_left_click`.
    pub fn mcp_name(self) -> String {
        format!("{PREFIX}{}", self.name())
    }

    /// What the model is told.
    pub fn description(self) -> &'static str {
        self.listing().description
    }

    /// What a timeline calls it, such as `Right-click`.
    pub fn label(self) -> &'static str {
        self.listing().label
    }

    /// The name of the picture beside its label.
    pub fn icon(self) -> &'static str {
        self.listing().icon
    }

    /// Whether it only looks. Waiting does not count: clients run read-only tools in parallel.
    pub fn is_read_only(self) -> bool {
        self.listing().hint == Hint::ReadOnly
    }

    /// Whether it can change anything on the desktop but the pointer's place.
    pub fn is_destructive(self) -> bool {
        self.listing().hint == Hint::Destructive
    }

    /// The JSON Schema of its arguments over MCP.
    pub fn input_schema(self) -> Map<String, Value> {
        object_schema(self.params(Dialect::Mcp))
    }

    pub(crate) fn params(self, dialect: Dialect) -> impl Iterator<Item = &'static Param> {
        let (own, intent) = match (dialect, self.listing().origin) {
            (Dialect::Toolset, Origin::Toolset(params)) => (params, None),
            _ => (self.listing().params, Some(&INTENT)),
        };
        own.iter().chain(intent)
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A name that is no tool's.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "there is no tool {}; the tools are {}",
    quote_start(.0, 40),
    Tool::ALL.iter().map(|tool| tool.name()).collect::<Vec<_>>().join(", "),
)]
pub struct UnknownTool(String);

/// Takes the bare name or the MCP name, in any letter case.
impl FromStr for Tool {
    type Err = UnknownTool;

    fn from_str(name: &str) -> Result<Self, UnknownTool> {
        let lower = name.trim().to_ascii_lowercase();
        let bare = lower.strip_prefix(PREFIX).unwrap_or(&lower);
        let tool = Self::ALL.iter().find(|tool| tool.name() == bare);
        tool.copied().ok_or_else(|| UnknownTool(name.into()))
    }
}
