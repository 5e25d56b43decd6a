//! The person's side of a macOS desktop. The keyboard belongs to an application there, so all of one
//! application's windows are one family.

use std::{
    env,
    fs::{File, TryLockError},
};

use core_foundation::{
    base::{CFType, CFTypeRef, TCFType},
    boolean::CFBoolean,
    dictionary::{CFDictionary, CFDictionaryRef},
    number::CFNumber,
    string::{CFString, CFStringRef},
};
use core_graphics::{
    event::CGEvent,
    event_source::{CGEventSource, CGEventSourceStateID},
    geometry::CGRect,
    window::{
        copy_window_info, kCGNullWindowID, kCGWindowListExcludeDesktopElements,
        kCGWindowListOptionOnScreenOnly,
    },
};
use deskhand_core::{
    Result, ToolError,
    person::{self, Window},
    picture::Rect,
};

use crate::portable::chosen;

/// The state of the real devices.
const HARDWARE: i32 = 1;
/// Shift, Control, Option and Command. Any other key repeats while held, which counts as activity.
const MODIFIER_FLAGS: u64 = 0x1e_0000;
/// Ordinary windows, and modal panels such as alerts.
const KEY_LAYERS: [i64; 2] = [0, 8];

#[link(name = "ApplicationServices", kind = "framework")]
unsafe extern "C" {
    safe fn CGEventSourceFlagsState(state: i32) -> u64;
    safe fn CGEventSourceButtonState(state: i32, button: u32) -> bool;
    safe fn AXUIElementCreateApplication(process: i32) -> CFTypeRef;
    fn AXUIElementSetAttributeValue(element: CFTypeRef, name: CFStringRef, value: CFTypeRef)
    -> i32;
}

pub struct Seat {
    monitor: Option<String>,
    _lock: File,
}

pub struct Listed {
    id: u64,
    pub process: u64,
    pub bounds: CGRect,
}

/// A locked file, which the system unlocks when its process ends. `None` if another has it.
pub fn lock() -> Result<Option<File>> {
    let home = env::home_dir().ok_or_else(|| ToolError::new("this user has no home folder"))?;
    let file = File::create(home.join("Library/Caches/deskhand-host.lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// The windows that can have the keyboard, from front to back.
pub fn windows() -> Vec<Listed> {
    let on_screen = kCGWindowListOptionOnScreenOnly | kCGWindowListExcludeDesktopElements;
    let Some(all) = copy_window_info(on_screen, kCGNullWindowID) else { return Vec::new() };
    let read = |item: CFDictionaryRef| {
        // SAFETY: the list holds dictionaries with string keys, and is alive.
        let window = unsafe { CFDictionary::<CFString, CFType>::wrap_under_get_rule(item) };
        let value = |name| window.find(CFString::from_static_string(name));
        let number = |name| value(name)?.downcast::<CFNumber>()?.to_i64();
        number("kCGWindowLayer").filter(|layer| KEY_LAYERS.contains(layer))?;
        Some(Listed {
            id: number("kCGWindowNumber")?.cast_unsigned(),
            process: number("kCGWindowOwnerPID")?.cast_unsigned(),
            bounds: CGRect::from_dict_representation(&value("kCGWindowBounds")?.downcast()?)?,
        })
    };
    all.iter().filter_map(|item| read(item.cast())).collect()
}

impl Seat {
    pub fn new(lock: File, monitor: Option<String>) -> Self {
        Self { monitor, _lock: lock }
    }
}

impl person::Seat for Seat {
    fn is_held(&mut self, except_left: bool) -> Result<bool> {
        let mut buttons = u32::from(except_left)..3;
        Ok(CGEventSourceFlagsState(HARDWARE) & MODIFIER_FLAGS != 0
            || buttons.any(|button| CGEventSourceButtonState(HARDWARE, button)))
    }

    fn focus(&mut self) -> Result<Option<Window>> {
        let (monitor, _) = chosen(self.monitor.as_deref())?;
        Ok(windows().first().map(|&Listed { id, process, bounds: CGRect { origin, size } }| {
            let (width, height) = (size.width as u32, size.height as u32);
            let area = Rect { x: origin.x as i32, y: origin.y as i32, width, height };
            Window { id, family: process, in_sight: monitor.shows(area) }
        }))
    }

    fn under_pointer(&mut self) -> Result<Option<u64>> {
        let now = CGEventSource::new(CGEventSourceStateID::HIDSystemState).and_then(CGEvent::new);
        let at = now.map_err(|()| ToolError::new("the pointer cannot be found"))?.location();
        Ok(windows().into_iter().find(|it| it.bounds.contains(&at)).map(|it| it.process))
    }

    fn give_focus(&mut self, window: Window) -> Result<()> {
        let (name, yes) = (CFString::from_static_string("AXFrontmost"), CFBoolean::true_value());
        // SAFETY: the element is a new object of ours whatever the process, and all three are alive
        // during the call.
        unsafe {
            let application =
                CFType::wrap_under_create_rule(AXUIElementCreateApplication(window.family as i32));
            AXUIElementSetAttributeValue(
                application.as_CFTypeRef(),
                name.as_concrete_TypeRef(),
                yes.as_CFTypeRef(),
            );
        }
        Ok(())
    }
}
