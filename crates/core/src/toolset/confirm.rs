//! A program's `confirm` as an approver.

use std::{error::Error, panic::AssertUnwindSafe};

use futures_util::FutureExt;

use crate::{Approver, BoxFuture, ErrorKind, Question, Result, ToolError};

pub struct Callback<C>(pub C);

impl<C, F> Approver for Callback<C>
where
    C: Fn(Question) -> F + Send + Sync,
    F: Future<Output = Result<bool>> + Send + 'static,
{
    fn approve<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async {
            let answer = AssertUnwindSafe(async { (self.0)(question.clone()).await });
            let answer = answer.catch_unwind().await;
            answer.unwrap_or_else(|_| Err(ToolError::panicked())).map_err(|error| {
                let Some(cause) = error.source() else { return error };
                tracing::error!("confirm failed: {cause}");
                let message = "the user could not be asked to approve this call, so nothing was \
                               done; do not retry it unless they say so";
                ToolError::of(ErrorKind::Unconfirmed, message)
            })
        })
    }
}
