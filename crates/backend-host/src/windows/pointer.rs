//! The pointer, on every monitor. enigo reaches only the primary one.

use deskhand_core::{Result, ToolError, picture::DisplayPoint};
use enigo::{Enigo, InputError, InputResult};
use windows_sys::Win32::{
    Foundation::POINT,
    UI::{
        Input::KeyboardAndMouse::{
            INPUT, INPUT_0, INPUT_MOUSE, MOUSEEVENTF_ABSOLUTE, MOUSEEVENTF_MOVE,
            MOUSEEVENTF_VIRTUALDESK, MOUSEINPUT, SendInput,
        },
        WindowsAndMessaging::{
            GetCursorPos, GetSystemMetrics, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN, SM_SWAPBUTTON,
            SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN,
        },
    },
};

pub fn pointer() -> Result<DisplayPoint> {
    let mut at = POINT::default();
    // SAFETY: it writes one POINT.
    match unsafe { GetCursorPos(&mut at) } {
        0 => Err(ToolError::new("the desktop cannot be reached; the screen may be locked")),
        _ => Ok(DisplayPoint { x: at.x, y: at.y }),
    }
}

pub fn move_pointer(enigo: &mut Enigo, to: DisplayPoint) -> InputResult<()> {
    // All monitors together are 65,536 units each way. This is the middle of the pixel.
    let units = |pixel: i32, start, length| {
        let (start, length) = (metric(start), i64::from(metric(length).max(1)));
        ((i64::from(pixel - start) * 65_536 + 32_768) / length) as i32
    };
    let mi = MOUSEINPUT {
        dx: units(to.x, SM_XVIRTUALSCREEN, SM_CXVIRTUALSCREEN),
        dy: units(to.y, SM_YVIRTUALSCREEN, SM_CYVIRTUALSCREEN),
        dwFlags: MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK,
        dwExtraInfo: enigo.get_marker_value(),
        ..MOUSEINPUT::default()
    };
    let sent = send(INPUT { r#type: INPUT_MOUSE, Anonymous: INPUT_0 { mi } });
    sent.then_some(()).ok_or(InputError::Simulate("the move was blocked"))
}

/// Input names physical buttons, which a left-handed person has swapped.
pub fn buttons_are_swapped() -> bool {
    metric(SM_SWAPBUTTON) != 0
}

pub fn send(input: INPUT) -> bool {
    // SAFETY: it reads one INPUT of the size given.
    unsafe { SendInput(1, &input, size_of::<INPUT>() as i32) == 1 }
}

fn metric(index: i32) -> i32 {
    // SAFETY: it takes and returns a number.
    unsafe { GetSystemMetrics(index) }
}
