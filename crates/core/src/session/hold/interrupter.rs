//! Ending a call from outside, with a reason for the model.

use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;

use crate::{ErrorKind, ToolError};

/// Stops one call as cancelling does, and remembers why.
#[derive(Clone)]
pub struct Interrupter {
    cancel: CancellationToken,
    reason: Arc<OnceLock<(ErrorKind, &'static str)>>,
}

impl Interrupter {
    pub fn new(cancel: CancellationToken) -> Self {
        Self { cancel, reason: Arc::default() }
    }

    /// The first reason stands.
    pub fn interrupt(&self, kind: ErrorKind, why: &'static str) {
        _ = self.reason.set((kind, why));
        self.cancel.cancel();
    }

    /// Puts the reason in front of the driver's account of how far the call got.
    pub fn explain(&self, error: ToolError) -> ToolError {
        match self.reason.get() {
            Some(&(kind, why)) if error.kind() == ErrorKind::Cancelled => {
                ToolError::of(kind, format!("{why}, so {error}"))
            }
            _ => error,
        }
    }
}
