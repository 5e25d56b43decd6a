//! One X11 display, driven in process: XTEST for input, MIT-SHM and DAMAGE for pixels, XKB for the
//! keymap. Both Linux backends are built on it.

#![cfg(target_os = "linux")]

mod area;
mod capture;
mod clipboard;
mod display;
mod error;
mod fitting;
mod keyboard;
mod link;
mod real;
mod shared_memory;
mod signals;
mod stream;
mod windows;

pub use area::Area;
pub use clipboard::{Selection, SelectionPaster};
pub use display::open;
pub use error::{Error, Result};
pub use fitting::fit_new_windows;
pub use link::{Address, Link};
pub use real::RealScreen;
pub use signals::procfs;
pub use windows::WindowList;
