//! Pressing any key: through the layout where it has the key, on a spare keycode where it does not.

mod layout;

use std::{collections::BTreeMap, rc::Rc};

use deskhand_core::{ToolError, backend::Keymap, keys::Key};
pub use layout::us_letter;
use layout::{Layout, canonical};
use x11rb::{
    connection::Connection,
    protocol::{
        xkb::{ConnectionExt as _, Group, ID, KeySymMap, SetMapAux, SetMapFlags},
        xproto::{KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode, Keysym, ModMask},
    },
};

use crate::{Link, Result};

/// The second of XKB's four fixed key types: plain and shifted, whatever the locks.
const TWO_LEVEL: u8 = 1;

pub struct Keyboard {
    link: Rc<Link>,
    layout: Layout,
    /// Spare keycodes in use, with what we put on them.
    lent: BTreeMap<Keycode, [Keysym; 2]>,
    /// Each key that is down, with the keycodes that it needs.
    down: Vec<(Key, Vec<Keycode>)>,
    /// Whether Caps Lock is off only because we lifted it.
    caps_lifted: bool,
}

impl Keyboard {
    pub fn new(link: Rc<Link>) -> Result<Self> {
        link.x.xkb_use_extension(1, 0)?.reply()?;
        let layout = Layout::default();
        Ok(Self { link, layout, lent: BTreeMap::new(), down: Vec::new(), caps_lifted: false })
    }

    pub fn meanings(&self, key: Key) -> Vec<Key> {
        self.layout.meanings(key)
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        let missing = || ToolError::new("the keyboard layout changed while keys were being sent");
        let stroke = self.layout.stroke(key).ok_or_else(missing)?;
        if key == Key::CAPS_LOCK {
            self.lower_caps()?;
            self.layout.locked = (u16::from(self.layout.locked) ^ u16::from(ModMask::LOCK)).into();
        } else if key.to_char().is_some()
            && !self.caps_lifted
            && self.layout.locked.contains(ModMask::LOCK)
        {
            self.link.enter(|ledger| ledger.owe_caps(true))?;
            self.set_caps(false)?;
        }
        let shift = self.layout.shift.filter(|_| stroke.shift);
        let level3 = self.layout.level3.filter(|_| stroke.level3);
        let keycodes: Vec<_> = level3.into_iter().chain(shift).chain([stroke.keycode]).collect();
        let fresh: Vec<_> = keycodes.iter().copied().filter(|&code| !self.is_down(code)).collect();
        self.down.push((key, keycodes));
        fresh.into_iter().try_for_each(|keycode| self.link.fake(KEY_PRESS_EVENT, keycode, None))
    }

    pub fn release(&mut self, key: Key) -> Result<()> {
        let Some(index) = self.down.iter().rposition(|(down, _)| *down == key) else {
            return Ok(());
        };
        let (_, keycodes) = self.down.remove(index);
        let mut free = keycodes.into_iter().rev().filter(|&keycode| !self.is_down(keycode));
        free.try_for_each(|keycode| self.link.fake(KEY_RELEASE_EVENT, keycode, None))
    }

    fn is_down(&self, keycode: Keycode) -> bool {
        self.down.iter().any(|(_, keycodes)| keycodes.contains(&keycode))
    }

    fn set_caps(&mut self, on: bool) -> Result<()> {
        let (device, none) = (ID::USE_CORE_KBD.into(), ModMask::default());
        let locks = if on { ModMask::LOCK } else { none };
        self.link.x.xkb_latch_lock_state(
            device,
            ModMask::LOCK,
            locks,
            false,
            Group::M1,
            none,
            false,
            0,
        )?;
        self.caps_lifted = !on;
        Ok(())
    }

    fn lower_caps(&mut self) -> Result<()> {
        if self.caps_lifted {
            self.set_caps(true)?;
            self.link.sync()?;
            self.link.enter(|ledger| ledger.owe_caps(false))?;
        }
        Ok(())
    }

    /// Makes `lent` what the spare keycodes hold. It takes one request, because several leave Tk
    /// with a stale map; so the keys between the spare ones are written back as they are.
    fn write(&mut self, lent: BTreeMap<Keycode, [Keysym; 2]>) -> Result<()> {
        let touched = || self.lent.keys().chain(lent.keys()).copied();
        let (Some(first), Some(last)) = (touched().min(), touched().max()) else { return Ok(()) };
        self.link.enter(|ledger| ledger.owe_keycodes(touched()))?;
        for keycode in touched() {
            let syms = lent.get(&keycode).map_or(Vec::new(), |syms| syms.to_vec());
            let (group_info, width) = (u8::from(!syms.is_empty()), syms.len() as u8);
            let kt_index = [TWO_LEVEL * group_info, 0, 0, 0];
            self.layout.keys[usize::from(keycode - self.layout.first)] =
                KeySymMap { kt_index, group_info, width, syms };
        }
        self.lent = lent;
        self.layout.index();

        let keys: Vec<_> = (first..=last).map(|code| self.layout.key(code).clone()).collect();
        let (count, total) = (keys.len() as u8, keys.iter().map(|key| key.syms.len() as u16).sum());
        let (x, map) = (&self.link.x, SetMapAux::new().syms(keys));
        let (device, min, max) = (self.link.keyboard, x.setup().min_keycode, x.setup().max_keycode);
        #[rustfmt::skip]
        x.xkb_set_map(
            device, SetMapFlags::default(), min, max, 0, 0, first, count, total,
            0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0u16.into(), &map,
        )?;
        self.link.sync()?;
        self.link.enter(|ledger| ledger.owe_keycodes(self.lent.keys().copied()))
    }
}

impl Keymap for Keyboard {
    fn refresh(&mut self) -> deskhand_core::Result<()> {
        self.layout = Layout::read(&self.link)?;
        if self.caps_lifted {
            self.layout.locked |= ModMask::LOCK;
        }
        // A new layout takes its keycodes back.
        self.lent.retain(|&keycode, syms| self.layout.key(keycode).syms == *syms);
        Ok(())
    }

    fn reach(&self, keys: &[Key]) -> usize {
        keys.iter().take_while(|&&key| self.layout.stroke(key).is_some()).count()
    }

    fn has_plainly(&self, key: Key) -> bool {
        let stroke = self.layout.stroke(key);
        stroke.is_some_and(|it| !it.level3 && !self.lent.contains_key(&it.keycode))
    }

    fn lend(&mut self, keys: &[Key]) -> deskhand_core::Result<()> {
        self.refresh()?;
        let spare: Vec<_> = self.layout.unused().chain(self.lent.keys().copied()).collect();
        let on_layout =
            |key| self.layout.stroke(key).is_some_and(|it| !spare.contains(&it.keycode));
        let mut missing = Vec::new();
        for sym in keys.iter().filter(|&&key| !on_layout(key)).map(|&key| canonical(key).keysym()) {
            if missing.len() < 2 * spare.len() && !missing.contains(&sym) {
                missing.push(sym);
            }
        }
        // Plain levels fill first, so a chord gains no Shift. Both levels are always set: with a
        // lone keysym X derives the other case, and É arrives as é.
        let (plain, shifted) = missing.split_at(missing.len().min(spare.len()));
        let levels =
            plain.iter().enumerate().map(|(i, &sym)| [sym, *shifted.get(i).unwrap_or(&sym)]);
        Ok(self.write(spare.iter().copied().zip(levels).collect())?)
    }

    fn has_lent(&self) -> bool {
        !self.lent.is_empty()
    }

    fn restore(&mut self) -> deskhand_core::Result<()> {
        if self.has_lent() {
            self.refresh()?;
            self.write(BTreeMap::new())?;
        }
        Ok(())
    }

    fn relock(&mut self) -> deskhand_core::Result<()> {
        Ok(self.lower_caps()?)
    }
}
