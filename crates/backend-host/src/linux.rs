//! Linux: the X11 display that the environment names.

mod input_method;

use std::{
    env,
    process::{Command, Stdio},
};

use deskhand_atspi::{Accessibility, BusFilter};
use deskhand_core::{
    Result, ToolError,
    backend::{Finding, Options, Parts},
    keys::Chord,
    person::{Monitor, SharedTakeover},
    protocol::Ability,
};
use deskhand_x11::{Address, Area, Link, RealScreen, Selection, SelectionPaster, WindowList};
use input_method::InputMethods;

pub const EXTRAS: &[Ability] = &[Ability::Windows, Ability::Clipboard, Ability::Read];

#[derive(Clone)]
pub struct Screen(RealScreen);

impl Screen {
    pub fn watch(hotkey: &Chord) -> Result<Self> {
        let session = variable("XDG_SESSION_TYPE").unwrap_or_default();
        if session.eq_ignore_ascii_case("wayland") || variable("WAYLAND_DISPLAY").is_some() {
            return Err(RealScreen::wayland());
        }
        let display = variable("DISPLAY").ok_or_else(|| {
            ToolError::new(
                "the host backend needs a display, and DISPLAY is not set; an MCP client may have to \
                 be told to pass on DISPLAY and XAUTHORITY. With no screen, use --backend virtual",
            )
        })?;
        Ok(Self(RealScreen::watch(Address { display, cookie: None }, hotkey)?))
    }

    pub fn takeover(&self) -> &SharedTakeover {
        self.0.takeover()
    }

    pub fn monitors(&self) -> Result<Vec<Monitor>> {
        Ok(Link::connect(self.0.address())?.monitors()?)
    }

    pub fn open(&self, monitor: Option<&str>) -> Result<Parts> {
        let address = self.0.address();
        let area = Area::monitor(&Link::connect(address)?, monitor)?;
        let mut parts = self.0.open(&area)?;
        parts.abilities.windows = Some(Box::new(WindowList::open(address, area.clone())?));
        parts.abilities.clipboard = Some(Box::new(Selection::new(address)));
        parts.abilities.paster = Some(Box::new(SelectionPaster::open_personal(address)?));
        let input_methods = InputMethods::open(address, session_bus())?;
        parts.abilities.input_method = Some(Box::new(input_methods));
        let address = address.clone();
        let bus = move || Ok(WindowList::open(&address, Area::default())?.accessibility_bus()?);
        parts.abilities.reader = Some(Box::new(Accessibility::new(bus.clone())));
        parts.abilities.key_filter = Some(Box::new(BusFilter::new(move || bus().ok().flatten())));
        Ok(parts)
    }

    /// The X server confirms each event itself.
    pub fn witness(&self, _: &Options) -> Option<Finding> {
        None
    }
}

pub fn notify(title: &str, text: &str) -> Result<()> {
    let status = Command::new("notify-send")
        .args(["--app-name=Deskhand", "--expire-time=15000", title, text])
        .env_clear()
        .env("PATH", deskhand_core::system_programs::search_path())
        .env("LANG", "C.UTF-8")
        // With no address, GLib would start a bus of its own, on which nobody listens.
        .env("DBUS_SESSION_BUS_ADDRESS", session_bus())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
    let why = match status {
        Ok(status) if status.success() => return Ok(()),
        Ok(_) => "no notification service answered on the session bus",
        Err(_) => "install notify-send (libnotify-bin on Debian and Ubuntu, libnotify elsewhere)",
    };
    Err(ToolError::new(format!("no desktop notification could be shown: {why}")))
}

fn session_bus() -> String {
    variable("DBUS_SESSION_BUS_ADDRESS").unwrap_or_else(|| {
        let own = || format!("/run/user/{}", rustix::process::getuid().as_raw());
        format!("unix:path={}/bus", variable("XDG_RUNTIME_DIR").unwrap_or_else(own))
    })
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
