//! Keys as Windows' virtual-key codes, under the layout of the window in front.

use std::ptr;

use deskhand_core::keys::Key;
use windows_sys::Win32::UI::{
    Input::KeyboardAndMouse::*,
    WindowsAndMessaging::{GetForegroundWindow, GetWindowThreadProcessId},
};

use crate::portable::{Codes, code_of_name, names_of_code};

const F1: u32 = 0xffbe;
const KP_0: u32 = 0xffb0;
/// Set on the character of a key that waits for the next.
const DEAD: u32 = 1 << 31;

#[rustfmt::skip]
const NAMED: &[(&str, u16)] = &[
    ("Shift_L", VK_LSHIFT), ("Shift_R", VK_RSHIFT), ("Control_L", VK_LCONTROL), ("Control_R", VK_RCONTROL),
    ("Alt_L", VK_LMENU), ("Alt_R", VK_RMENU), ("Meta_L", VK_LMENU), ("Meta_R", VK_RMENU),
    ("ISO_Level3_Shift", VK_RMENU), ("Super_L", VK_LWIN), ("Super_R", VK_RWIN), ("Menu", VK_APPS),
    ("Return", VK_RETURN), ("KP_Enter", VK_RETURN), ("Tab", VK_TAB), ("Escape", VK_ESCAPE),
    ("BackSpace", VK_BACK), ("Delete", VK_DELETE), ("KP_Delete", VK_DELETE), ("Insert", VK_INSERT),
    ("Home", VK_HOME), ("End", VK_END), ("Page_Up", VK_PRIOR), ("Page_Down", VK_NEXT),
    ("Left", VK_LEFT), ("Up", VK_UP), ("Right", VK_RIGHT), ("Down", VK_DOWN),
    ("Caps_Lock", VK_CAPITAL), ("Num_Lock", VK_NUMLOCK), ("Scroll_Lock", VK_SCROLL),
    ("Print", VK_SNAPSHOT), ("Pause", VK_PAUSE), ("Break", VK_CANCEL), ("Help", VK_HELP),
    ("KP_Add", VK_ADD), ("KP_Subtract", VK_SUBTRACT), ("KP_Multiply", VK_MULTIPLY),
    ("KP_Divide", VK_DIVIDE), ("KP_Decimal", VK_DECIMAL),
    ("XF86AudioMute", VK_VOLUME_MUTE), ("XF86AudioLowerVolume", VK_VOLUME_DOWN),
    ("XF86AudioRaiseVolume", VK_VOLUME_UP), ("XF86AudioPlay", VK_MEDIA_PLAY_PAUSE),
    ("XF86AudioStop", VK_MEDIA_STOP), ("XF86AudioNext", VK_MEDIA_NEXT_TRACK),
    ("XF86AudioPrev", VK_MEDIA_PREV_TRACK), ("XF86Back", VK_BROWSER_BACK),
    ("XF86Forward", VK_BROWSER_FORWARD), ("XF86Reload", VK_BROWSER_REFRESH),
];

/// How to press `key`, as part of a `shortcut` or on its own. `None` if the keyboard cannot.
pub fn codes(key: Key, shortcut: bool) -> Option<Codes> {
    let alone = |code| Codes { modifiers: Vec::new(), code };
    let Some(character) = key.to_char() else {
        let nth = |first: u32, count: u32| key.keysym().checked_sub(first).filter(|&n| n < count);
        let counted = nth(F1, 24).map(|n| VK_F1 + n as u16);
        let counted = counted.or(nth(KP_0, 10).map(|n| VK_NUMPAD0 + n as u16));
        return counted.or_else(|| code_of_name(NAMED, key)).map(alone);
    };
    // Shortcuts go by these codes under any layout.
    if shortcut && (character.is_ascii_alphabetic() || character.is_ascii_digit()) {
        return Some(alone(character.to_ascii_uppercase() as u16));
    }
    // SAFETY: both take and return numbers.
    let (found, caps_lock) = unsafe {
        (
            VkKeyScanExW(u16::try_from(u32::from(character)).ok()?, layout()),
            GetKeyState(VK_CAPITAL.into()) & 1 == 1,
        )
    };
    let [code, held] = u16::try_from(found).ok()?.to_le_bytes();
    if held > 7 || (!shortcut && (caps_lock || character_of(code.into()) & DEAD != 0)) {
        return None;
    }
    let modifiers = [(1, VK_LSHIFT), (2, VK_LCONTROL), (4, VK_LMENU)].into_iter();
    let modifiers = modifiers.filter(|(bit, _)| held & bit != 0).map(|(_, code)| code).collect();
    Some(Codes { modifiers, code: code.into() })
}

/// The keys that a code stands for.
pub fn meanings(code: u16) -> Vec<Key> {
    let character = |number: u32| char::from_u32(number).map(|c| c.to_ascii_lowercase());
    let mut keys = names_of_code(NAMED, code);
    keys.extend(match code {
        VK_F1..=VK_F24 => Some(Key::from_keysym(F1 + u32::from(code - VK_F1))),
        VK_NUMPAD0..=VK_NUMPAD9 => Some(Key::from_keysym(KP_0 + u32::from(code - VK_NUMPAD0))),
        VK_0..=VK_Z => character(code.into()).map(Key::from_char),
        VK_SHIFT => Some(Key::SHIFT),
        VK_CONTROL => Some(Key::CTRL),
        VK_MENU => Some(Key::ALT),
        _ => None,
    });
    // A hotkey may name the shifted character, as in ctrl+alt+!.
    let on_key = |c: &char| codes(Key::from_char(*c), true).is_some_and(|it| it.code == code);
    keys.extend(
        (' '..='~').filter(|c| !c.is_ascii_alphanumeric()).filter(on_key).map(Key::from_char),
    );
    keys.extend(
        character(character_of(code) & !DEAD).filter(|c| !c.is_ascii()).map(Key::from_char),
    );
    keys
}

fn character_of(code: u16) -> u32 {
    // SAFETY: it takes and returns numbers.
    unsafe { MapVirtualKeyExW(code.into(), MAPVK_VK_TO_CHAR, layout()) }
}

fn layout() -> HKL {
    // SAFETY: a window or thread that does not exist gives this thread's layout.
    unsafe { GetKeyboardLayout(GetWindowThreadProcessId(GetForegroundWindow(), ptr::null_mut())) }
}
