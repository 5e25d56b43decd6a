//! Chords that are written for a Mac, and what other systems have in their place.

use crate::{Chord, Key};

/// Names of Command and Option. `meta` is Command in browsers and Alt in X.
const NAMES: &[&str] = &["cmd", "command", "meta", "metaleft", "metaright", "option", "opt"];
/// Where ctrl for Command and alt for Option would do something else. Shift carries over.
const DIFFERENT: &[(&str, &str)] = &[
    ("super+Left", "Home"),
    ("super+Right", "End"),
    ("super+Up", "ctrl+Home"),
    ("super+Down", "ctrl+End"),
    ("super+Tab", "alt+Tab"),
    ("super+space", "super"),
    ("alt+Left", "ctrl+Left"),
    ("alt+Right", "ctrl+Right"),
    ("alt+BackSpace", "ctrl+BackSpace"),
];

pub(crate) fn is_name(token: &str) -> bool {
    NAMES.contains(&token.replace('_', "").to_ascii_lowercase().as_str())
}

/// What does the job of a Mac's `keys` on Linux and Windows.
pub(crate) fn counterpart(keys: &[Key]) -> Chord {
    let (shift, others): (Vec<Key>, Vec<Key>) = keys.iter().partition(|&&key| key == Key::SHIFT);
    let others = Chord::from_iter(others).to_string();
    let different = DIFFERENT.iter().find(|(mac, _)| *mac == others);
    let mut keys: Vec<Key> = match different {
        Some((_, elsewhere)) => elsewhere.split('+').flat_map(str::parse).chain(shift).collect(),
        None => {
            let is_command = |key: Key| key.either_side() == Key::SUPER;
            keys.iter().map(|&key| if is_command(key) { Key::CTRL } else { key }).collect()
        }
    };
    keys.sort_by_key(|key| !key.is_modifier());
    keys.into_iter().collect()
}
