use crate::{Chord, Key};

/// Reasons, each with the chords that it applies to on Linux, Windows or macOS.
const BUILT_IN: &[(&str, &[&str])] = &[
    ("closes the window", &["alt+F4", "XF86Close"]),
    ("closes the tab or document", &["ctrl+F4", "ctrl+w", "super+w"]),
    ("quits the application", &["ctrl+q", "super+q"]),
    ("forces an application to quit", &["ctrl+alt+Escape", "super+alt+Escape", "XF86ClearGrab"]),
    ("opens the task manager", &["ctrl+shift+Escape"]),
    ("deletes permanently, without the trash", &["shift+Delete", "super+alt+BackSpace"]),
    ("empties the trash", &["super+shift+BackSpace"]),
    ("logs out, restarts or opens the security screen", &["ctrl+alt+Delete"]),
    ("ends the desktop session", &["ctrl+alt+BackSpace", "Terminate_Server", "XF86LogOff"]),
    ("locks the screen", &["super+l", "ctrl+alt+l", "ctrl+super+q"]),
    ("locks the screen", &["XF86ScreenSaver", "XF86Screensaver"]),
    ("opens a prompt that runs any command", &["super+r", "alt+F2", "super+space"]),
    ("opens the system administration menu", &["super+x"]),
    ("opens a terminal", &["ctrl+alt+t", "XF86Terminal"]),
    ("sends a request straight to the kernel", &["alt+Sys_Req"]),
    ("turns the computer off", &["XF86PowerOff", "XF86PowerDown"]),
    ("puts the computer to sleep", &["XF86Sleep", "XF86Suspend", "XF86Hibernate", "XF86Standby"]),
];

/// A chord that should not be pressed without asking.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Danger {
    chord: Chord,
    reason: String,
}

impl Danger {
    /// The chord, as it stands in the list.
    pub fn chord(&self) -> &Chord {
        &self.chord
    }

    /// What the chord does, worded to follow "It": `closes the window`.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

/// A list of dangerous chords.
///
/// The default list covers closing and quitting, permanent deletion, ending or locking the session,
/// switching consoles, run prompts, terminals and the power keys. Add your own:
///
/// ```
/// use deskhand_keys::{Chord, Dangers};
///
/// let mut dangers = Dangers::default();
/// dangers.add("ctrl+Return".parse()?, "sends the message");
///
/// let pressed: Chord = "Control_R+KP_Enter".parse()?;
/// assert_eq!(dangers.find(pressed.keys()).unwrap().reason(), "sends the message");
/// # Ok::<(), deskhand_keys::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dangers(Vec<Danger>);

impl Dangers {
    /// A list with nothing in it.
    pub fn none() -> Self {
        Self(Vec::new())
    }

    /// Adds a chord. The reason is worded to follow "It".
    pub fn add(&mut self, chord: Chord, reason: impl Into<String>) {
        self.0.push(Danger { chord, reason: reason.into() });
    }

    /// The longest listed chord whose keys are all among `keys`.
    ///
    /// Order and extra keys do not matter, and neither do letter case, the side of a modifier, or
    /// whether a key is on the keypad.
    pub fn find(&self, keys: &[Key]) -> Option<&Danger> {
        let pressed: Vec<Key> = keys.iter().copied().map(effect).collect();
        self.iter()
            .filter(|danger| danger.chord.keys().iter().all(|&key| pressed.contains(&effect(key))))
            .max_by_key(|danger| danger.chord.keys().len())
    }

    /// Every chord in the list.
    pub fn iter(&self) -> impl Iterator<Item = &Danger> {
        self.0.iter()
    }
}

impl Default for Dangers {
    fn default() -> Self {
        let mut dangers = Self::none();
        let mut add = |chord: &str, reason| {
            dangers.add(chord.parse().expect("built-in chords are valid"), reason);
        };
        for &(reason, chords) in BUILT_IN {
            chords.iter().for_each(|chord| add(chord, reason));
        }
        for console in 1..=12 {
            for chord in [format!("ctrl+alt+F{console}"), format!("XF86Switch_VT_{console}")] {
                add(&chord, "switches to another console");
            }
        }
        dangers
    }
}

/// The one key that stands for all those which a shortcut treats like this one.
fn effect(key: Key) -> Key {
    match key.keysym() {
        // KP_Delete, and KP_Decimal and KP_Separator, which share its key and become it with Shift.
        0xff9f | 0xffae | 0xffac => Key::DELETE,
        // KP_Tab, and ISO_Left_Tab, which is Tab with Shift.
        0xff89 | 0xfe20 => Key::TAB,
        // KP_Space and KP_Enter, then the operators and digits.
        0xff80 => Key::from_char(' '),
        0xff8d => Key::RETURN,
        keysym @ (0xffaa..=0xffb9 | 0xffbd) => Key::from_keysym(keysym - 0xff80),
        // KP_F1 to KP_F4, KP_Home to KP_Begin, and KP_Insert.
        keysym @ 0xff91..=0xff94 => Key::from_keysym(keysym - 0xff91 + 0xffbe),
        keysym @ 0xff95..=0xff9d => Key::from_keysym(keysym - 0xff95 + 0xff50),
        0xff9e => Key::from_keysym(0xff63),
        _ => key.either_side().to_lowercase(),
    }
}
