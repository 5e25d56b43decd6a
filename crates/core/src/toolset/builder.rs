//! A toolset's options, checked once.

use std::{collections::BTreeMap, sync::Arc};

use deskhand_keys::Dangers;
use deskhand_protocol::Tool;

use super::{Config, ToolConfigs, Toolset, UsageError, confirm::Callback, entry};
use crate::{Approver, Confirm, Driver, Gate, Question, Result, Session};

const KEYBOARD: [Tool; 3] = [Tool::Type, Tool::Key, Tool::HoldKey];

/// The options of a [`Toolset`].
#[must_use]
pub struct Builder<D> {
    driver: D,
    configs: BTreeMap<Tool, Config>,
    tool_configs: ToolConfigs,
    dangers: Dangers,
    confirm: Option<Box<dyn Approver>>,
}

impl<D: Driver> Builder<D> {
    pub(super) fn new(driver: D) -> Self {
        let (configs, tool_configs, dangers, confirm) = Default::default();
        Self { driver, configs, tool_configs, dangers, confirm }
    }

    /// Sets members' options, as in `[(Tool::Zoom, Config::DISABLED)]`.
    pub fn configs(mut self, configs: impl IntoIterator<Item = (Tool, Config)>) -> Self {
        self.configs.extend(configs);
        self
    }

    /// Sets the entry's own fields.
    pub fn tool_configs(self, tool_configs: ToolConfigs) -> Self {
        Self { tool_configs, ..self }
    }

    /// Replaces the chords for which a [`Question`] is dangerous.
    pub fn dangers(self, dangers: Dangers) -> Self {
        Self { dangers, ..self }
    }

    /// Has `confirm` asked before each call runs. Only `Ok(true)` approves. The model reads a
    /// [`ToolError::new`](crate::ToolError::new) as the refusal; any other error, or a panic,
    /// refuses with a fixed phrase.
    ///
    /// It is required while `type`, `key` or `hold_key` is enabled. Without it nothing is asked,
    /// and a pointer action that holds keys is refused.
    pub fn confirm<F>(self, confirm: impl Fn(Question) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<bool>> + Send + 'static,
    {
        Self { confirm: Some(Box::new(Callback(confirm))), ..self }
    }

    /// Checks the options.
    pub fn build(self) -> Result<Toolset<D>, UsageError> {
        let Self { driver, configs, tool_configs, dangers, confirm: approver } = self;
        if let Some(&extra) = configs.keys().find(|tool| !tool.is_member()) {
            return Err(UsageError::NotAMember(extra));
        }
        let switched_off = configs.iter().filter(|(_, config)| config.enabled == Some(false));
        let gate = Gate {
            confirm: if approver.is_some() { Confirm::All } else { Confirm::Keyboard },
            disabled: switched_off.map(|(&member, _)| member).chain(Tool::extras()).collect(),
            remedy: Some("Keys cannot be held here, so make the call without `text`"),
            dangers,
        };
        let unguarded = KEYBOARD.into_iter().find(|&member| gate.offers(&driver, member));
        if let Some(member) = unguarded.filter(|_| approver.is_none()) {
            return Err(UsageError::ConfirmRequired(member));
        }
        let session = Arc::new(Session::new(driver, gate));
        let entry = entry::build(&session, configs, tool_configs)?;
        Ok(Toolset { session, approver, entry })
    }
}
