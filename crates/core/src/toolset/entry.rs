//! The `tools[]` entry and its options.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_protocol::Tool;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::UsageError;
use crate::{Driver, Session};

/// The `type` of the `tools[]` entry.
pub const TYPE: &str = "computer_toolset_20260801";

/// One member's part of the entry's `configs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// Whether the model is offered it. By default it is, if the driver implements it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// Whether it is loaded only through tool search. All enabled members must agree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub defer_loading: Option<bool>,
}

impl Config {
    /// Switches a member off.
    pub const DISABLED: Self = Self { enabled: Some(false), defer_loading: None };
}

/// The fields of the entry that concern no one member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolConfigs {
    /// A prompt-cache breakpoint at the entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_control: Option<CacheControl>,
}

/// A prompt-cache breakpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum CacheControl {
    /// One that expires.
    Ephemeral {
        /// How long it lasts; five minutes by default.
        #[serde(skip_serializing_if = "Option::is_none")]
        ttl: Option<Ttl>,
    },
}

/// How long a cache entry lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ttl {
    /// `5m`
    #[serde(rename = "5m")]
    FiveMinutes,
    /// `1h`
    #[serde(rename = "1h")]
    OneHour,
}

/// What is off comes from the session that runs the calls, so the two cannot differ.
pub fn build(
    session: &Session<impl Driver>,
    mut configs: BTreeMap<Tool, Config>,
    tool_configs: ToolConfigs,
) -> Result<Value, UsageError> {
    let mut deferred = BTreeSet::new();
    for member in Tool::members() {
        if session.tools().any(|offered| offered == member) {
            deferred.insert(configs.get(&member).and_then(|it| it.defer_loading) == Some(true));
        } else if configs.entry(member).or_default().enabled.replace(false) == Some(true) {
            return Err(UsageError::NotImplemented(member));
        }
    }
    match deferred.len() {
        0 => return Err(UsageError::NothingEnabled),
        1 => {}
        _ => return Err(UsageError::MixedDeferLoading),
    }
    let mut entry = json!(tool_configs);
    entry["type"] = TYPE.into();
    if !configs.is_empty() {
        let named = configs.iter().map(|(member, config)| (member.name().into(), json!(config)));
        entry["configs"] = named.collect::<Map<_, _>>().into();
    }
    Ok(entry)
}
