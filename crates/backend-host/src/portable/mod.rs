//! Windows and macOS: enigo for input and xcap for pixels, with what they lack from `native`.

mod desk;
mod names;
mod takeover;
mod witness;

use std::{
    hash::{BuildHasher, RandomState},
    sync::{LazyLock, mpsc},
    thread,
};

use desk::Desk;
use deskhand_core::{
    Result, ToolError,
    backend::{Finding, Options, Parts, Twin},
    keys::Chord,
    person::{Monitor, SharedTakeover, WatcherGuard},
    picture::Rect,
    protocol::Ability,
};
pub use names::{Codes, code_of_name, names_of_code};
pub use takeover::TAKEOVER;

use crate::native;
pub use crate::native::notify;

pub const EXTRAS: &[Ability] = &[];

/// What the agent's events carry, and the person's do not. It differs from process to process, so
/// that another agent counts as a person.
pub static MARK: LazyLock<u32> = LazyLock::new(|| RandomState::new().hash_one(0) as u32 >> 1 | 1);

#[derive(Clone)]
pub struct Screen;

impl Screen {
    pub fn watch(hotkey: &Chord) -> Result<Self> {
        native::get_access()?;
        if let Some(key) = hotkey.keys().iter().find(|&&key| native::codes(key, true).is_none()) {
            let message = format!("this keyboard has no key {key}; choose another --kill-hotkey");
            return Err(ToolError::new(message));
        }
        TAKEOVER.lock().set_hotkey(hotkey.clone());
        monitors()?;
        let (started, start) = mpsc::channel();
        thread::Builder::new().name("watcher".into()).spawn(move || {
            let mut guard = None;
            native::watch(|| {
                guard = Some(WatcherGuard(TAKEOVER.clone()));
                _ = started.send(());
            });
        })?;
        let blind = "the system refused to show the user's input, so there would be no kill switch";
        start.recv().map(|()| Self).map_err(|_| ToolError::new(blind))
    }

    pub fn takeover(&self) -> &SharedTakeover {
        &TAKEOVER
    }

    pub fn monitors(&self) -> Result<Vec<Monitor>> {
        Ok(monitors()?.into_iter().map(|(monitor, _)| monitor).collect())
    }

    pub fn open(&self, monitor: Option<&str>) -> Result<Parts> {
        let lock = native::lock()?.ok_or_else(|| {
            ToolError::new(
                "another Deskhand is using this screen; only one can at a time, so ask the user to \
                 stop the other",
            )
        })?;
        let wanted = monitor.map(str::to_owned);
        let mut parts = Parts::new(native::NAME, Desk::new(wanted.clone(), *MARK)?);
        parts.seat = Some(Box::new(native::Seat::new(lock, wanted.clone())));
        parts.takeover = TAKEOVER.clone();
        // What a person sends through it is unmarked, as their own input is.
        let twin: Twin = std::sync::Arc::new(move || {
            Ok(Parts::new(native::NAME, Desk::new(wanted.clone(), 0)?))
        });
        parts.twin = Some(twin);
        Ok(parts)
    }

    pub fn witness(&self, options: &Options) -> Option<Finding> {
        let opened = self.open(options.monitor.as_deref());
        Some(Finding::of("input", opened.and_then(witness::sees_input)))
    }
}

/// The monitors from left to right. The kill switch learns their corners.
fn monitors() -> Result<Vec<(Monitor, xcap::Monitor)>> {
    let describe = |it: xcap::Monitor| {
        let area = Rect { x: it.x()?, y: it.y()?, width: it.width()?, height: it.height()? };
        let name = it.name()?.trim_start_matches(['\\', '.']).to_owned();
        Ok((Monitor { name, area, primary: it.is_primary()? }, it))
    };
    let all: xcap::XCapResult<Vec<_>> =
        xcap::Monitor::all().and_then(|all| all.into_iter().map(describe).collect());
    let mut all = all.ok().filter(|all| !all.is_empty()).ok_or_else(|| {
        ToolError::new("the host backend needs a display, and this session has none")
    })?;
    all.sort_by_key(|(it, _)| (it.area.x, it.area.y));
    TAKEOVER.lock().set_monitors(&all.iter().map(|(it, _)| it.clone()).collect::<Vec<_>>());
    Ok(all)
}

/// The monitor that `--monitor` asks for, as it is now.
pub fn chosen(wanted: Option<&str>) -> Result<(Monitor, xcap::Monitor)> {
    let (mut described, mut handles): (Vec<_>, Vec<_>) = monitors()?.into_iter().unzip();
    let index = Monitor::choose(&described, wanted)?;
    Ok((described.swap_remove(index), handles.swap_remove(index)))
}
