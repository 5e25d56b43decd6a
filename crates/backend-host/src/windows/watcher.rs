//! Low-level hooks, which see all input. Whatever lacks our mark is the person's.

use std::{
    cell::Cell,
    ptr,
    sync::atomic::{AtomicU32, Ordering},
    thread,
    time::{Duration, Instant},
};

use deskhand_core::{Result, ToolError, person::Input, picture::DisplayPoint};
use windows_sys::Win32::{
    Foundation::{LPARAM, LRESULT, POINT, WPARAM},
    Graphics::Gdi::{GetMonitorInfoW, MONITOR_DEFAULTTONEAREST, MONITORINFO, MonitorFromPoint},
    System::LibraryLoader::GetModuleHandleW,
    UI::{Input::KeyboardAndMouse::*, WindowsAndMessaging::*},
};

use super::{keys::meanings, pointer::send, seat::family};
use crate::portable::{MARK, TAKEOVER};

/// The scan code of the Control key that Windows itself presses along with AltGr.
const ALTGR_CONTROL: u32 = 0x21d;
const ECHO: Duration = Duration::from_millis(500);
const TRIES: usize = 4;

/// How many of the agent's events each hook has seen.
static KEYS_SEEN: AtomicU32 = AtomicU32::new(0);
static MOUSE_SEEN: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static LAST_PLACE: Cell<Option<(i32, i32)>> = const { Cell::new(None) };
}

/// Calls `started` once the hooks are in, and returns only if they fail.
pub fn watch(started: impl FnOnce()) {
    // SAFETY: the hooks have the signatures that their kinds ask for, and `message` outlives the loop.
    unsafe {
        let module = GetModuleHandleW(ptr::null());
        if SetWindowsHookExW(WH_KEYBOARD_LL, Some(on_key), module, 0).is_null()
            || SetWindowsHookExW(WH_MOUSE_LL, Some(on_mouse), module, 0).is_null()
        {
            return;
        }
        started();
        let mut message = MSG::default();
        while GetMessageW(&mut message, ptr::null_mut(), 0, 0) > 0 {}
    }
}

/// Fails unless both hooks see an event that does nothing. Windows removes a slow hook without a word,
/// and as silently drops input that is meant for a window with more rights.
pub fn check() -> Result<()> {
    // Another program's hook comes before ours, and may hold up or swallow an event.
    if (0..TRIES).any(|_| probe_is_seen()) {
        return Ok(());
    }
    Err(ToolError::new(
        "the kill switch cannot see input now, so nothing was done; the screen may be locked, or \
         the window in front may run as administrator. If not, ask the user to restart Deskhand",
    ))
}

fn probe_is_seen() -> bool {
    let counts = || [&KEYS_SEEN, &MOUSE_SEEN].map(|count| count.load(Ordering::Acquire));
    let (before, end, mark) = (counts(), Instant::now() + ECHO, *MARK as usize);
    let ki = KEYBDINPUT {
        wVk: VK_NONAME,
        dwFlags: KEYEVENTF_KEYUP,
        dwExtraInfo: mark,
        ..Default::default()
    };
    let mi = MOUSEINPUT { dwFlags: MOUSEEVENTF_MOVE, dwExtraInfo: mark, ..Default::default() };
    send(INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } });
    send(INPUT { r#type: INPUT_MOUSE, Anonymous: INPUT_0 { mi } });
    while counts().iter().zip(before).any(|(now, before)| *now == before) {
        if Instant::now() >= end {
            return false;
        }
        thread::sleep(Duration::from_millis(1));
    }
    true
}

unsafe extern "system" fn on_key(code: i32, message: WPARAM, data: LPARAM) -> LRESULT {
    if code == HC_ACTION as i32 {
        // SAFETY: with HC_ACTION, `data` points at the event.
        let event = unsafe { &*(data as *const KBDLLHOOKSTRUCT) };
        if event.dwExtraInfo == *MARK as usize {
            KEYS_SEEN.fetch_add(1, Ordering::Release);
        } else if event.scanCode != ALTGR_CONTROL {
            let code = event.vkCode;
            report(match event.flags & LLKHF_UP {
                0 => {
                    // SAFETY: it takes nothing.
                    let window = family(unsafe { GetForegroundWindow() });
                    Input::KeyDown { code, meanings: meanings(code as u16), window }
                }
                _ => Input::KeyUp { code },
            });
        }
    }
    // SAFETY: the arguments are passed on as they came.
    unsafe { CallNextHookEx(ptr::null_mut(), code, message, data) }
}

unsafe extern "system" fn on_mouse(code: i32, message: WPARAM, data: LPARAM) -> LRESULT {
    if code == HC_ACTION as i32 {
        // SAFETY: with HC_ACTION, `data` points at the event.
        let event = unsafe { &*(data as *const MSLLHOOKSTRUCT) };
        let place = Some((event.pt.x, event.pt.y));
        let moved = LAST_PLACE.replace(place) != place;
        match message as u32 {
            _ if event.dwExtraInfo == *MARK as usize => {
                _ = MOUSE_SEEN.fetch_add(1, Ordering::Release)
            }
            // The system adds moves of no distance, when a window appears under the pointer.
            WM_MOUSEMOVE if !moved => {}
            WM_MOUSEMOVE => report(Input::Move(on_screen(event.pt))),
            WM_LBUTTONDOWN | WM_RBUTTONDOWN | WM_MBUTTONDOWN => {
                // SAFETY: it takes a point.
                report(Input::Click { window: family(unsafe { WindowFromPoint(event.pt) }) });
            }
            _ => report(Input::Other),
        }
    }
    // SAFETY: the arguments are passed on as they came.
    unsafe { CallNextHookEx(ptr::null_mut(), code, message, data) }
}

fn report(input: Input) {
    TAKEOVER.lock().person_did(input, Instant::now());
}

/// A hook is told where the pointer would go if no edge stopped it.
fn on_screen(at: POINT) -> DisplayPoint {
    let mut info = MONITORINFO { cbSize: size_of::<MONITORINFO>() as u32, ..Default::default() };
    // SAFETY: it writes one MONITORINFO of the size given.
    match unsafe { GetMonitorInfoW(MonitorFromPoint(at, MONITOR_DEFAULTTONEAREST), &mut info) } {
        0 => DisplayPoint { x: at.x, y: at.y },
        _ => DisplayPoint { x: at.x.max(info.rcMonitor.left), y: at.y.max(info.rcMonitor.top) },
    }
}
