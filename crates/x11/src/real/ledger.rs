//! The account of what the agent does to a real screen: the watcher learns which events are the
//! agent's, and the guardian what to undo. Both are told before the server is.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use deskhand_core::picture::DisplayPoint;
use x11rb::protocol::{
    xkb::{ID, KeySymMap, LatchLockStateRequest},
    xproto::{
        BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode,
        ModMask,
    },
};

use super::{Guardian, Watcher};
use crate::{Link, Result};

/// Modifiers that are on with no key down, as Caps Lock and sticky keys leave them.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Modifiers {
    pub locked: ModMask,
    pub latched: ModMask,
}

/// What must be undone if the process dies now.
#[derive(Clone, Default)]
pub struct Debts {
    /// The type and detail of each release, in the order of the presses.
    pub releases: Vec<(u8, u8)>,
    /// The person's, which are set aside.
    pub modifiers: Modifiers,
    /// What each changed keycode held before.
    pub keycodes: BTreeMap<Keycode, KeySymMap>,
}

pub struct Ledger {
    pub(super) watcher: Arc<Watcher>,
    books: Mutex<Books>,
}

pub struct Books {
    pub guardian: Guardian,
    /// It may list too much: a release counts only once the server has surely had it.
    debts: Debts,
    /// The releases that have not been sent.
    unsent: Vec<(u8, u8)>,
    /// What each physical button acts as. A left-handed person has swapped two.
    pub buttons: Vec<u8>,
}

impl Ledger {
    pub(super) fn new(guardian: Guardian, watcher: Arc<Watcher>) -> Self {
        let (debts, unsent, buttons) = Default::default();
        Self { watcher, books: Mutex::new(Books { guardian, debts, unsent, buttons }) }
    }

    /// Enters an event that is about to be sent, and returns the detail to send it with.
    pub fn event(&self, kind: u8, mut detail: u8, at: Option<DisplayPoint>) -> Result<u8> {
        let mut books = self.books();
        if [BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT].contains(&kind) {
            let physical = books.buttons.iter().position(|&acts_as| acts_as == detail);
            detail = physical.map_or(detail, |index| index as u8 + 1);
        }
        let release = match kind {
            KEY_PRESS_EVENT => Some((KEY_RELEASE_EVENT, detail)),
            BUTTON_PRESS_EVENT => Some((BUTTON_RELEASE_EVENT, detail)),
            _ => None,
        };
        books.unsent.retain(|&unsent| unsent != (kind, detail));
        books.unsent.extend(release);
        if let Some(release) = release.filter(|it| !books.debts.releases.contains(it)) {
            books.owe(|debts| debts.releases.push(release))?;
        }
        if let Some(at) = at {
            self.watcher.takeover.lock().agent_moves(at);
        }
        self.watcher.expect(kind, detail);
        Ok(detail)
    }

    /// Enters that Caps Lock is about to be lifted, or has been put back.
    pub fn owe_caps(&self, lifted: bool) -> Result<()> {
        self.books().owe(|Debts { modifiers, .. }| {
            modifiers.locked = modifiers.locked.remove(ModMask::LOCK);
            modifiers.locked |= if lifted { ModMask::LOCK } else { ModMask::default() };
        })
    }

    /// Enters what the keycodes held that are, or are about to be, changed.
    pub fn owe_keycodes(&self, originals: &BTreeMap<Keycode, KeySymMap>) -> Result<()> {
        self.books().owe(|debts| debts.keycodes.clone_from(originals))
    }

    /// Enters the modifiers that are about to be set aside.
    pub(super) fn owe_modifiers(&self, modifiers: Modifiers) -> Result<()> {
        self.books().owe(|debts| debts.modifiers = modifiers)
    }

    /// Once the server has carried out all of an action: leaves only what it still holds.
    pub(super) fn balance(&self) -> Result<()> {
        self.watcher.settle_accounts();
        let mut books = self.books();
        let unsent = books.unsent.clone();
        books.owe(|debts| (debts.releases, debts.modifiers) = (unsent, Modifiers::default()))
    }

    pub(super) fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Link {
    /// Makes an entry, if this link keeps a ledger.
    pub(crate) fn enter(&self, entry: impl FnOnce(&Ledger) -> Result<()>) -> Result<()> {
        self.ledger.as_deref().map_or(Ok(()), entry)
    }
}

impl Books {
    fn owe(&mut self, change: impl FnOnce(&mut Debts)) -> Result<()> {
        change(&mut self.debts);
        self.guardian.bequeath(&self.debts)
    }
}

/// The request that gives the modifiers in `affect` the state that they have in `to`.
pub fn modifiers_request(link: &Link, affect: Modifiers, to: Modifiers) -> Result<Vec<u8>> {
    /// The protocol's `modLatches`, which x11rb takes for padding.
    const LATCHES: usize = 11;
    let mut request = link.encode(LatchLockStateRequest {
        device_spec: ID::USE_CORE_KBD.into(),
        affect_mod_locks: affect.locked,
        mod_locks: to.locked,
        affect_mod_latches: affect.latched,
        ..Default::default()
    })?;
    request[LATCHES] = u16::from(to.latched) as u8;
    Ok(request)
}
