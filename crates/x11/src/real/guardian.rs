//! The lock on a screen, and the cleaning up that must happen even after SIGKILL.
//!
//! X keeps keys down after the client that pressed them has died. So a shell waits for the end of a
//! pipe from this process, and then copies a will of ready-made requests to a connection that it
//! inherited. It needs no program of ours, so it works in any process that embeds the library.
//!
//! The lock is a selection which that connection owns. It holds across users and containers, and the
//! will's last request frees it.

use std::{
    borrow::Cow,
    fs::File,
    os::{
        fd::AsFd,
        unix::{fs::FileExt, process::CommandExt},
    },
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use deskhand_core::{ToolError, system_programs};
use rustix::fs::{MemfdFlags, memfd_create};
use x11rb::{
    CURRENT_TIME, NONE,
    connection::{Connection, RequestConnection},
    protocol::{
        xinput::DeviceId,
        xkb::{ConnectionExt as _, KeySymMap, SetMapAux, SetMapRequest},
        xproto::{ConnectionExt as _, DestroyWindowRequest, Keycode, NoOperationRequest},
        xtest::FakeInputRequest,
    },
    x11_utils::Request,
};

use super::ledger::{Debts, modifiers_request};
use crate::{Address, Link, Result};

/// The server drops what it has not read from a client that hangs up, hence the sleep.
const SCRIPT: &str = "trap '' HUP INT TERM; read _; cat <&2 2>/dev/null; exec sleep 1";
/// How long the guardian of a server that has just died may take.
const HANDOVER: Duration = Duration::from_millis(500);

pub struct Guardian {
    link: Link,
    keyboard: DeviceId,
    will: File,
    /// The length of the longest will so far.
    length: usize,
    shell: Child,
}

impl Guardian {
    /// Takes the lock, or fails if another agent has it.
    pub fn start(address: &Address, keyboard: DeviceId) -> Result<Self> {
        let link = Link::connect(address)?;
        link.x.xkb_use_extension(1, 0)?.reply()?;
        let end = Instant::now() + HANDOVER;
        while !try_lock(&link)? {
            if Instant::now() >= end {
                let message = "another Deskhand is using this screen; only one can at a time, so \
                               ask the user to stop the other";
                return Err(ToolError::new(message).into());
            }
            thread::sleep(Duration::from_millis(20));
        }
        let will =
            memfd_create("deskhand-will", MemfdFlags::CLOEXEC).map_err(std::io::Error::from)?;
        let shell = Command::new("/bin/sh")
            .args(["-c", SCRIPT, "deskhand-guardian"])
            .env_clear()
            .env("PATH", system_programs::search_path())
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(link.x.stream().as_fd().try_clone_to_owned()?)
            .stderr(will.try_clone()?)
            .spawn()?;
        let mut guardian = Self { link, keyboard, will: will.into(), length: 0, shell };
        guardian.bequeath(&Debts::default())?;
        Ok(guardian)
    }

    pub fn check(&mut self) -> Result<()> {
        let message = "the process that would release the keys after a crash has ended";
        match self.shell.try_wait()? {
            None => Ok(()),
            Some(_) => Err(ToolError::of(deskhand_core::ErrorKind::Lost, message).into()),
        }
    }

    /// Replaces the will, in one write, with one that pays `debts`.
    pub fn bequeath(&mut self, debts: &Debts) -> Result<()> {
        let mut will = Vec::new();
        for &(type_, detail) in debts.releases.iter().rev() {
            let release = FakeInputRequest { type_, detail, ..Default::default() };
            will.extend(self.link.encode(release)?);
        }
        will.extend(modifiers_request(&self.link, debts.modifiers, debts.modifiers)?);
        for (&keycode, original) in &debts.keycodes {
            will.extend(self.link.encode(self.restoring(keycode, original))?);
        }
        will.extend(self.link.encode(DestroyWindowRequest { window: self.link.window })?);
        while will.len() < self.length {
            will.extend(self.link.encode(NoOperationRequest)?);
        }
        self.length = will.len();
        Ok(self.will.write_all_at(&will, 0)?)
    }

    #[rustfmt::skip]
    fn restoring(&self, keycode: Keycode, original: &KeySymMap) -> SetMapRequest<'static> {
        let setup = self.link.x.setup();
        SetMapRequest {
            device_spec: self.keyboard,
            min_key_code: setup.min_keycode, max_key_code: setup.max_keycode,
            first_key_sym: keycode, n_key_syms: 1, total_syms: original.syms.len() as u16,
            values: Cow::Owned(SetMapAux::new().syms(vec![original.clone()])),
            flags: 0u16.into(), first_type: 0, n_types: 0, virtual_mods: 0u16.into(),
            first_key_action: 0, n_key_actions: 0, total_actions: 0,
            first_key_behavior: 0, n_key_behaviors: 0, total_key_behaviors: 0,
            first_key_explicit: 0, n_key_explicit: 0, total_key_explicit: 0,
            first_mod_map_key: 0, n_mod_map_keys: 0, total_mod_map_keys: 0,
            first_v_mod_map_key: 0, n_v_mod_map_keys: 0, total_v_mod_map_keys: 0,
        }
    }
}

/// An orderly end has paid the debts itself.
impl Drop for Guardian {
    fn drop(&mut self) {
        _ = self.shell.kill();
        _ = self.shell.wait();
    }
}

fn try_lock(link: &Link) -> Result<bool> {
    let lock = link.x.intern_atom(false, b"_DESKHAND_HOST")?.reply()?.atom;
    link.x.grab_server()?;
    let free = link.x.get_selection_owner(lock)?.reply()?.owner == NONE;
    if free {
        link.x.set_selection_owner(link.window, lock, CURRENT_TIME)?;
    }
    link.x.ungrab_server()?;
    link.sync()?;
    Ok(free)
}

impl Link {
    /// A request as it goes over the wire.
    pub(super) fn encode<R: Request>(&self, request: R) -> Result<Vec<u8>> {
        let extension = R::EXTENSION_NAME.map(|name| self.x.extension_information(name));
        let opcode = extension.transpose()?.flatten().map_or(0, |it| it.major_opcode);
        Ok(request.serialize(opcode).0)
    }
}
