//! What accompanies one call.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::{backend::Service, toolset::ToolUse};

/// The circumstances of one call: whether it is still wanted, and who hears of its progress.
#[derive(Clone, Default)]
pub struct Context {
    pub(crate) cancel: CancellationToken,
    /// Whether `screenshot` is disabled, so that no other tool may end with one.
    pub(crate) screenshots_withheld: bool,
    progress: Option<Arc<dyn Fn(usize, usize) + Send + Sync>>,
    intent: Option<String>,
    tool_use: Option<Arc<ToolUse>>,
    /// Whether someone was asked about the call, and said yes.
    pub(crate) approved: bool,
    /// The services that they agreed to open to applications.
    pub(crate) granted: Vec<Service>,
}

impl Context {
    /// A call that stops once `cancel` is cancelled.
    pub fn new(cancel: CancellationToken) -> Self {
        Self { cancel, ..Self::default() }
    }

    /// Has `listener` told how many units of how many are done, during long work.
    #[must_use]
    pub fn with_progress(self, listener: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(listener)), ..self }
    }

    /// Attaches the model's note on why it made the call.
    #[must_use]
    pub fn with_intent(self, intent: Option<String>) -> Self {
        Self { intent, ..self }
    }

    /// The model's note on why it made the call. It is untrusted.
    pub fn intent(&self) -> Option<&str> {
        self.intent.as_deref()
    }

    pub(crate) fn with_tool_use(self, call: &ToolUse) -> Self {
        Self { tool_use: Some(Arc::new(call.clone())), ..self }
    }

    /// The block being answered, if the call came through a toolset. It is untrusted.
    pub fn tool_use(&self) -> Option<&ToolUse> {
        self.tool_use.as_deref()
    }

    /// Cancelled when the caller gives up.
    pub fn cancellation(&self) -> &CancellationToken {
        &self.cancel
    }

    /// Reports that `done` of `total` units are done.
    pub fn report(&self, done: usize, total: usize) {
        if let Some(listener) = &self.progress {
            listener(done, total);
        }
    }
}
