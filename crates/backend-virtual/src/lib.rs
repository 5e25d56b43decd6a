//! The `virtual` backend: an Xvfb display of the agent's own, with openbox on it.
//!
//! Link it with `use deskhand_backend_virtual as _;`.

#![cfg(target_os = "linux")]

mod apps;
mod manager;
mod process;
mod vnc;
mod xvfb;

use std::sync::Arc;

use apps::{AccessibilityBus, Apps};
use deskhand_core::{
    Result,
    backend::{Abilities, Finding, Life, Options, Parts, Registration, Sandbox, inventory},
    protocol::{Launch, Tool},
};
use deskhand_x11::{Area, Selection, SelectionPaster, WindowList};
use manager::Manager;
use vnc::Vnc;
use xvfb::Xvfb;

inventory::submit! {
    Registration {
        name: "virtual",
        extras: &[Tool::Launch, Tool::Windows, Tool::Clipboard, Tool::Read, Tool::WaitFor],
        exclusive: false,
        prepare,
        examine,
        open,
    }
}

/// Fields end in this order: the server goes last.
struct Processes {
    vnc: Option<Vnc>,
    manager: Manager,
    xvfb: Xvfb,
}

fn prepare(options: &Options) -> Result<()> {
    xvfb::check_size(options.size)?;
    apps::prepare(&options.launching)
}

fn open(options: &Options) -> Result<Parts> {
    let xvfb = Xvfb::start(options.size)?;
    let bus = AccessibilityBus::start(&xvfb)?;
    let manager = Manager::start(&xvfb.address)?;
    let vnc = options.vnc.then(|| Vnc::start(&xvfb.address)).transpose()?;
    let address = xvfb.address.clone();
    let mut parts = deskhand_x11::open(&address)?;
    parts.abilities = abilities(&xvfb, bus, options)?;
    parts.twin = Some(Arc::new(move || Ok(deskhand_x11::open(&address)?)));
    parts.life = Some(Box::new(Processes { vnc, manager, xvfb }));
    Ok(parts)
}

fn examine(options: &Options) -> Vec<Finding> {
    let mut opened = open(options);
    let launcher = opened.as_mut().ok().and_then(|parts| parts.abilities.launcher.as_mut());
    let launched = launcher.map(|it| it.start(&Launch { app: "true".into(), args: Vec::new() }));
    let how = if options.launching.sandbox == Sandbox::On { "confined" } else { "not confined" };
    let mut findings = Finding::from_trial(opened, options);
    findings.extend(launched.map(|it| Finding::optional("applications", it.map(|()| how.into()))));
    findings
}

fn abilities(xvfb: &Xvfb, bus: AccessibilityBus, options: &Options) -> Result<Abilities> {
    let windows = WindowList::open(&xvfb.address, Area::default())?;
    windows.announce_accessibility_bus(&bus.address())?;
    let apps = Apps::new(&options.launching, xvfb, bus);
    let mut abilities = Abilities::default();
    abilities.windows = Some(Box::new(windows));
    abilities.clipboard = Some(Box::new(Selection::new(&xvfb.address)));
    abilities.paster = Some(Box::new(SelectionPaster::open(&xvfb.address)?));
    abilities.reader = Some(Box::new(apps.reader()));
    abilities.launcher = Some(Box::new(apps));
    Ok(abilities)
}

impl Life for Processes {
    fn check(&mut self) -> Result<()> {
        self.xvfb.check()?;
        self.vnc = self.vnc.take().and_then(Vnc::revived);
        self.manager.revive()
    }
}
