//! The person's input method, which would turn the keys of `google` into Chinese.

mod bus;
mod fcitx;
mod ibus;

use deskhand_core::{
    Result,
    backend::{InputMethod, Passage, Suspension},
};
use deskhand_x11::{Address, Link, procfs};
use fcitx::Fcitx;
use ibus::IBus;

/// Whichever of fcitx5 and IBus is running when keys are about to be sent.
pub struct InputMethods {
    display: String,
    link: Link,
    fcitx: Fcitx,
    ibus: Option<IBus>,
    processes: Vec<u32>,
}

impl InputMethods {
    pub fn open(address: &Address, session_bus: String) -> Result<Self> {
        Ok(Self {
            display: address.display.clone(),
            link: Link::connect(address)?,
            fcitx: Fcitx::on_bus(session_bus),
            ibus: None,
            processes: Vec::new(),
        })
    }
}

impl InputMethod for InputMethods {
    fn suspend(&mut self) -> Result<Passage> {
        let fcitx = self.fcitx.process();
        if !self.ibus.as_ref().is_some_and(IBus::is_suspended) {
            self.ibus = IBus::find(&self.display);
        }
        self.processes =
            fcitx.into_iter().chain(self.ibus.as_ref().and_then(|it| it.process)).collect();
        let passes = match &mut self.ibus {
            Some(ibus) => ibus.suspend()?,
            // Any other cannot be suspended, nor can one whose bus we do not know.
            None => fcitx.is_some() || !self.link.has_input_method()?,
        };
        if !passes {
            return Ok(Passage::Changed);
        }
        if fcitx.is_some() { self.fcitx.suspend() } else { Ok(Passage::Unchanged) }
    }

    fn suspension(&self) -> Option<Suspension> {
        if self.fcitx.is_suspended() {
            Some(Suspension::Field)
        } else if self.ibus.as_ref().is_some_and(IBus::is_suspended) {
            Some(Suspension::Desktop)
        } else {
            None
        }
    }

    fn is_running(&self) -> bool {
        !self.processes.is_empty()
    }

    fn is_busy(&mut self) -> bool {
        procfs::are_busy(&self.processes)
    }

    fn resume(&mut self) -> Result<()> {
        self.fcitx.resume();
        self.ibus.as_mut().map_or(Ok(()), IBus::resume)
    }
}
