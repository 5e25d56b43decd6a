//! Why a run ended without an answer.

use deskhand_core::{protocol::quote_start, toolset::UsageError};

/// Why a run ended without an answer. No message holds the API key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no API key.
    #[error("there is no API key; put one in ANTHROPIC_API_KEY")]
    MissingKey,
    /// The key cannot go into a header.
    #[error("the API key holds characters that no key has; check ANTHROPIC_API_KEY")]
    MalformedKey,
    /// The base URL is not one.
    #[error("the API's address must start with https:// or http://; check ANTHROPIC_BASE_URL")]
    MalformedUrl,
    /// The task is blank.
    #[error("the task is empty")]
    EmptyTask,
    /// No whole response came, even after the retries.
    #[error("the connection to the API failed")]
    Connection(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// The API answered with an error, even after any retries.
    #[error("the API answered {status}: {}", quote_start(.message, 1000))]
    Status {
        /// The HTTP status.
        status: u16,
        /// The API's explanation.
        message: String,
    },
    /// The response is not a message.
    #[error("the API's response is not a message; check ANTHROPIC_BASE_URL")]
    MalformedReply,
    /// The model stopped short. The calls of that reply were not run.
    #[error("{}{}", explain(.reason), .detail.as_deref().map(aside).unwrap_or_default())]
    Unfinished {
        /// The reply's `stop_reason`.
        reason: String,
        /// The API's explanation, if it gave one.
        detail: Option<String>,
    },
    /// The limit on turns was reached.
    #[error("the task is not done after {0} turns, which is the limit")]
    TurnLimit(u32),
    /// A person stopped the agent at the desktop.
    #[error("the user stopped the agent")]
    Stopped,
    /// Asked for notes to go on from, the model wrote none. Without them it would repeat its work.
    #[error("the conversation is full, and the model wrote no notes to go on from")]
    NoNotes,
    /// The text of one turn is more than a request can hold.
    #[error("the task or a tool's result is too large for the API")]
    TooLarge,
    /// The toolset was misused.
    #[error(transparent)]
    Usage(#[from] UsageError),
}

fn explain(reason: &str) -> String {
    match reason {
        "max_tokens" => "the model's reply was cut off at its limit of tokens",
        "model_context_window_exceeded" => "the conversation has filled the model's context window",
        "refusal" => "the model declined to go on",
        "server_timeout" => "the API ran out of time for the reply",
        "schema_enforcement_failed" => "the model's reply did not fit a tool's schema",
        other => return format!("the model stopped with the reason {}", quote_start(other, 60)),
    }
    .into()
}

fn aside(detail: &str) -> String {
    format!(": {}", quote_start(detail, 1000))
}
