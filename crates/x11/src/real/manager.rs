//! Knowing that the user's window manager has dealt with all the input so far.
//!
//! That it sleeps is not enough: it also sleeps while it waits for a reply, halfway through a click.
//! So it is asked to move a window that it does not manage. It does that in order, as ICCCM requires.

use std::{
    thread,
    time::{Duration, Instant},
};

use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt as _};

use crate::{Link, Result};

/// What it does about the input, such as moving the focus, comes back to it as further events.
const ROUNDS: u8 = 2;
/// A manager that takes longer is not waited for again until it has caught up.
const PATIENCE: Duration = Duration::from_millis(750);
const RETRY: Duration = Duration::from_micros(250);

#[derive(Default)]
pub struct ManagerFence {
    rounds_left: u8,
    /// When the manager was asked for the move that it has yet to make.
    asked: Option<Instant>,
    /// Where that move leads.
    place: i16,
}

impl ManagerFence {
    pub fn raise(&mut self) {
        // An earlier request that is still open proves nothing about the latest input.
        self.rounds_left = ROUNDS + u8::from(self.asked.is_some());
    }

    pub fn passed(&mut self, link: &Link, patience: Duration) -> Result<bool> {
        let end = Instant::now() + patience;
        while self.rounds_left > 0 {
            let Some(asked) = self.asked else {
                self.ask(link)?;
                continue;
            };
            if link.x.get_geometry(link.window)?.reply()?.x == self.place {
                self.asked = None;
                self.rounds_left -= 1;
            } else if asked.elapsed() >= PATIENCE {
                // Again, in case a manager that has since been replaced took the request with it.
                self.request(link)?;
                self.rounds_left = 0;
            } else if Instant::now() >= end {
                return Ok(false);
            } else {
                thread::sleep(RETRY);
            }
        }
        Ok(true)
    }

    fn ask(&mut self, link: &Link) -> Result<()> {
        self.place = self.place % 100 + 1;
        self.asked = Some(Instant::now());
        self.request(link)
    }

    fn request(&self, link: &Link) -> Result<()> {
        link.x
            .configure_window(link.window, &ConfigureWindowAux::new().x(i32::from(self.place)))?;
        Ok(())
    }
}
