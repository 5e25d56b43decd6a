//! The `host` backend: the real screen, mouse and keyboard of this machine.
//!
//! Link it with `use deskhand_backend_host as _;`. Linking it never selects it.
//!
//! Each system has a module with the same few functions. Who is in charge is decided once for all of
//! them, in [`deskhand_core::person`].

#![cfg(any(target_os = "linux", target_os = "macos", windows))]

mod announce;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(windows)]
mod windows;

use std::sync::{Mutex, PoisonError};

use deskhand_core::{
    Result,
    backend::{Finding, Options, Parts, Registration, inventory},
    person::Monitor,
};
#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as native;
#[cfg(not(target_os = "linux"))]
use portable as system;
use system::Screen;
#[cfg(windows)]
use windows as native;

inventory::submit! {
    Registration { name: "host", extras: system::EXTRAS, exclusive: true, prepare, examine, open }
}

/// The process's one screen. Its watcher starts with the first options that are brought here.
fn watched(options: &Options) -> Result<Screen> {
    static SCREEN: Mutex<Option<Screen>> = Mutex::new(None);
    let mut screen = SCREEN.lock().unwrap_or_else(PoisonError::into_inner);
    match &*screen {
        Some(screen) => {
            screen.takeover().lock().check()?;
            Ok(screen.clone())
        }
        None => Ok(screen.insert(Screen::watch(&options.kill_hotkey)?).clone()),
    }
}

fn prepare(options: &Options) -> Result<()> {
    Monitor::choose(&watched(options)?.monitors()?, options.monitor.as_deref())?;
    announce::once(&options.kill_hotkey);
    Ok(())
}

fn open(options: &Options) -> Result<Parts> {
    prepare(options)?;
    watched(options)?.open(options.monitor.as_deref())
}

fn examine(options: &Options) -> Vec<Finding> {
    let screen = match watched(options) {
        Ok(screen) => screen,
        Err(error) => return vec![Finding::of("start", Err(error))],
    };
    let armed = format!("the top-left corner, or {}", options.kill_hotkey);
    let mut findings = Finding::from_trial(screen.open(options.monitor.as_deref()), options);
    findings.extend([
        Finding::of("monitors", screen.monitors().map(|all| Monitor::list(&all))),
        Finding::of("kill switch", screen.takeover().lock().check().map(|()| armed)),
        Finding::optional("notification", announce::rehearse()),
    ]);
    findings.extend(screen.witness(options));
    findings
}
