//! Pressing any key: through the layout where it has the key, on a spare keycode where it does not.

mod layout;

use std::{collections::BTreeMap, rc::Rc};

use deskhand_core::{ToolError, backend::Keymap, keys::Key};
pub use layout::us_letter;
use layout::{Layout, canonical, us_place};
use x11rb::{
    connection::Connection,
    protocol::{
        xkb::{ConnectionExt as _, Group, ID, KeySymMap, SetMapAux, SetMapFlags},
        xproto::{
            ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode, Keysym, ModMask,
        },
    },
};

use crate::{Link, Result, error::unless_refused};

/// The second of XKB's four fixed key types: plain and shifted, whatever the locks.
const TWO_LEVEL: u8 = 1;

pub struct Keyboard {
    link: Rc<Link>,
    layout: Layout,
    /// The keycodes that we have changed, with what we put on them.
    lent: BTreeMap<Keycode, [Keysym; 2]>,
    /// What those held before. For a spare one that is nothing.
    originals: BTreeMap<Keycode, KeySymMap>,
    /// Each key that is down, with the keycodes that it needs.
    down: Vec<(Key, Vec<Keycode>)>,
    /// Whether Caps Lock is off only because we lifted it.
    caps_lifted: bool,
}

impl Keyboard {
    pub fn new(link: Rc<Link>) -> Result<Self> {
        link.x.xkb_use_extension(1, 0)?.reply()?;
        Ok(Self {
            link,
            layout: Layout::default(),
            lent: BTreeMap::new(),
            originals: BTreeMap::new(),
            down: Vec::new(),
            caps_lifted: false,
        })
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
        for &keycode in lent.keys() {
            self.originals.entry(keycode).or_insert_with(|| self.layout.key(keycode).clone());
        }
        let touched = || self.originals.keys().copied();
        let (Some(first), Some(last)) = (touched().min(), touched().max()) else { return Ok(()) };
        self.link.enter(|ledger| ledger.owe_keycodes(&self.originals))?;
        for (keycode, original) in &self.originals {
            let two_levels = |syms: &[Keysym; 2]| KeySymMap {
                kt_index: [TWO_LEVEL, 0, 0, 0],
                group_info: 1,
                width: 2,
                syms: syms.to_vec(),
            };
            self.layout.keys[usize::from(keycode - self.layout.first)] =
                lent.get(keycode).map_or_else(|| original.clone(), two_levels);
        }
        self.originals.retain(|keycode, _| lent.contains_key(keycode));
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
        self.link.enter(|ledger| ledger.owe_keycodes(&self.originals))
    }

    /// The keycodes that mean nothing in the layout.
    fn spare_keycodes(&self) -> Vec<Keycode> {
        let was_empty = |key: &KeySymMap| key.syms.iter().all(|&sym| sym == x11rb::NO_SYMBOL);
        let in_use = self.originals.iter().filter(|(_, original)| was_empty(original));
        self.layout.unused().chain(in_use.map(|(keycode, _)| *keycode)).collect()
    }
}

impl Link {
    /// Whether an input method serves the display. Each announces itself for Xlib's applications.
    pub fn has_input_method(&self) -> Result<bool> {
        self.drop_events()?;
        for server in self.numbers(self.root, self.atoms.XIM_SERVERS)? {
            // One that has died stays on the list.
            let owner = unless_refused(self.x.get_selection_owner(server)?.reply())?;
            if owner.is_some_and(|reply| reply.owner != x11rb::NONE) {
                return Ok(true);
            }
        }
        Ok(false)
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
        self.originals.retain(|keycode, _| self.lent.contains_key(keycode));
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
        let spare = self.spare_keycodes();
        let on_layout =
            |key| self.layout.stroke(key).is_some_and(|it| !self.lent.contains_key(&it.keycode));
        let is_shortcut =
            keys.iter().any(|key| matches!(key.either_side(), Key::CTRL | Key::ALT | Key::SUPER));
        let (mut lent, mut missing) = (BTreeMap::new(), Vec::new());
        for key in keys.iter().filter(|&&key| !on_layout(key)).map(|&key| canonical(key)) {
            // Chromium and wine know a shortcut by the place of its key, and others by its letter.
            if let Some(letter) = key.to_char().filter(|_| is_shortcut)
                && let Some(place) = us_place(letter)
            {
                lent.insert(place, [letter, letter.to_ascii_uppercase()].map(Keysym::from));
            } else if missing.len() < 2 * spare.len() && !missing.contains(&key.keysym()) {
                missing.push(key.keysym());
            }
        }
        // Plain levels fill first, so a chord gains no Shift. Both levels are always set: with a
        // lone keysym X derives the other case, and É arrives as é.
        let (plain, shifted) = missing.split_at(missing.len().min(spare.len()));
        let levels =
            plain.iter().enumerate().map(|(i, &sym)| [sym, *shifted.get(i).unwrap_or(&sym)]);
        lent.extend(spare.iter().copied().zip(levels));
        Ok(self.write(lent)?)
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
