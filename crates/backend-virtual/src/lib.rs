//! The `virtual` backend: an Xvfb display of the agent's own, with openbox on it.
//!
//! Link it with `use deskhand_backend_virtual as _;`.

#![cfg(target_os = "linux")]

mod manager;
mod process;
mod xvfb;

use deskhand_core::{
    Result,
    backend::{Life, Options, Parts, Registration, inventory},
};
use deskhand_x11::{Applications, Display, Scope};
use manager::Manager;
use xvfb::Xvfb;

inventory::submit! {
    Registration { name: "virtual", extras: &[], exclusive: false, open }
}

/// Fields end in this order: the server goes last.
struct Processes {
    manager: Manager,
    xvfb: Xvfb,
}

fn open(options: &Options) -> Result<Parts> {
    let xvfb = Xvfb::start(options.size)?;
    let manager = Manager::start(&xvfb.address)?;
    let name = format!("DISPLAY={}", xvfb.address.display);
    let mut parts = Parts::new(name, Display::open(&xvfb.address)?);
    parts.signals = Some(Box::new(Applications::watch(&xvfb.address, Scope::AllClients)?));
    parts.life = Some(Box::new(Processes { manager, xvfb }));
    Ok(parts)
}

impl Life for Processes {
    fn check(&mut self) -> Result<()> {
        self.xvfb.check()?;
        self.manager.revive()
    }
}
