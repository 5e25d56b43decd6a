//! An event tap that only listens. Whatever lacks our mark is the person's.

use std::time::Instant;

use core_foundation::runloop::CFRunLoop;
use core_graphics::event::{
    CGEvent, CGEventTap, CGEventTapLocation, CGEventTapOptions, CGEventTapPlacement,
    CGEventType::{self, *},
    CallbackResult, EventField,
};
use deskhand_core::person::{Input, Stop};

use super::{meanings, place, seat::windows};
use crate::portable::{MARK, TAKEOVER};

/// Each modifier's key code, and the bit of an event's flags that says that it is down.
const MODIFIERS: [(u32, u64); 8] =
    [(59, 0x1), (56, 0x2), (60, 0x4), (55, 0x8), (54, 0x10), (58, 0x20), (61, 0x40), (62, 0x2000)];

/// Calls `started` once the tap is in, and returns only if it fails.
pub fn watch(started: impl FnOnce()) {
    #[rustfmt::skip]
    let kinds = vec![
        KeyDown, KeyUp, FlagsChanged, ScrollWheel, MouseMoved,
        LeftMouseDown, LeftMouseUp, LeftMouseDragged, RightMouseDown, RightMouseUp, RightMouseDragged,
        OtherMouseDown, OtherMouseUp, OtherMouseDragged,
    ];
    _ = CGEventTap::with_enabled(
        CGEventTapLocation::Session,
        CGEventTapPlacement::HeadInsertEventTap,
        CGEventTapOptions::ListenOnly,
        kinds,
        |_, kind, event| {
            report(kind, event);
            CallbackResult::Keep
        },
        || {
            started();
            CFRunLoop::run_current();
        },
    );
}

fn report(kind: CGEventType, event: &CGEvent) {
    if matches!(kind, TapDisabledByTimeout | TapDisabledByUserInput) {
        return TAKEOVER.lock().halt(Stop::Blind);
    }
    if event.get_integer_value_field(EventField::EVENT_SOURCE_USER_DATA) == i64::from(*MARK) {
        return;
    }
    // Looking up a window takes time, and the agent must stop now.
    TAKEOVER.lock().person_did(Input::Other, Instant::now());
    let code = event.get_integer_value_field(EventField::KEYBOARD_EVENT_KEYCODE) as u32;
    let is_down = |(known, bit): &(u32, u64)| *known == code && event.get_flags().bits() & bit != 0;
    let input = match kind {
        KeyDown => {
            let window = windows().first().map(|front| front.process);
            Input::KeyDown { code, meanings: meanings(code as u16), window }
        }
        FlagsChanged if MODIFIERS.iter().any(is_down) => {
            Input::KeyDown { code, meanings: meanings(code as u16), window: None }
        }
        KeyUp | FlagsChanged => Input::KeyUp { code },
        LeftMouseDown | RightMouseDown | OtherMouseDown => {
            let under = windows().into_iter().find(|it| it.bounds.contains(&event.location()));
            Input::Click { window: under.map(|it| it.process) }
        }
        MouseMoved | LeftMouseDragged | RightMouseDragged | OtherMouseDragged => {
            Input::Move(place(event))
        }
        _ => return,
    };
    TAKEOVER.lock().person_did(input, Instant::now());
}
