//! The `virtual` backend: an Xvfb display of the agent's own, with openbox on it.
//!
//! Link it with `use deskhand_backend_virtual as _;`.

#![cfg(target_os = "linux")]

mod manager;
mod process;
mod vnc;
mod xvfb;

use std::sync::Arc;

use deskhand_core::{
    Result,
    backend::{Finding, Life, Options, Parts, Registration, inventory},
};
use deskhand_x11::{Address, Applications, Display, Scope};
use manager::Manager;
use vnc::Vnc;
use xvfb::Xvfb;

inventory::submit! {
    Registration {
        name: "virtual",
        extras: &[],
        exclusive: false,
        prepare: |_| Ok(()),
        examine: |options| Finding::from_trial(open(options), options),
        open,
    }
}

/// Fields end in this order: the server goes last.
struct Processes {
    _vnc: Option<Vnc>,
    manager: Manager,
    xvfb: Xvfb,
}

fn open(options: &Options) -> Result<Parts> {
    let xvfb = Xvfb::start(options.size)?;
    let manager = Manager::start(&xvfb.address)?;
    let vnc = options.vnc.then(|| Vnc::start(&xvfb.address)).transpose()?;
    let address = xvfb.address.clone();
    let mut parts = connect(&address)?;
    parts.twin = Some(Arc::new(move || connect(&address)));
    parts.life = Some(Box::new(Processes { _vnc: vnc, manager, xvfb }));
    Ok(parts)
}

fn connect(address: &Address) -> Result<Parts> {
    let mut parts = Parts::new(format!("DISPLAY={}", address.display), Display::open(address)?);
    parts.signals = Some(Box::new(Applications::watch(address, Scope::AllClients)?));
    Ok(parts)
}

impl Life for Processes {
    fn check(&mut self) -> Result<()> {
        self.xvfb.check()?;
        self.manager.revive()
    }
}
