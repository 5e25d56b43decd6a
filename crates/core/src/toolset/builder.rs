//! A toolset's options, checked once.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use deskhand_keys::Dangers;
use deskhand_protocol::Tool;

use super::{Config, ToolConfigs, Toolset, UsageError, calls::is_extra, confirm::Callback, entry};
use crate::{Approver, Confirm, Driver, Gate, Question, Result, Session};

const KEYBOARD: [Tool; 3] = [Tool::Type, Tool::Key, Tool::HoldKey];

type PrepareSession<D> = Box<dyn FnOnce(Session<D>) -> Session<D> + Send + Sync>;

/// The options of a [`Toolset`].
#[must_use]
pub struct Builder<D> {
    driver: D,
    configs: BTreeMap<Tool, Config>,
    extras: BTreeSet<Tool>,
    tool_configs: ToolConfigs,
    dangers: Dangers,
    confirm: Option<Box<dyn Approver>>,
    prepare_session: Vec<PrepareSession<D>>,
}

impl<D: Driver> Toolset<D> {
    /// Starts on a toolset of the members that `driver` implements.
    pub fn builder(driver: D) -> Builder<D> {
        Builder {
            driver,
            configs: BTreeMap::new(),
            extras: BTreeSet::new(),
            tool_configs: ToolConfigs::default(),
            dangers: Dangers::default(),
            confirm: None,
            prepare_session: Vec::new(),
        }
    }
}

impl<D: Driver> Builder<D> {
    /// Sets members' options, as in `[(Tool::Zoom, Config::DISABLED)]`.
    pub fn configs(mut self, configs: impl IntoIterator<Item = (Tool, Config)>) -> Self {
        self.configs.extend(configs);
        self
    }

    /// Offers tools beyond the 17, such as [`Tool::Launch`] and [`Tool::Read`], which the driver
    /// must serve. [`Toolset::extras`] then gives their entries for a request.
    pub fn extras(mut self, tools: impl IntoIterator<Item = Tool>) -> Self {
        self.extras.extend(tools);
        self
    }

    /// Offers every tool beyond the 17 that the driver serves.
    pub fn all_extras(mut self) -> Self {
        self.extras.extend(Tool::extras().filter(|&it| is_extra(it) && self.driver.serves(it)));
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
    /// It is required while `type`, `key`, `hold_key` or an extra tool is enabled. Without it
    /// nothing is asked, and a pointer action that holds keys is refused.
    pub fn confirm<F>(self, confirm: impl Fn(Question) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<bool>> + Send + 'static,
    {
        Self { confirm: Some(Box::new(Callback(confirm))), ..self }
    }

    /// Passes the toolset's session through `prepare`, which can have it watched, recorded or held.
    pub fn map_session(
        mut self,
        prepare: impl FnOnce(Session<D>) -> Session<D> + Send + Sync + 'static,
    ) -> Self {
        self.prepare_session.push(Box::new(prepare));
        self
    }

    /// Checks the options.
    pub fn build(self) -> Result<Toolset<D>, UsageError> {
        self.check_tools()?;
        let Self { driver, configs, extras, confirm: approver, .. } = self;
        let members_off = configs.iter().filter(|(_, config)| config.enabled == Some(false));
        let extras_off = Tool::extras().filter(|tool| !extras.contains(tool));
        let gate = Gate {
            confirm: if approver.is_some() { Confirm::All } else { Confirm::Keyboard },
            disabled: members_off.map(|(&member, _)| member).chain(extras_off).collect(),
            remedy: Some("Keys cannot be held here, so make the call without `text`"),
            dangers: self.dangers,
        };
        if approver.is_none()
            && let Some(tool) =
                KEYBOARD.into_iter().chain(extras).find(|&it| gate.offers(&driver, it))
        {
            return Err(UsageError::ConfirmRequired(tool));
        }
        let mut session = Session::new(driver, gate);
        for prepare in self.prepare_session {
            session = prepare(session);
        }
        let entry = entry::build(&session, configs, self.tool_configs)?;
        Ok(Toolset { session: Arc::new(session), approver, entry })
    }

    fn check_tools(&self) -> Result<(), UsageError> {
        if let Some(&tool) = self.configs.keys().find(|tool| !tool.is_member()) {
            return Err(UsageError::NotAMember(tool));
        }
        for &tool in &self.extras {
            if !is_extra(tool) {
                return Err(UsageError::NotAnExtra(tool));
            }
            if !self.driver.serves(tool) {
                return Err(UsageError::NotImplemented(tool));
            }
        }
        Ok(())
    }
}
