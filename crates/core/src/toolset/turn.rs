//! The calls of one reply: a plan that ends at its first failure.

use super::{ToolResult, ToolUse, Toolset, UsageError};
use crate::Driver;

/// The result of a skipped call. The API fixes the wording.
pub const NOT_EXECUTED: &str = "Not executed: an earlier computer action in this turn failed.";

/// Answers the computer calls of one reply, and skips those that follow a failure.
pub struct Turn<'a, D> {
    toolset: &'a Toolset<D>,
    failed: bool,
}

impl<D: Driver> Toolset<D> {
    /// Starts on the calls of one reply, for a loop that takes them one by one.
    pub fn turn(&self) -> Turn<'_, D> {
        Turn { toolset: self, failed: false }
    }

    /// Answers all the calls of one reply, in order. Those of other tools go to `other`, and run
    /// whether or not a computer call has failed.
    pub async fn tool_results<'a, F: Future<Output = ToolResult>>(
        &self,
        calls: &'a [ToolUse],
        mut other: impl FnMut(&'a ToolUse) -> F,
    ) -> Result<Vec<ToolResult>, UsageError> {
        let (mut turn, mut results) = (self.turn(), Vec::new());
        for call in calls {
            results.push(if self.handles(call) {
                turn.tool_result(call).await?
            } else {
                other(call).await
            });
        }
        Ok(results)
    }
}

impl<D: Driver> Turn<'_, D> {
    /// Runs `call`, or answers it with [`NOT_EXECUTED`] if an earlier one failed.
    pub async fn tool_result(&mut self, call: &ToolUse) -> Result<ToolResult, UsageError> {
        if self.failed {
            self.toolset.check_handled(call)?;
            return Ok(ToolResult { is_error: true, ..ToolResult::success(call, NOT_EXECUTED) });
        }
        let result = self.toolset.tool_result(call).await?;
        self.failed = result.is_error;
        Ok(result)
    }
}
