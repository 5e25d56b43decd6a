//! Keys as macOS key codes. The layout is read through events, because the calls that enigo uses for
//! it abort a process that makes them off its main thread.

use std::ffi::c_ulong;

use core_graphics::{
    event::{CGEvent, CGEventFlags},
    sys::CGEventRef,
};
use deskhand_core::keys::Key;
use foreign_types::ForeignType;

use super::source;
use crate::portable::{Codes, code_of_name, names_of_code};

const SHIFT: u16 = 56;
/// The main block, and the keypad's plus for layouts on which `+` cannot be found there.
const MAIN_BLOCK: std::ops::RangeInclusive<u16> = 0..=50;
const KEYPAD_PLUS: u16 = 69;
/// The letter that a US keyboard has at each code.
const US_LETTERS: &str = "asdfhgzxcv bqweryt             ou ip lj k    nm";

#[rustfmt::skip]
const NAMED: &[(&str, u16)] = &[
    ("Shift_L", SHIFT), ("Shift_R", 60), ("Control_L", 59), ("Control_R", 62), ("Alt_L", 58), ("Alt_R", 61),
    ("Meta_L", 58), ("Meta_R", 61), ("ISO_Level3_Shift", 61), ("Super_L", 55), ("Super_R", 54),
    ("Caps_Lock", 57), ("Return", 36), ("KP_Enter", 76), ("Tab", 48), ("Escape", 53), ("BackSpace", 51),
    ("Delete", 117), ("KP_Delete", 117), ("Help", 114), ("Insert", 114), ("Home", 115), ("End", 119),
    ("Page_Up", 116), ("Page_Down", 121), ("Left", 123), ("Right", 124), ("Down", 125), ("Up", 126),
    ("F1", 122), ("F2", 120), ("F3", 99), ("F4", 118), ("F5", 96), ("F6", 97), ("F7", 98), ("F8", 100),
    ("F9", 101), ("F10", 109), ("F11", 103), ("F12", 111), ("F13", 105), ("F14", 107), ("F15", 113),
    ("F16", 106), ("F17", 64), ("F18", 79), ("F19", 80), ("F20", 90),
    ("KP_0", 82), ("KP_1", 83), ("KP_2", 84), ("KP_3", 85), ("KP_4", 86), ("KP_5", 87), ("KP_6", 88),
    ("KP_7", 89), ("KP_8", 91), ("KP_9", 92), ("KP_Decimal", 65), ("KP_Multiply", 67),
    ("KP_Add", KEYPAD_PLUS), ("KP_Divide", 75), ("KP_Subtract", 78), ("KP_Equal", 81),
    ("XF86AudioRaiseVolume", 72), ("XF86AudioLowerVolume", 73), ("XF86AudioMute", 74),
];

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    fn CGEventKeyboardGetUnicodeString(
        event: CGEventRef,
        room: c_ulong,
        length: *mut c_ulong,
        text: *mut u16,
    );
}

/// How to press `key`, as part of a `shortcut` or on its own. `None` if the keyboard cannot.
pub fn codes(key: Key, shortcut: bool) -> Option<Codes> {
    let alone = |code| Codes { modifiers: Vec::new(), code };
    let Some(wanted) = key.to_char() else { return code_of_name(NAMED, key).map(alone) };
    let find =
        |shifted| MAIN_BLOCK.into_iter().find(|&code| character(code, shifted) == Some(wanted));
    // Under a layout with no Latin letters, shortcuts go by the US places.
    let by_place = || match wanted {
        '+' => Some(KEYPAD_PLUS),
        'a'..='z' => US_LETTERS.find(wanted).map(|code| code as u16),
        _ => None,
    };
    let found = find(false).map(alone);
    let found = found.or_else(|| find(true).map(|code| Codes { modifiers: vec![SHIFT], code }));
    found.or_else(|| by_place().filter(|_| shortcut).map(alone))
}

/// The keys that a code stands for.
pub fn meanings(code: u16) -> Vec<Key> {
    let mut keys = names_of_code(NAMED, code);
    if keys.is_empty() {
        let [plain, shifted] = [false, true].map(|shifted| character(code, shifted));
        let us = US_LETTERS.chars().nth(code.into()).filter(char::is_ascii_alphabetic);
        let us = us.filter(|_| plain.is_none_or(|plain| !plain.is_ascii()));
        keys.extend([plain, shifted, us].into_iter().flatten().map(Key::from_char));
    }
    keys
}

/// What the present layout has on a key. A dead key has nothing.
fn character(code: u16, shifted: bool) -> Option<char> {
    let event = CGEvent::new_keyboard_event(source()?, code, true).ok()?;
    event.set_flags(if shifted { CGEventFlags::CGEventFlagShift } else { CGEventFlags::empty() });
    let (mut text, mut length) = ([0; 4], 0);
    // SAFETY: the event is alive, and it writes at most the four units that there is room for.
    unsafe { CGEventKeyboardGetUnicodeString(event.as_ptr(), 4, &mut length, text.as_mut_ptr()) };
    char::from_u32(text[0].into()).filter(|_| length == 1)
}
