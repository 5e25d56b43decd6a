//! The error for a setting that does not parse.

/// Why some text is no token, host or time. It does not repeat the text, which may be a secret.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub &'static str);
