//! What `deskhand doctor` learns about a backend.

use deskhand_picture::{DisplayPoint, Encoder};

use super::{Options, Parts};
use crate::{Result, ToolError};

/// One thing that was tried, and how it went.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What was tried, in a word or two.
    pub subject: &'static str,
    /// What was found, or what is wrong and how to mend it.
    pub result: Result<String>,
    /// Whether the backend is unusable without it.
    pub essential: bool,
}

impl Finding {
    /// Something that the backend needs.
    pub fn of(subject: &'static str, result: Result<String>) -> Self {
        Self { subject, result, essential: true }
    }

    /// Something that it can do without.
    pub fn optional(subject: &'static str, result: Result<String>) -> Self {
        Self { subject, result, essential: false }
    }

    /// Takes a screenshot of a screen that has just been opened, and moves its pointer there and
    /// back.
    pub fn from_trial(opened: Result<Parts>, options: &Options) -> Vec<Self> {
        match opened {
            Err(error) => vec![Self::of("start", Err(error))],
            Ok(mut parts) => vec![
                Self::of("start", Ok(parts.name.clone())),
                Self::of("screenshot", screenshot(&mut parts, options)),
                Self::of("pointer", nudge(&mut parts)),
            ],
        }
    }
}

fn screenshot(parts: &mut Parts, options: &Options) -> Result<String> {
    let frame = parts.backend.capture()?;
    let picture = options.limits.fit(frame.size);
    Encoder::new(options.limits, picture).screenshot(&frame)?;
    Ok(format!("{}, sent as {picture}", frame.size))
}

fn nudge(parts: &mut Parts) -> Result<String> {
    let (home, size) = (parts.backend.pointer()?, parts.backend.size()?);
    // Even numbers, which a screen that counts in points of two pixels can reach.
    let to = DisplayPoint { x: (size.width / 6 * 2) as i32, y: (size.height / 6 * 2) as i32 };
    parts.backend.move_pointer(to)?;
    let arrived = parts.backend.pointer()? == to;
    parts.backend.move_pointer(home)?;
    arrived.then(|| "moved and came back".into()).ok_or_else(|| ToolError::new("it did not move"))
}
