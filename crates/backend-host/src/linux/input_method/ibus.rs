//! IBus, on the bus that its daemon runs.
//!
//! One engine serves the whole desktop. It is replaced by a plain one, which ends it, so its mode
//! (Chinese or English, Hiragana or direct) is read first and chosen again afterwards.

use std::{fs, path::PathBuf, time::Duration};

use deskhand_core::Result;
use zbus::{Message, OwnedObjectPath, OwnedVariant, Variant};

use super::{
    super::variable,
    bus::{Bus, DAEMON, Object},
};

const NAME: &str = "org.freedesktop.IBus";
const IBUS: Object<'static> = Object { name: NAME, path: "/org/freedesktop/IBus", interface: NAME };
/// The engines whose names start so pass keys on as they are, whatever layout they name.
const PLAIN_ENGINES: &str = "xkb:";
const PLAIN_ENGINE: &str = "xkb:us::eng";
/// What an input context says of itself so that it can get the focus.
const TAKES_FOCUS: u32 = 1 << 3;
/// The engine's own signal. The daemon's copy of it has a sender that D-Bus does not allow.
const LISTINGS: &str =
    "type='signal',interface='org.freedesktop.IBus.Engine',member='RegisterProperties'";
const CHECKED: u32 = 1;
/// How long an engine gets to list its properties. One that has none never does.
const LISTING: Duration = Duration::from_secs(1);

/// A running daemon.
pub struct IBus {
    bus: Bus,
    pub process: Option<u32>,
    /// The engine that we have replaced, and its mode.
    replaced: Option<(String, Option<Mode>)>,
}

/// The property `InputMode`, by which panels show and switch an engine's mode.
#[derive(PartialEq)]
struct Mode {
    symbol: String,
    /// The property to activate: the checked one of several, or else this one, which toggles.
    switch: String,
}

impl IBus {
    /// The daemon of `display`, looked for as its clients do, if it has one engine for all windows.
    pub fn find(display: &str) -> Option<Self> {
        let connect = |address: &str, process| {
            let daemon = Self { bus: Bus::connect(address)?, process, replaced: None };
            // fcitx5 also answers at this address, and names no engine.
            Some(daemon).filter(|daemon| !matches!(daemon.engine(), Ok(None)))
        };
        if let Some(address) = variable("IBUS_ADDRESS") {
            return connect(&address, None);
        }
        address_files(display).into_iter().find_map(|file| {
            let text = fs::read_to_string(file).ok()?;
            let value = |name| text.lines().find_map(|line| line.strip_prefix(name));
            connect(value("IBUS_ADDRESS=")?, value("IBUS_DAEMON_PID=")?.parse().ok())
        })
    }

    /// Whether keys now pass unchanged.
    pub fn suspend(&mut self) -> Result<bool> {
        let Some(engine) = self.engine()?.filter(|name| !name.starts_with(PLAIN_ENGINES)) else {
            return Ok(true);
        };
        self.replaced = Some((engine, self.with_context(|_, mode| Ok(mode))?));
        Ok(self.bus.call::<()>(IBUS, "SetGlobalEngine", PLAIN_ENGINE)?.is_some())
    }

    pub fn is_suspended(&self) -> bool {
        self.replaced.is_some()
    }

    pub fn resume(&mut self) -> Result<()> {
        let Some((engine, mode)) = self.replaced.take() else { return Ok(()) };
        // An engine that was chosen meanwhile stays.
        if self.engine()?.is_some_and(|now| now != PLAIN_ENGINE) {
            return Ok(());
        }
        self.bus.call::<()>(IBUS, "SetGlobalEngine", engine)?;
        let Some(mode) = mode else { return Ok(()) };
        self.with_context(|context, now| {
            if now.is_some_and(|now| now != mode) {
                self.bus.call::<()>(context, "PropertyActivate", (&mode.switch, CHECKED))?;
            }
            Ok(())
        })
    }

    fn engine(&self) -> Result<Option<String>> {
        let properties = Object { interface: "org.freedesktop.DBus.Properties", ..IBUS };
        let engine = self.bus.call::<OwnedVariant>(properties, "Get", (NAME, "GlobalEngine"))?;
        Ok(engine.and_then(|engine| Some(text(fields(&engine).first()?)?.to_owned())))
    }

    /// Only the focused input context may see and set the mode, so one of ours takes the focus for
    /// a moment. An application's takes it back with its next key.
    fn with_context<T: Default>(
        &self,
        work: impl FnOnce(Object<'_>, Option<Mode>) -> Result<T>,
    ) -> Result<T> {
        let path = self.bus.call::<OwnedObjectPath>(IBUS, "CreateInputContext", "deskhand")?;
        let Some(path) = path else { return Ok(T::default()) };
        let context =
            Object { path: &path, interface: "org.freedesktop.IBus.InputContext", ..IBUS };
        self.bus.call::<()>(context, "SetCapabilities", TAKES_FOCUS)?;
        self.bus.call::<()>(DAEMON, "AddMatch", LISTINGS)?;
        let focus = || self.bus.call::<()>(context, "FocusIn", ()).map(drop);
        let list = self.bus.message_after(focus, LISTING, listed_properties)?;
        let result = work(context, list.and_then(|list| Mode::among(&list)));
        let service = Object { interface: "org.freedesktop.IBus.Service", ..context };
        self.bus.call::<()>(service, "Destroy", ())?;
        result
    }
}

impl Mode {
    fn among(list: &Variant<'_>) -> Option<Self> {
        properties(list).find_map(|property| {
            let [key, _, _, _, _, _, _, _, choices, symbol] = fields(property) else { return None };
            if text(key)? != "InputMode" {
                return None;
            }
            let checked = properties(choices).find_map(|choice| match fields(choice) {
                [key, _, _, _, _, _, _, Variant::U32(CHECKED), ..] => Some(key),
                _ => None,
            });
            let symbol = text(fields(symbol).first()?)?.into();
            Some(Self { symbol, switch: text(checked.unwrap_or(key))?.into() })
        })
    }
}

/// The engine's properties, if `message` lists them.
fn listed_properties(message: &Message) -> Option<OwnedVariant> {
    if message.header().member()?.as_str() != "RegisterProperties" {
        return None;
    }
    message.body().deserialize().ok()
}

/// The files in which a daemon for `display` leaves its address, whatever the machine's id.
fn address_files(display: &str) -> Vec<PathBuf> {
    if let Some(file) = variable("IBUS_ADDRESS_FILE") {
        return vec![file.into()];
    }
    let (host, screen) = display.rsplit_once(':').unwrap_or_default();
    let number = screen.split('.').next().unwrap_or_default();
    let end = format!("-{}-{number}", if host.is_empty() { "unix" } else { host });
    let config = variable("XDG_CONFIG_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".config")));
    let files = config.and_then(|config| fs::read_dir(config.join("ibus/bus")).ok());
    let files = files.into_iter().flatten().flatten().map(|file| file.path());
    files.filter(|file| file.to_string_lossy().ends_with(&end)).collect()
}

/// The fields of one of IBus's objects, after the type's name and the attachments that all begin with.
fn fields<'a>(object: &'a Variant<'a>) -> &'a [Variant<'a>] {
    match object {
        Variant::Variant(inner) => fields(inner),
        Variant::Structure(object) => object.fields().get(2..).unwrap_or_default(),
        _ => &[],
    }
}

fn properties<'a>(list: &'a Variant<'a>) -> impl Iterator<Item = &'a Variant<'a>> {
    match fields(list) {
        [Variant::Array(all)] => all.inner().iter(),
        _ => [].iter(),
    }
}

fn text<'a>(value: &'a Variant<'a>) -> Option<&'a str> {
    match value {
        Variant::Str(text) => Some(text.as_str()),
        _ => None,
    }
}
