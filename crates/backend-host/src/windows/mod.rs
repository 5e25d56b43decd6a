//! What enigo and xcap lack on Windows.

#![allow(unsafe_code, reason = "the Windows API is C")]

mod keys;
mod notification;
mod pointer;
mod seat;
mod watcher;

use deskhand_core::Result;
pub use keys::{codes, meanings};
pub use notification::notify;
pub use pointer::{buttons_are_swapped, move_pointer, pointer};
pub use seat::{Seat, lock};
pub use watcher::watch;
use windows_sys::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetProcessDpiAwarenessContext,
};

pub const NAME: &str = "Windows desktop";

/// Unless a process says that it can count real pixels, Windows scales what it is told.
pub fn get_access() -> Result<()> {
    // SAFETY: it takes a constant. It fails where an embedding program has made its own choice.
    unsafe { SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) };
    Ok(())
}

pub fn pixels_per_point(_: &xcap::Monitor) -> Result<f64> {
    Ok(1.0)
}
