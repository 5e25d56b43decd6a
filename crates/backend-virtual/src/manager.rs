//! The window manager.

use deskhand_core::{Result, ToolError};
use deskhand_x11::{Address, Link, fit_new_windows};

use crate::{
    lifeline::Lifeline,
    process::{self, Process},
    seccomp::Filter,
};

pub struct Manager {
    address: Address,
    process: Process,
}

impl Manager {
    pub fn start(address: &Address, lifeline: &Lifeline) -> Result<Self> {
        fit_new_windows(address)?;
        Self::spawn(address, lifeline)
    }

    fn spawn(address: &Address, lifeline: &Lifeline) -> Result<Self> {
        let mut command = process::command("openbox");
        command.args(["--sm-disable", "--config-file", "/dev/stdin"]);
        command.stdin(process::memory_file(include_bytes!("openbox.xml"))?);
        // Without a compose table, a keymap change costs openbox a tenth of the time. Without a
        // home, it reads none of the user's files and writes no log.
        command.env("DISPLAY", &address.display).env("XCOMPOSEFILE", "/dev/null");
        command.env("HOME", "/dev/null").env("LANG", "C.UTF-8");
        Filter::for_window_manager()?.apply_to(&mut command);
        let mut process = Process::spawn(command, lifeline)?;

        let link = Link::connect(address)?;
        if !process::comes_up(|| Ok(link.window_manager_answers()?), || process.has_ended())? {
            return Err(ToolError::new("the window manager, openbox, does not start"));
        }
        Ok(Self { address: address.clone(), process })
    }

    /// Starts it again if it has died. The windows are still there, and it adopts them.
    pub fn revive(&mut self, lifeline: &Lifeline) -> Result<()> {
        if self.process.has_ended() {
            *self = Self::spawn(&self.address, lifeline)?;
        }
        Ok(())
    }
}
