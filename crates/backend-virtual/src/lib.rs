//! The `virtual` backend: an Xvfb display of the agent's own, with openbox on it.
//!
//! Link it with `use deskhand_backend_virtual as _;`.

#![cfg(target_os = "linux")]

mod activity;
mod apps;
mod closer;
mod closing;
mod fork;
mod lifeline;
mod manager;
mod network;
mod process;
mod seccomp;
mod socket_folder;
mod vnc;
mod xvfb;

use std::{cell::RefCell, rc::Rc, sync::Arc};

use apps::{AccessibilityBus, Apps, Surroundings};
use closer::{Closer, Lifelines};
use deskhand_core::{
    Result,
    backend::{
        Abilities, Finding, Life, Options, Parts, Registration, Sandbox, Unfinished, inventory,
    },
    protocol::Ability,
};
use deskhand_x11::{Area, Selection, SelectionPaster, WindowList};
use lifeline::Lifeline;
use manager::Manager;
use vnc::Vnc;
use xvfb::Xvfb;

inventory::submit! {
    Registration {
        name: "virtual",
        extras: &[Ability::Launch, Ability::Windows, Ability::Clipboard, Ability::Read],
        exclusive: false,
        prepare,
        examine,
        open,
    }
}

/// Fields end in this order: the server goes last.
struct Processes {
    closer: Rc<RefCell<Closer>>,
    vnc: Option<Vnc>,
    manager: Manager,
    xvfb: Xvfb,
    lifelines: Rc<Lifelines>,
}

fn prepare(options: &Options) -> Result<()> {
    xvfb::check_size(options.size)?;
    apps::prepare(&options.launching)
}

fn open(options: &Options) -> Result<Parts> {
    let lifelines =
        Rc::new(Lifelines { applications: Lifeline::new()?, display: Lifeline::new()? });
    let xvfb = Xvfb::start(options, &lifelines.display)?;
    let address = xvfb.address.clone();
    let bus = AccessibilityBus::start(&xvfb, lifelines.clone())?;
    let manager = Manager::start(&address, &lifelines.display)?;
    let vnc = options.vnc.then(|| Vnc::start(&address, &lifelines.display)).transpose()?;
    let closer = Rc::new(RefCell::new(Closer::new(&address, lifelines.clone())));
    let surroundings = Surroundings {
        display: address.display.clone(),
        display_socket: xvfb.socket.clone(),
        display_process: xvfb.id(),
        lifelines: lifelines.clone(),
        closer: closer.clone(),
    };
    let mut parts = deskhand_x11::open(&address)?;
    parts.abilities = abilities(&xvfb, bus, surroundings, options)?;
    parts.twin = Some(Arc::new(move || Ok(deskhand_x11::open(&address)?)));
    parts.life = Some(Box::new(Processes { closer, vnc, manager, xvfb, lifelines }));
    Ok(parts)
}

fn examine(options: &Options) -> Vec<Finding> {
    let mut findings = Finding::from_trial(open(options), options);
    if options.launching.sandbox == Sandbox::On {
        findings.push(Finding::optional("memory", apps::limit_slice()));
    }
    findings
}

fn abilities(
    xvfb: &Xvfb,
    bus: AccessibilityBus,
    surroundings: Surroundings,
    options: &Options,
) -> Result<Abilities> {
    let windows = WindowList::open(&xvfb.address, Area::default())?;
    windows.announce_accessibility_bus(&bus.address())?;
    let apps = Apps::new(&options.launching, surroundings, bus)?;
    let mut abilities = Abilities::default();
    abilities.windows = Some(Box::new(windows));
    abilities.clipboard = Some(Box::new(Selection::new(&xvfb.address)));
    abilities.paster = Some(Box::new(SelectionPaster::open(&xvfb.address)?));
    abilities.reader = Some(Box::new(apps.reader()));
    abilities.key_filter = Some(Box::new(apps.key_filter()));
    abilities.launcher = Some(Box::new(apps));
    Ok(abilities)
}

impl Life for Processes {
    fn check(&mut self) -> Result<()> {
        let lifeline = &self.lifelines.display;
        self.xvfb.check()?;
        self.vnc = self.vnc.take().and_then(|vnc| vnc.revived(lifeline));
        self.manager.revive(lifeline)
    }

    fn close_windows(&mut self, is_cancelled: &dyn Fn() -> bool) -> Result<Unfinished> {
        Ok(self.closer.borrow().close_windows(is_cancelled))
    }

    fn finish(&mut self) -> Result<Unfinished> {
        self.closer.borrow_mut().finish()
    }
}
