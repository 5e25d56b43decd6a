//! What enigo and xcap lack on macOS. Places are in points, and a Retina point is two pixels.

#![allow(unsafe_code, reason = "the macOS API is C")]

mod keys;
mod seat;
mod watcher;

use std::process::{Command, Stdio};

use core_graphics::{
    access::ScreenCaptureAccess,
    event::CGEvent,
    event_source::{CGEventSource, CGEventSourceStateID},
};
use deskhand_core::{Result, ToolError, picture::DisplayPoint};
use enigo::{Coordinate, Enigo, InputResult, Mouse, Settings};
pub use keys::{codes, meanings};
pub use seat::{Seat, lock};
pub use watcher::watch;

pub const NAME: &str = "macOS desktop";

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    safe fn CGPreflightListenEventAccess() -> bool;
    safe fn CGRequestListenEventAccess() -> bool;
}

/// Without these, macOS gives a picture of the wallpaper and drops input, and reports no error.
/// Asking puts the program on the lists in System Settings.
pub fn get_access() -> Result<()> {
    let asking = Settings { open_prompt_to_get_permissions: true, ..Settings::default() };
    let permissions = [
        ("Screen Recording", ScreenCaptureAccess.preflight() || ScreenCaptureAccess.request()),
        ("Accessibility", Enigo::new(&asking).is_ok()),
        ("Input Monitoring", CGPreflightListenEventAccess() || CGRequestListenEventAccess()),
    ];
    let missing: Vec<_> = permissions.iter().filter(|it| !it.1).map(|it| it.0).collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(ToolError::new(format!(
        "macOS has not allowed: {}. In System Settings, under Privacy & Security, allow each for \
         the program that starts Deskhand (the terminal or the MCP client), and restart that",
        missing.join(", ")
    )))
}

pub fn pixels_per_point(monitor: &xcap::Monitor) -> Result<f64> {
    monitor.scale_factor().map(f64::from).map_err(ToolError::unexpected)
}

pub fn pointer() -> Result<DisplayPoint> {
    let event = source().and_then(|source| CGEvent::new(source).ok());
    event.as_ref().map(place).ok_or_else(|| ToolError::new("the desktop cannot be reached"))
}

pub fn move_pointer(enigo: &mut Enigo, to: DisplayPoint) -> InputResult<()> {
    enigo.move_mouse(to.x, to.y, Coordinate::Abs)
}

/// Events name buttons by their role.
pub fn buttons_are_swapped() -> bool {
    false
}

pub fn notify(title: &str, text: &str) -> Result<()> {
    // As arguments, so that no text is read as script.
    let script =
        "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
    let mut osascript = Command::new("/usr/bin/osascript");
    osascript.args(["-e", script, title, text]).stdin(Stdio::null());
    let shown = osascript.output().is_ok_and(|output| output.status.success());
    shown.then_some(()).ok_or_else(|| ToolError::new("no desktop notification could be shown"))
}

fn source() -> Option<CGEventSource> {
    CGEventSource::new(CGEventSourceStateID::Private).ok()
}

fn place(event: &CGEvent) -> DisplayPoint {
    let at = event.location();
    DisplayPoint { x: at.x.floor() as i32, y: at.y.floor() as i32 }
}
