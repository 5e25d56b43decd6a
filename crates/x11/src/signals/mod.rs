//! What X and procfs tell about the applications on a display.

mod fence;
mod focus;
mod grabs;
mod popups;
pub mod procfs;
mod recorder;

use std::time::{Duration, Instant};

use deskhand_core::{
    Result,
    backend::{Drawing, Focus, Grabber, Popup, Signals, Thread, WindowKind},
};
use fence::Fence;
use grabs::Grab;
use procfs::Family;
use recorder::Recorder;
use x11rb::{NONE, protocol::xproto::ConnectionExt as _};

use crate::{Address, Area, Link, real::ManagerFence};

/// Whose threads count as work on the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Every client's: the display is the agent's alone.
    AllClients,
    /// Only the focused application's.
    Focused,
}

/// The applications on a display, whoever started them.
pub struct Applications {
    link: Link,
    scope: Scope,
    area: Area,
    recorder: Recorder,
    fence: Fence,
    manager: ManagerFence,
    family: Family,
}

impl Applications {
    /// Starts watching the display at `address`, and heeds only what is drawn in `area`.
    pub fn watch(address: &Address, scope: Scope, area: Area) -> crate::Result<Self> {
        let (link, recorder) = (Link::connect(address)?, Recorder::start(address)?);
        Ok(Self {
            link,
            scope,
            area,
            recorder,
            fence: Fence::default(),
            manager: ManagerFence::default(),
            family: Family::default(),
        })
    }

    fn processes(&self) -> crate::Result<Vec<u32>> {
        self.link.processes(match self.scope {
            Scope::AllClients => NONE,
            Scope::Focused => self.link.x.get_input_focus()?.reply()?.focus.max(1),
        })
    }
}

impl Signals for Applications {
    fn raise_fence(&mut self) -> Result<()> {
        // Where every client's threads count as work, the manager's do too.
        if self.scope == Scope::Focused {
            self.manager.raise();
        }
        self.fence.raise();
        Ok(())
    }

    fn fence_passed(&mut self, patience: Duration) -> Result<bool> {
        Ok(self.manager.passed(&self.link, patience)? && self.fence.passed(&self.link, patience)?)
    }

    fn drawings(&mut self) -> Result<Vec<Drawing>> {
        let place = |it: Drawing| Some(Drawing { area: self.area.place(it.area)?, ..it });
        Ok(self.recorder.take(&self.link)?.into_iter().filter_map(place).collect())
    }

    fn busy_threads(&mut self) -> Result<Vec<Thread>> {
        let processes = self.processes()?;
        Ok(self.family.busy_threads(processes))
    }

    fn is_crowded(&self) -> bool {
        self.family.crowded
    }

    fn focus(&mut self) -> Result<Option<Focus>> {
        let Some(target) = self.link.focused()? else { return Ok(None) };
        let kind = if self.link.is_dialog(target.window)? {
            WindowKind::Dialog
        } else if self.fence.gets_answers(&target) {
            WindowKind::Scripted
        } else {
            WindowKind::Plain
        };
        Ok(Some(Focus { id: target.window.into(), kind }))
    }

    fn keyboard_is_diverted(&mut self) -> Result<bool> {
        Ok(Grab::exists(&self.link)? && self.recorder.grab(&self.link)?.diverts_keys(&self.link)?)
    }

    fn keyboard_grabber(&mut self) -> Result<Option<Grabber>> {
        if !Grab::exists(&self.link)? {
            return Ok(None);
        }
        // What the events tell is true of the grab only if none came while it was looked at.
        let before = self.recorder.grab(&self.link)?;
        if !Grab::exists(&self.link)? {
            return Ok(None);
        }
        let is_own =
            self.recorder.grab(&self.link)? == before && !before.diverts_keys(&self.link)?;
        Ok(Some(if is_own { Grabber::Focused } else { Grabber::Other }))
    }

    fn popups(&mut self) -> Result<Vec<Popup>> {
        let place = |it: Popup| Some(Popup { area: self.area.place(it.area)?, ..it });
        Ok(self.recorder.unmanaged().popups(&self.link)?.into_iter().filter_map(place).collect())
    }

    fn has_quit(&mut self, focus: Focus) -> Result<bool> {
        Ok(!self.link.is_connected(focus.id as u32)?)
    }

    fn any_stopped(&mut self) -> Result<bool> {
        Ok(self.processes()?.into_iter().any(procfs::is_stopped))
    }

    fn last_opened(&mut self) -> Option<Instant> {
        self.recorder.last_opened()
    }
}
