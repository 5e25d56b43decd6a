//! The sizes past which a call is refused.

/// Characters typed by one call.
pub const TEXT: usize = 100_000;
/// Bytes written to or read from the clipboard.
pub const CLIPBOARD: usize = 4 << 20;
/// Characters in a name, a search or a program's argument.
pub const PHRASE: usize = 4096;
/// Arguments of a launched program.
pub const ARGUMENTS: usize = 100;
/// Steps in a batch.
pub const BATCH: usize = 100;
/// Characters of an `intent` that are kept.
pub const INTENT: usize = 500;
/// Bytes in one message: room for the largest clipboard text with every character escaped.
pub const MESSAGE: usize = 32 << 20;
