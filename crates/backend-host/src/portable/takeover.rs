//! Where the system's input hooks report the person's input.

use std::sync::LazyLock;

use deskhand_core::person::SharedTakeover;

/// A static, because Windows calls a hook with no context of ours. It has one set of hooks, as macOS
/// has one tap, for the whole process.
pub static TAKEOVER: LazyLock<SharedTakeover> = LazyLock::new(SharedTakeover::default);
