//! From names to keys and back.

use crate::{ErrorKind, Key, generated::NAMES, spelling};

/// X key names, with the other words that people and models use for them.
///
/// An exact X name comes first: `uparrow` is the character ↑, which a chord refuses, and `UpArrow`
/// is the cursor key.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("Control_L", &["ctrl", "control", "ctl", "ctrlleft", "controlleft", "leftctrl", "lctrl"]),
    ("Control_R", &["ctrlright", "controlright", "rightctrl", "rctrl"]),
    ("Alt_L", &["alt", "option", "opt", "altleft", "leftalt", "lalt"]),
    ("Alt_R", &["altright", "rightalt", "ralt"]),
    ("Shift_L", &["shift", "shiftleft", "leftshift", "lshift"]),
    ("Shift_R", &["shiftright", "rightshift", "rshift"]),
    ("Super_L", &["super", "cmd", "command", "win", "windows", "meta", "metaleft", "winleft"]),
    ("Super_R", &["metaright", "winright"]),
    ("ISO_Level3_Shift", &["altgr", "altgraph"]),
    ("Return", &["enter"]),
    ("KP_Enter", &["numpadenter"]),
    ("Escape", &["esc"]),
    ("Delete", &["del", "forwarddelete"]),
    ("BackSpace", &["bksp"]),
    ("Insert", &["ins"]),
    ("space", &["spacebar"]),
    ("Page_Up", &["pgup"]),
    ("Page_Down", &["pgdn", "pgdown"]),
    ("Up", &["arrowup", "uparrow"]),
    ("Down", &["arrowdown", "downarrow"]),
    ("Left", &["arrowleft", "leftarrow"]),
    ("Right", &["arrowright", "rightarrow"]),
    ("Caps_Lock", &["caps"]),
    ("Print", &["printscreen", "prtsc", "prtscr"]),
    ("Menu", &["contextmenu", "apps"]),
    ("minus", &["dash"]),
    ("equal", &["equals"]),
    ("period", &["dot"]),
    ("grave", &["backtick", "backquote"]),
    ("asciitilde", &["tilde"]),
    ("XF86AudioMute", &["volumemute"]),
    ("XF86AudioRaiseVolume", &["volumeup"]),
    ("XF86AudioLowerVolume", &["volumedown"]),
];

/// The key with this X name or synonym.
pub(crate) fn look_up(name: &str) -> Result<Key, ErrorKind> {
    let synonym = || {
        let found = SYNONYMS.iter().find(|(_, words)| words.iter().any(|word| alike(word, name)));
        exactly(found?.0)
    };
    if let Some(key) = exactly(name).or_else(synonym) {
        return Ok(key);
    }
    let mut matches = NAMES
        .iter()
        .filter(|(known, _)| alike(known, name))
        .map(|&(_, keysym)| Key::from_keysym(keysym));
    let first = matches.next().ok_or(ErrorKind::UnknownKey)?;
    if matches.all(|key| key == first) { Ok(first) } else { Err(ErrorKind::AmbiguousKey) }
}

/// The name to show for a key.
pub(crate) fn name_of(key: Key) -> Option<&'static str> {
    match key {
        Key::CTRL => Some("ctrl"),
        Key::ALT => Some("alt"),
        Key::SHIFT => Some("shift"),
        Key::SUPER => Some("super"),
        // The headers list these two as Prior and Next first, which few people know.
        _ if key.keysym() == 0xff55 => Some("Page_Up"),
        _ if key.keysym() == 0xff56 => Some("Page_Down"),
        _ if key.to_char().and_then(spelling::lookalike).is_some() => None,
        _ => NAMES.iter().find(|&&(_, keysym)| Key::from_keysym(keysym) == key).map(|row| row.0),
    }
}

fn exactly(name: &str) -> Option<Key> {
    NAMES.iter().find(|(known, _)| *known == name).map(|&(_, keysym)| Key::from_keysym(keysym))
}

/// Whether two names are equal but for letter case and underscores between words.
fn alike(known: &str, name: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    // The bound keeps a long run of underscores from being read once for every name.
    name.len() <= 2 * known.len()
        && !name.starts_with('_')
        && !name.ends_with('_')
        && letters(known).eq(letters(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_x_name_parses_and_its_key_prints_as_itself() {
        assert!(NAMES.len() > 2000);
        for &(name, keysym) in NAMES {
            let key = Key::from_keysym(keysym);
            assert_eq!(name.parse(), Ok(key), "{name}");
            assert_eq!(key.to_string().parse(), Ok(key), "{name}");
        }
    }

    #[test]
    fn every_synonym_reaches_its_key() {
        for (name, words) in SYNONYMS {
            for word in *words {
                assert_eq!(word.to_uppercase().parse(), Ok(exactly(name).unwrap()), "{word}");
            }
        }
    }
}
