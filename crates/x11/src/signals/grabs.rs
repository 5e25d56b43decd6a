//! Noticing that keys go to a client that has grabbed the keyboard, and not to the focus.
//!
//! X does not say who holds a grab, but it sends the grabbing window a `FocusIn` as the grab begins.

use x11rb::{
    CURRENT_TIME,
    protocol::{
        Event,
        xproto::{
            ChangeWindowAttributesAux, ConnectionExt as _, EventMask, GrabMode, GrabStatus,
            NotifyDetail, NotifyMode, Window,
        },
    },
};

use crate::{Link, Result, error::unless_refused};

/// The latest keyboard grab.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Grab {
    /// The root or its child that it is on, unless that has the focus anyway.
    window: Option<Window>,
    /// How often that has changed.
    changes: u64,
}

impl Grab {
    /// Asks for the events that [`observe`](Self::observe) needs from the windows that exist.
    pub fn listen(link: &Link) -> Result<()> {
        let children = link.x.query_tree(link.root)?.reply()?.children;
        children.into_iter().try_for_each(|window| listen_on(link, window))
    }

    pub fn observe(&mut self, link: &Link, event: &Event) -> Result<()> {
        match event {
            Event::CreateNotify(created) => listen_on(link, created.window)?,
            Event::FocusIn(it)
                if it.mode == NotifyMode::GRAB && it.detail != NotifyDetail::POINTER =>
            {
                self.change(Some(it.event));
            }
            Event::FocusIn(it) | Event::FocusOut(it) if it.mode == NotifyMode::UNGRAB => {
                self.change(None);
            }
            _ => {}
        }
        Ok(())
    }

    fn change(&mut self, window: Option<Window>) {
        *self = Self { window, changes: self.changes + 1 };
    }

    /// Whether anyone holds the keyboard. A grab of an unmapped window never succeeds, but the
    /// reason tells of an existing one.
    pub fn exists(link: &Link) -> Result<bool> {
        let mode = GrabMode::ASYNC;
        let probe = link.x.grab_keyboard(false, link.window, CURRENT_TIME, mode, mode)?;
        Ok(probe.reply()?.status == GrabStatus::ALREADY_GRABBED)
    }

    /// Whether it is of a client other than the focused one. A menu's grab is its own application's.
    pub fn diverts_keys(self, link: &Link) -> Result<bool> {
        let Some(window) = self.window else { return Ok(false) };
        let Some(focused) = link.focused()? else { return Ok(true) };
        // In a manager's frame, the window that counts is the one inside.
        let tree =
            unless_refused(link.x.query_tree(window)?.reply())?.filter(|_| window != link.root);
        let mut inside = tree.into_iter().flat_map(|tree| tree.children).chain([window]);
        Ok(!inside.any(|window| link.client_of(window) == link.client_of(focused.window)))
    }
}

fn listen_on(link: &Link, window: Window) -> Result<()> {
    let events = ChangeWindowAttributesAux::new().event_mask(EventMask::FOCUS_CHANGE);
    link.x.change_window_attributes(window, &events)?.ignore_error();
    Ok(())
}
