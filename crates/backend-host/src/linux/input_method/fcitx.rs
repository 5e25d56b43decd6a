//! fcitx5, through its controller on the session bus.
//!
//! It is on or off for each field, and the controller reaches only the field that has the focus. A
//! field that has lost the focus by the end is switched on again when it next has it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use deskhand_core::{Result, backend::Passage};
use serde::de::DeserializeOwned;
use zbus::{OwnedVariant, Type, Variant};

use super::bus::{Bus, DAEMON, Object};

const CONTROLLER: Object<'static> = Object {
    name: "org.fcitx.Fcitx5",
    path: "/controller",
    interface: "org.fcitx.Fcitx.Controller1",
};
/// The controller's state while a method other than the first is in use.
const ACTIVE: i32 = 2;
/// How often a field that waits to be switched on is looked for.
const INTERVAL: Duration = Duration::from_millis(100);

pub struct Fcitx(Arc<Mutex<Controller>>);

struct Controller {
    address: String,
    bus: Option<Bus>,
    /// The fields that we have switched off.
    switched_off: Vec<Field>,
    is_suspended: bool,
    /// Whether a thread is waiting for one of those fields to get the focus.
    is_watched: bool,
}

/// An input context.
#[derive(Clone, Default)]
struct Field {
    id: String,
    program: String,
    has_focus: bool,
}

impl Fcitx {
    pub fn on_bus(address: String) -> Self {
        Self(Arc::new(Mutex::new(Controller {
            address,
            bus: None,
            switched_off: Vec::new(),
            is_suspended: false,
            is_watched: false,
        })))
    }

    /// Its process, if it is running. Unlike a call to it, this question does not start it.
    pub fn process(&self) -> Option<u32> {
        locked(&self.0).process()
    }

    pub fn suspend(&mut self) -> Result<Passage> {
        locked(&self.0).suspend()
    }

    pub fn is_suspended(&self) -> bool {
        locked(&self.0).is_suspended
    }

    pub fn resume(&mut self) {
        let mut controller = locked(&self.0);
        controller.is_suspended = false;
        _ = controller.switch_on();
        if !controller.switched_off.is_empty() && !controller.is_watched {
            controller.is_watched = true;
            let shared = self.0.clone();
            thread::spawn(move || watch(&shared));
        }
    }
}

fn locked(shared: &Mutex<Controller>) -> MutexGuard<'_, Controller> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn watch(shared: &Mutex<Controller>) {
    loop {
        thread::sleep(INTERVAL);
        let mut controller = locked(shared);
        if !controller.is_suspended {
            _ = controller.switch_on();
        }
        if controller.switched_off.is_empty() {
            controller.is_watched = false;
            return;
        }
    }
}

impl Controller {
    fn process(&mut self) -> Option<u32> {
        if self.bus.is_none() {
            self.bus = Bus::connect(&self.address);
        }
        self.bus.as_ref()?.call(DAEMON, "GetConnectionUnixProcessID", CONTROLLER.name).ok()?
    }

    fn suspend(&mut self) -> Result<Passage> {
        let Some(field) = self.fields()?.into_iter().find(|field| field.has_focus) else {
            return Ok(Passage::Unknown);
        };
        self.is_suspended |= self.switched_off.iter().any(|it| it.id == field.id);
        if !self.is_plain()? && self.ask("State")? == Some(ACTIVE) {
            self.is_suspended = true;
            self.switched_off.push(field);
            self.ask::<()>("Deactivate")?;
        }
        Ok(if self.is_plain()? { Passage::Unchanged } else { Passage::Changed })
    }

    /// Whether the method in use is the keyboard's own layout. Any other changes keys.
    fn is_plain(&self) -> Result<bool> {
        let Some(bus) = &self.bus else { return Ok(true) };
        let group: String = self.ask("CurrentInputMethodGroup")?.unwrap_or_default();
        let (layout, _methods): (String, Vec<(String, String)>) =
            bus.call(CONTROLLER, "InputMethodGroupInfo", group)?.unwrap_or_default();
        Ok(self.ask("CurrentInputMethod")? == Some(format!("keyboard-{layout}")))
    }

    /// Switches the focused field on if we switched it off, and forgets the fields that are gone.
    fn switch_on(&mut self) -> Result<()> {
        if self.switched_off.is_empty() {
            return Ok(());
        }
        if self.process().is_none() {
            self.switched_off.clear();
            return Ok(());
        }
        let (fields, sharing) = (self.fields()?, self.sharing()?);
        let share_a_state = |one: &Field, other: &Field| match sharing.as_deref() {
            Some("All") => true,
            Some("Program") => one.program == other.program,
            _ => one.id == other.id,
        };
        if let Some(focused) = fields.iter().find(|field| field.has_focus)
            && self.switched_off.iter().any(|off| share_a_state(off, focused))
        {
            self.ask::<()>("Activate")?;
            self.switched_off.retain(|off| !share_a_state(off, focused));
        }
        self.switched_off.retain(|off| fields.iter().any(|field| share_a_state(off, field)));
        Ok(())
    }

    fn fields(&self) -> Result<Vec<Field>> {
        Ok(match self.ask::<String>("DebugInfo")? {
            Some(report) => report.lines().filter_map(Field::from_line).collect(),
            // A version that does not list its fields is taken to have one.
            None => vec![Field { has_focus: true, ..Field::default() }],
        })
    }

    /// The setting that says which fields are on or off together.
    fn sharing(&self) -> Result<Option<String>> {
        type Schema = Vec<(String, Vec<(String, String, String, OwnedVariant, Options)>)>;
        type Options = HashMap<String, OwnedVariant>;
        let Some(bus) = &self.bus else { return Ok(None) };
        let config: Option<(OwnedVariant, Schema)> =
            bus.call(CONTROLLER, "GetConfig", "fcitx://config/global")?;
        let behaviour = config.as_ref().and_then(|(config, _)| entry(config, "Behavior"));
        Ok(match behaviour.and_then(|it| entry(it, "ShareInputState")) {
            Some(Variant::Str(sharing)) => Some(sharing.to_string()),
            _ => None,
        })
    }

    fn ask<T: DeserializeOwned + Type>(&self, method: &str) -> Result<Option<T>> {
        self.bus.as_ref().map_or(Ok(None), |bus| bus.call(CONTROLLER, method, ()))
    }
}

impl Field {
    /// From `IC [ID] program:NAME frontend:dbus cap:12 focus:1`.
    fn from_line(line: &str) -> Option<Self> {
        let (id, rest) = line.trim().strip_prefix("IC [")?.split_once("] program:")?;
        let (program, _) = rest.rsplit_once(" frontend:")?;
        Some(Self { id: id.into(), program: program.into(), has_focus: rest.ends_with("focus:1") })
    }
}

/// The value of `key` in a dictionary of variants.
fn entry<'a>(dictionary: &'a Variant<'a>, key: &str) -> Option<&'a Variant<'a>> {
    let Variant::Dict(dictionary) = dictionary else { return None };
    dictionary.iter().find_map(|entry| match entry {
        (Variant::Str(name), Variant::Variant(value)) if name.as_str() == key => Some(&**value),
        _ => None,
    })
}
