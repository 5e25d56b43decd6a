//! Keeping the API key from the applications on the desktop.

#![allow(unsafe_code)]

use std::env;

use deskhand_agent::KEY_VARIABLE;

/// The other credential that the official SDKs read.
const TOKEN_VARIABLE: &str = "ANTHROPIC_AUTH_TOKEN";

/// Takes the API key out of the environment, so that no child inherits it and no other process
/// reads it there. It is empty if there was none.
///
/// # Safety
///
/// The process must have no other thread.
pub unsafe fn take() -> String {
    let key = env::var(KEY_VARIABLE).unwrap_or_default();
    for name in [KEY_VARIABLE, TOKEN_VARIABLE] {
        // SAFETY: no other thread can be reading the environment.
        unsafe {
            #[cfg(unix)]
            overwrite(name);
            env::remove_var(name);
        }
    }
    key
}

/// Removing a variable leaves its text where `/proc/PID/environ` and `ps e` find it.
#[cfg(unix)]
unsafe fn overwrite(name: &str) {
    use std::ffi::{CStr, CString, c_char};

    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *mut c_char;
    }
    let Ok(name) = CString::new(name) else { return };
    // SAFETY: a value that the process was started with is a writable string on its first stack,
    // and the caller vouches that no other thread reads it.
    unsafe {
        let value = getenv(name.as_ptr());
        if !value.is_null() {
            value.write_bytes(0, CStr::from_ptr(value).count_bytes());
        }
    }
}
