//! Which window has the keyboard, and which process is behind it.

use deskhand_core::backend::Route;
use x11rb::{
    connection::Connection,
    protocol::{
        res::{ClientIdMask, ClientIdSpec, ClientIdValue, ConnectionExt as _},
        xproto::{AtomEnum, ConnectionExt as _, InputFocus, Window},
    },
};

use super::grabs::Grab;
use crate::{Link, Result, error::unless_refused};

/// The top-level window that keys go to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target {
    pub window: Window,
    pub process: Option<u32>,
    /// Whether it answers `_NET_WM_PING`. One that does not may exit on a ping, as xterm does.
    pub pings: bool,
}

impl Link {
    /// Nothing here is cached: a new client inherits the window ids of one that has gone.
    pub(crate) fn focused(&self) -> Result<Option<Target>> {
        let Some(window) = self.focused_top_level()? else { return Ok(None) };
        let pings =
            self.numbers(window, self.atoms.WM_PROTOCOLS)?.contains(&self.atoms._NET_WM_PING);
        // A manager parks the focus on its own window while no other has it.
        if !pings && self.numbers(window, self.atoms._NET_SUPPORTING_WM_CHECK)? == [window] {
            return Ok(None);
        }
        Ok(Some(Target { window, pings, process: self.processes(window)?.pop() }))
    }

    /// Whether keys would take `route` now.
    pub(crate) fn keys_take(&self, route: Route) -> Result<bool> {
        let has_focus = match route.window {
            Some(window) => self.focused_top_level()?.map(u64::from) == Some(window),
            None => self.focused()?.is_none(),
        };
        Ok(has_focus && Grab::exists(self)? == route.grabbed)
    }

    fn focused_top_level(&self) -> Result<Option<Window>> {
        let mut window = self.x.get_input_focus()?.reply()?.focus;
        if window == u32::from(InputFocus::POINTER_ROOT) || window == self.root {
            window = self.window_under_pointer()?;
        }
        self.top_level(window)
    }

    pub(crate) fn is_dialog(&self, window: Window) -> Result<bool> {
        let kinds = self.numbers(window, self.atoms._NET_WM_WINDOW_TYPE)?;
        Ok(kinds.contains(&self.atoms._NET_WM_WINDOW_TYPE_DIALOG)
            || !self.numbers(window, AtomEnum::WM_TRANSIENT_FOR)?.is_empty())
    }

    /// What the ids of all of one client's resources have in common; 0 for the server's own.
    pub(crate) fn client_of(&self, resource: u32) -> u32 {
        resource & !self.x.setup().resource_id_mask
    }

    /// The process that owns `resource`, or those of all clients for `NONE`. Never this one or the
    /// server, which are busy with the very question.
    pub(crate) fn processes(&self, resource: u32) -> Result<Vec<u32>> {
        let spec = |client| ClientIdSpec { client, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let ask = |client| self.x.res_query_client_ids(&[spec(client)]);
        let pids = |ids: Vec<ClientIdValue>| -> Vec<u32> {
            ids.into_iter().filter(|id| id.spec.client != 0).flat_map(|id| id.value).collect()
        };
        let (ours, theirs, own) = (ask(self.window)?, ask(resource)?, std::process::id());
        // A server in another container or on another machine counts processes its own way.
        if pids(ours.reply()?.ids) != [own] {
            return Ok(Vec::new());
        }
        let mut found = unless_refused(theirs.reply())?.map_or(Vec::new(), |reply| pids(reply.ids));
        found.retain(|&pid| pid != own && pid != 0);
        Ok(found)
    }

    /// Whether the client that made `resource` is still there, even if the resource is not.
    pub(super) fn is_connected(&self, resource: u32) -> Result<bool> {
        Ok(unless_refused(self.x.res_query_client_resources(resource)?.reply())?.is_some())
    }

    pub(crate) fn window_under_pointer(&self) -> Result<Window> {
        let mut window = self.root;
        while let Some(reply) = unless_refused(self.x.query_pointer(window)?.reply())?
            && reply.child != x11rb::NONE
        {
            window = reply.child;
        }
        Ok(window)
    }

    /// The nearest ancestor that a manager handles, or else the one on the root.
    pub(crate) fn top_level(&self, mut window: Window) -> Result<Option<Window>> {
        while window != x11rb::NONE && window != self.root {
            let tree = self.x.query_tree(window)?;
            let managed = !self.numbers(window, self.atoms.WM_STATE)?.is_empty();
            match unless_refused(tree.reply())? {
                Some(tree) if managed || tree.parent == self.root => return Ok(Some(window)),
                tree => window = tree.map_or(x11rb::NONE, |tree| tree.parent),
            }
        }
        Ok(None)
    }
}
