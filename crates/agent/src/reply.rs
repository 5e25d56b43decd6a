//! The body of a response.

use std::{fmt, ops::AddAssign};

use deskhand_core::toolset::ToolUse;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::Error;

#[derive(Deserialize)]
pub struct Reply {
    pub content: Vec<Value>,
    pub usage: Usage,
    stop_reason: Option<String>,
    #[serde(default)]
    stop_details: Value,
}

/// What a reply asks of the loop.
pub enum Next {
    /// Answer these calls, and ask again. There are none if the API only paused the turn.
    Continue(Vec<ToolUse>),
    Done,
}

impl Reply {
    pub fn text(&self) -> String {
        self.blocks("text").filter_map(|block| block["text"].as_str()).collect()
    }

    pub fn next(&self) -> Result<Next, Error> {
        match self.stop_reason.as_deref().unwrap_or("none") {
            "end_turn" | "stop_sequence" => Ok(Next::Done),
            "pause_turn" | "compaction" => Ok(Next::Continue(Vec::new())),
            "tool_use" => {
                let calls = self.blocks("tool_use").map(ToolUse::deserialize);
                let calls: Vec<_> =
                    calls.collect::<Result<_, _>>().or(Err(Error::MalformedReply))?;
                Ok(if calls.is_empty() { Next::Done } else { Next::Continue(calls) })
            }
            reason => Err(Error::Unfinished {
                reason: reason.into(),
                detail: self.stop_details["explanation"].as_str().map(str::to_owned),
            }),
        }
    }

    fn blocks(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.content.iter().filter(move |block| block["type"] == kind)
    }
}

/// Tokens, as the API counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// Input that had nothing to do with the cache.
    pub input_tokens: u64,
    /// Input written to the cache.
    #[serde(default, deserialize_with = "zero_if_null")]
    pub cache_creation_input_tokens: u64,
    /// Input read from the cache.
    #[serde(default, deserialize_with = "zero_if_null")]
    pub cache_read_input_tokens: u64,
    /// Output, thinking included.
    pub output_tokens: u64,
}

fn zero_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens += other.input_tokens;
        self.cache_creation_input_tokens += other.cache_creation_input_tokens;
        self.cache_read_input_tokens += other.cache_read_input_tokens;
        self.output_tokens += other.output_tokens;
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} input, {} written to the cache, {} read from the cache, {} output",
            self.input_tokens,
            self.cache_creation_input_tokens,
            self.cache_read_input_tokens,
            self.output_tokens
        )
    }
}
