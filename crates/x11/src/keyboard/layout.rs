//! Which keystroke gives which key, under the layout, group and locks of the moment.

use std::collections::HashMap;

use deskhand_core::keys::Key;
use x11rb::protocol::{
    xkb::{ConnectionExt as _, ID, KeySymMap, KeyType, MapPart},
    xproto::{Keycode, Keysym, ModMask},
};

use crate::{Link, Result};

const NO_SYMBOL: Keysym = 0;
const LEVEL3_SHIFT: Keysym = 0xfe03;
/// The main block of a PC keyboard ends with the space bar.
const SPACE_BAR: Keycode = 65;
/// The letters of the US layout, each row from its first keycode.
const US_ROWS: [(Keycode, &str); 3] = [(24, "qwertyuiop"), (38, "asdfghjkl"), (52, "zxcvbnm")];

/// A keycode, and the modifiers that select one of its levels.
#[derive(Clone, Copy)]
pub struct Keystroke {
    pub keycode: Keycode,
    pub shift: bool,
    pub level3: bool,
}

#[derive(Default)]
pub struct Layout {
    pub first: Keycode,
    pub keys: Vec<KeySymMap>,
    pub locked: ModMask,
    types: Vec<KeyType>,
    modifiers: HashMap<Keycode, ModMask>,
    group: u8,
    pub shift: Option<Keycode>,
    pub level3: Option<Keycode>,
    strokes: HashMap<Key, Keystroke>,
}

/// One spelling for each character: a layout may use a legacy keysym where text has a code point.
pub fn canonical(key: Key) -> Key {
    key.to_char().map_or(key, Key::from_char)
}

impl Layout {
    pub fn read(link: &Link) -> Result<Self> {
        let (device, none) = (link.keyboard, MapPart::default());
        let parts = MapPart::KEY_TYPES | MapPart::KEY_SYMS | MapPart::MODIFIER_MAP;
        let state = link.x.xkb_get_state(ID::USE_CORE_KBD.into())?;
        let map = link.x.xkb_get_map(
            device,
            parts,
            none,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            0u16.into(),
            0,
            0,
            0,
            0,
            0,
            0,
        )?;
        let (state, map) = (state.reply()?, map.reply()?);
        let mut layout = Self {
            first: map.first_key_sym,
            keys: map.map.syms_rtrn.unwrap_or_default(),
            locked: state.locked_mods,
            types: map.map.types_rtrn.unwrap_or_default(),
            modifiers: map
                .map
                .modmap_rtrn
                .iter()
                .flatten()
                .map(|it| (it.keycode, it.mods))
                .collect(),
            group: state.group.into(),
            ..Self::default()
        };
        layout.shift = layout.modifier_key(Key::SHIFT.keysym());
        layout.level3 = layout.modifier_key(LEVEL3_SHIFT);
        layout.index();
        Ok(layout)
    }

    pub fn stroke(&self, key: Key) -> Option<Keystroke> {
        self.strokes.get(&canonical(key)).copied()
    }

    pub fn key(&self, keycode: Keycode) -> &KeySymMap {
        &self.keys[usize::from(keycode - self.first)]
    }

    /// Keycodes that mean nothing. The first is left alone: toolkits take it for "no key".
    pub fn unused(&self) -> impl Iterator<Item = Keycode> {
        self.keycodes().skip(1).filter(|keycode| {
            self.key(*keycode).syms.iter().all(|&sym| sym == NO_SYMBOL)
                && !self.modifiers.contains_key(keycode)
        })
    }

    /// What an application may take a press of `key` for, the key itself included.
    pub fn meanings(&self, key: Key) -> Vec<Key> {
        let mut meanings = vec![key];
        if let Some(stroke) = self.stroke(key) {
            meanings.extend(stroke.shift.then_some(Key::SHIFT));
            meanings.push(Key::from_keysym(self.keysym(stroke.keycode, self.locked)));
            let mask = self.mask(Some(stroke.keycode));
            let named =
                [(ModMask::CONTROL, Key::CTRL), (ModMask::M1, Key::ALT), (ModMask::M4, Key::SUPER)];
            meanings
                .extend(named.iter().filter(|(bit, _)| mask.contains(*bit)).map(|(_, key)| key));
        }
        // For a shortcut on a key that is not Latin, toolkits fall back on the key's other groups
        // and on its place: ctrl+ц closes a tab.
        if key.to_char().is_some_and(|c| !c.is_ascii()) {
            let is_key = |&sym: &Keysym| canonical(Key::from_keysym(sym)) == canonical(key);
            for keycode in self.keycodes().filter(|&code| self.key(code).syms.iter().any(is_key)) {
                let map = self.key(keycode);
                let groups = map.syms.iter().step_by(map.width.into());
                meanings.extend(groups.map(|&sym| Key::from_keysym(sym)));
                meanings.extend(us_letter(keycode).map(Key::from_char));
            }
        }
        meanings
    }

    /// Finds the simplest keystroke for every key, on the main block if it can be.
    pub fn index(&mut self) {
        let mut strokes = HashMap::new();
        let levels = [(false, false), (true, false), (false, true), (true, true)];
        for main_block in [true, false] {
            for (shift, level3) in levels {
                let held = [(shift, self.shift), (level3, self.level3)];
                let mask = held
                    .iter()
                    .filter(|(needed, _)| *needed)
                    .fold(self.locked, |mask, it| mask | self.mask(it.1));
                for keycode in self.keycodes().filter(|&code| (code <= SPACE_BAR) == main_block) {
                    let key = canonical(Key::from_keysym(self.keysym(keycode, mask)));
                    strokes.entry(key).or_insert(Keystroke { keycode, shift, level3 });
                }
            }
        }
        strokes.remove(&Key::from_keysym(NO_SYMBOL));
        self.strokes = strokes;
    }

    fn keycodes(&self) -> impl Iterator<Item = Keycode> + use<> {
        (self.first..=Keycode::MAX).take(self.keys.len())
    }

    fn mask(&self, keycode: Option<Keycode>) -> ModMask {
        keycode.and_then(|keycode| self.modifiers.get(&keycode)).copied().unwrap_or_default()
    }

    fn modifier_key(&self, keysym: Keysym) -> Option<Keycode> {
        let is_it = |code: &Keycode| self.keysym(*code, ModMask::default()) == keysym;
        self.keycodes().filter(|code| self.modifiers.contains_key(code)).find(is_it)
    }

    /// The keysym of `keycode` with `held` down, and Caps Lock off.
    fn keysym(&self, keycode: Keycode, held: ModMask) -> Keysym {
        let key = self.key(keycode);
        let Some(group) = group_of(key, self.group) else { return NO_SYMBOL };
        let Some(kind) = self.types.get(usize::from(key.kt_index[group])) else { return NO_SYMBOL };
        let relevant = held.remove(ModMask::LOCK) & kind.mods_mask;
        let entry = kind.map.iter().find(|entry| entry.active && entry.mods_mask == relevant);
        let index = group * usize::from(key.width) + entry.map_or(0, |entry| entry.level.into());
        key.syms.get(index).copied().unwrap_or(NO_SYMBOL)
    }
}

/// The group that a key uses when it has fewer than the keyboard: XKB redirects, clamps or wraps.
fn group_of(key: &KeySymMap, active: u8) -> Option<usize> {
    let (count, target) = (key.group_info & 0x0f, key.group_info >> 4 & 3);
    let group = match key.group_info >> 6 {
        _ if count == 0 => return None,
        _ if active < count => active,
        2 if target < count => target,
        2 => 0,
        1 => count - 1,
        _ => active % count,
    };
    Some(group.into())
}

/// The letter that a US keyboard has in this place.
pub fn us_letter(keycode: Keycode) -> Option<char> {
    US_ROWS.iter().find_map(|(first, row)| row.chars().nth(keycode.checked_sub(*first)?.into()))
}

/// Where a US keyboard has this letter.
pub fn us_place(letter: char) -> Option<Keycode> {
    US_ROWS.iter().find_map(|(first, row)| Some(first + row.find(letter)? as Keycode))
}
