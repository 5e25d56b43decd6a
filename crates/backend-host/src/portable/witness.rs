//! For `doctor`: a library that shares no code with ours confirms that input arrives.

use std::{sync::mpsc, thread, time::Duration};

use deskhand_core::{Result, ToolError, backend::Parts, picture::DisplayPoint};
use rdev::EventType;

const TRIES: i32 = 40;
const BETWEEN: Duration = Duration::from_millis(50);

/// rdev cannot stop listening, so this is for a process that is about to end.
pub fn sees_input(mut parts: Parts) -> Result<String> {
    parts.seat.as_mut().map_or(Ok(()), |seat| seat.borrow())?;
    let (moves, seen) = mpsc::channel();
    thread::spawn(move || {
        rdev::listen(move |event| {
            if let EventType::MouseMove { .. } = event.event_type {
                _ = moves.send(());
            }
        })
    });
    let home = parts.backend.pointer()?;
    // Nor does it say when it has started.
    let arrived = (0..TRIES).any(|step| {
        let to = DisplayPoint { x: 100 + 4 * step, y: 100 };
        parts.backend.move_pointer(to).is_ok() && seen.recv_timeout(BETWEEN).is_ok()
    });
    parts.backend.move_pointer(home)?;
    let unseen = || ToolError::new("an independent listener saw none of the input that was sent");
    arrived.then(|| "seen by an independent listener".into()).ok_or_else(unseen)
}
