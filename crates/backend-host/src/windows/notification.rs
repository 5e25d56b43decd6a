//! A notification, from an icon that stays in the tray for as long as it shows.

use std::{ptr, sync::mpsc, thread, time::Duration};

use deskhand_core::{Result, ToolError};
use windows_sys::{
    Win32::UI::{Shell::*, WindowsAndMessaging::*},
    w,
};

const SHOWN: Duration = Duration::from_secs(15);

pub fn notify(title: &str, text: &str) -> Result<()> {
    let (title, text, (report, shown)) = (wide(title), wide(text), mpsc::channel());
    thread::spawn(move || {
        let none = ptr::null_mut();
        // SAFETY: the strings end in a zero, `icon` has the size that it states, and the window lives
        // as long as this thread.
        unsafe {
            let icon = NOTIFYICONDATAW {
                cbSize: size_of::<NOTIFYICONDATAW>() as u32,
                hWnd: CreateWindowExW(
                    0,
                    w!("STATIC"),
                    w!(""),
                    0,
                    0,
                    0,
                    0,
                    0,
                    HWND_MESSAGE,
                    none,
                    none,
                    none,
                ),
                uFlags: NIF_ICON | NIF_INFO,
                hIcon: LoadIconW(none, IDI_WARNING),
                szInfoTitle: title,
                szInfo: text,
                ..NOTIFYICONDATAW::default()
            };
            _ = report.send(Shell_NotifyIconW(NIM_ADD, &icon) != 0);
            thread::sleep(SHOWN);
            Shell_NotifyIconW(NIM_DELETE, &icon);
        }
    });
    let refused = "no desktop notification could be shown: the taskbar did not take it";
    (shown.recv() == Ok(true)).then_some(()).ok_or_else(|| ToolError::new(refused))
}

fn wide<const N: usize>(text: &str) -> [u16; N] {
    let mut units = [0; N];
    units[..N - 1].iter_mut().zip(text.encode_utf16()).for_each(|(unit, from)| *unit = from);
    units
}
