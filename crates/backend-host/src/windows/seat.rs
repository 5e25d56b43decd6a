//! The person's side of a Windows desktop.

use std::{
    io,
    os::windows::io::{FromRawHandle, OwnedHandle},
    ptr,
};

use deskhand_core::{
    Result,
    person::{self, Window},
    picture::Rect,
};
use windows_sys::{
    Win32::{
        Foundation::{ERROR_ACCESS_DENIED, ERROR_ALREADY_EXISTS, HWND, POINT, RECT},
        System::Threading::CreateMutexW,
        UI::{Input::KeyboardAndMouse::*, WindowsAndMessaging::*},
    },
    w,
};

use super::{buttons_are_swapped, watcher};
use crate::portable::chosen;

/// Any other key repeats while it is held, which counts as activity.
const MODIFIERS: [u16; 5] = [VK_SHIFT, VK_CONTROL, VK_MENU, VK_LWIN, VK_RWIN];
/// A maximised window's frame reaches this far onto the next monitor.
const FRAME: i32 = 16;

pub struct Seat {
    monitor: Option<String>,
    _lock: OwnedHandle,
}

/// A named object in this login session, which ends with its last handle. `None` if another has it.
pub fn lock() -> Result<Option<OwnedHandle>> {
    // SAFETY: the name ends in a zero.
    let handle = unsafe { CreateMutexW(ptr::null(), 0, w!(r"Local\deskhand-host")) };
    let error = io::Error::last_os_error();
    // SAFETY: the handle is open, and nothing else owns it.
    let handle = (!handle.is_null()).then(|| unsafe { OwnedHandle::from_raw_handle(handle) });
    match (handle, error.raw_os_error().map(i32::cast_unsigned)) {
        (_, Some(ERROR_ALREADY_EXISTS)) | (None, Some(ERROR_ACCESS_DENIED)) => Ok(None),
        (Some(handle), _) => Ok(Some(handle)),
        (None, _) => Err(error.into()),
    }
}

/// The window that `window` is a part or a dialog of.
pub fn family(window: HWND) -> Option<u64> {
    // SAFETY: a handle that is not a window gives null.
    let owner = unsafe { GetAncestor(window, GA_ROOTOWNER) };
    (!owner.is_null()).then_some(owner as u64)
}

impl Seat {
    pub fn new(lock: OwnedHandle, monitor: Option<String>) -> Self {
        Self { monitor, _lock: lock }
    }
}

impl person::Seat for Seat {
    fn is_held(&mut self, except_left: bool) -> Result<bool> {
        let primary = if buttons_are_swapped() { VK_RBUTTON } else { VK_LBUTTON };
        let buttons = [VK_LBUTTON, VK_RBUTTON, VK_MBUTTON].into_iter();
        let mut codes = buttons.filter(|&code| !except_left || code != primary).chain(MODIFIERS);
        // SAFETY: it takes and returns a number.
        Ok(codes.any(|code| unsafe { GetAsyncKeyState(code.into()) } < 0))
    }

    fn focus(&mut self) -> Result<Option<Window>> {
        let mut edges = RECT::default();
        // SAFETY: it writes one RECT, or nothing if there is no such window.
        let window = unsafe {
            let window = GetForegroundWindow();
            GetWindowRect(window, &mut edges);
            window
        };
        let side = |from: i32, to: i32| (to - from - 2 * FRAME).max(1) as u32;
        let (width, height) = (side(edges.left, edges.right), side(edges.top, edges.bottom));
        let inside = Rect { x: edges.left + FRAME, y: edges.top + FRAME, width, height };
        let in_sight = chosen(self.monitor.as_deref())?.0.shows(inside);
        Ok(family(window).map(|family| Window { id: window as u64, family, in_sight }))
    }

    fn under_pointer(&mut self) -> Result<Option<u64>> {
        let mut at = POINT::default();
        // SAFETY: the first writes one POINT, and the second takes one.
        Ok(family(unsafe {
            GetCursorPos(&mut at);
            WindowFromPoint(at)
        }))
    }

    /// Windows allows this to the process that sent the latest input, as `borrow` just has.
    fn give_focus(&mut self, window: Window) -> Result<()> {
        // SAFETY: it fails for a handle that is no longer a window.
        unsafe { SetForegroundWindow(window.id as HWND) };
        Ok(())
    }

    fn borrow(&mut self) -> Result<()> {
        watcher::check()
    }
}
