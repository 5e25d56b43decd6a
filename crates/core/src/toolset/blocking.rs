//! The toolset for programs that are not async.

use std::io;

use serde_json::Value;
use tokio::runtime::{self, Runtime};

use super::{ToolResult, ToolUse, Toolset, UsageError};
use crate::Driver;

/// A [`Toolset`] whose methods block. They panic if called from async code.
pub struct Blocking<D> {
    toolset: Toolset<D>,
    runtime: Runtime,
}

impl<D: Driver> Toolset<D> {
    /// Gives it a runtime of its own, which runs only during a call.
    pub fn blocking(self) -> io::Result<Blocking<D>> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Blocking { toolset: self, runtime })
    }
}

impl<D: Driver> Blocking<D> {
    /// See [`Toolset::entry`].
    pub fn entry(&self) -> &Value {
        self.toolset.entry()
    }

    /// The toolset inside, for its other methods.
    pub fn toolset(&self) -> &Toolset<D> {
        &self.toolset
    }

    /// See [`Toolset::tool_result`].
    pub fn tool_result(&self, call: &ToolUse) -> Result<ToolResult, UsageError> {
        self.runtime.block_on(self.toolset.tool_result(call))
    }

    /// See [`Toolset::tool_results`]. `other` runs outside the runtime, so it may block on its own.
    pub fn tool_results(
        &self,
        calls: &[ToolUse],
        mut other: impl FnMut(&ToolUse) -> ToolResult,
    ) -> Result<Vec<ToolResult>, UsageError> {
        let mut turn = self.toolset.turn();
        let answer = |call| {
            if self.toolset.handles(call) {
                self.runtime.block_on(turn.tool_result(call))
            } else {
                Ok(other(call))
            }
        };
        calls.iter().map(answer).collect()
    }

    /// See [`Toolset::close`].
    pub fn close(&self) {
        self.runtime.block_on(self.toolset.close());
    }
}
