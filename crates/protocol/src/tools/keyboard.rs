//! The tools that type text and press keys.

use std::{ops::Deref, slice, time::Duration};

use deskhand_keys::{Chord, Sequence, check_typed_text};

use super::waiting::{DURATION, LONG_DURATION, duration};
use crate::{
    definition::{Definition, Field, Hint, Listing, Origin},
    effects::{Changes, Effects, KeyboardUse, PointerUse, Risk, Shows},
    limits,
    param::{Kind, PHRASE, Param},
    untrusted::quote,
    valid::{Check, Result, Valid},
};

/// The input of `type`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    /// The text. It has no control characters but tab, newline and carriage return.
    pub string: String,
    /// Whether it goes in whole, as one paste, and not key by key.
    pub paste: bool,
}

/// Text to type key by key.
impl<S: Into<String>> From<S> for Text {
    fn from(string: S) -> Self {
        Self { string: string.into(), paste: false }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.string
    }
}

impl Check for Text {
    fn check(&self) -> Result<()> {
        TEXT.check_length(self)?;
        Ok(check_typed_text(self)?)
    }
}

const TEXT: Param = Param::new("text", Kind::Text(limits::TEXT), "");
const PASTE: Param = Param::new(
    "paste",
    Kind::Flag,
    "Enter it whole, tabs and newlines as text, with no autocomplete or auto-indent",
)
.optional();

pub const TYPE: Definition<Valid<Text>> = Definition {
    listing: Listing {
        name: "type",
        description: "Type text in any language where the keyboard focus is; click the field first. A newline \
            presses Return and a tab presses Tab. Other keys and shortcuts go through computer_key.",
        params: &[TEXT, PASTE],
        origin: Origin::Toolset(&[TEXT]),
        hint: Hint::Destructive,
        label: "Type",
        icon: "type",
    },
    parse: |args| {
        let string = args.required(TEXT)?;
        Valid::new(Text { string, paste: args.optional(PASTE)?.unwrap_or(false) })
    },
    effects: |text| Effects {
        keyboard: if text.paste { KeyboardUse::Pastes } else { KeyboardUse::Types },
        pointer: PointerUse::None,
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |text| quote(text),
    done: |_| Some("Typed.".into()),
    record: |text| vec![Field::PrivateText(text)],
};

/// The input of `key`.
#[derive(Clone, Debug, PartialEq)]
pub struct Press {
    /// The chords, in order.
    pub keys: Sequence,
    /// How often the whole sequence is pressed.
    pub repeat: u32,
}

impl Check for Press {
    fn check(&self) -> Result<()> {
        REPEAT.check_count(self.repeat)
    }
}

const KEYS: Param = Param::new("text", PHRASE, "");
const REPEAT: Param =
    Param::new("repeat", Kind::Count(100), "Times to press the whole sequence").or(1);

pub const KEY: Definition<Valid<Press>> = Definition {
    listing: Listing {
        name: "key",
        description: "Press keys. A key is one character or an X key name (Return, Escape, Page_Down, F5, \
            super), never a key code. + joins a chord and spaces separate chords: \"ctrl+a \
            BackSpace\". The plus key is +, as in \"ctrl++\".",
        params: &[KEYS, REPEAT],
        origin: Origin::Toolset(&[KEYS, REPEAT]),
        hint: Hint::Destructive,
        label: "Press",
        icon: "key",
    },
    parse: |args| {
        let keys = args.required::<String>(KEYS)?.parse()?;
        Valid::new(Press { keys, repeat: args.required(REPEAT)? })
    },
    effects: |press| Effects {
        keyboard: KeyboardUse::Presses(press.keys.chords()),
        pointer: PointerUse::None,
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |press| {
        let keys = quote(&press.keys.to_string());
        if press.repeat == 1 { keys } else { format!("{keys} {} times", press.repeat) }
    },
    done: |press| Some(format!("Pressed {}.", press.keys)),
    record: |press| {
        vec![Field::Chords("keys", press.keys.chords()), Field::public("repeat", press.repeat)]
    },
};

/// The input of `hold_key`.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    /// The keys.
    pub chord: Chord,
    /// How long they stay down.
    pub duration: Duration,
}

impl Check for Hold {
    fn check(&self) -> Result<()> {
        self.duration.check()
    }
}

pub const HOLD_KEY: Definition<Valid<Hold>> = Definition {
    listing: Listing {
        name: "hold_key",
        description: "Keep one key or chord down for a time, then let go. Keys are named as in computer_key.",
        params: &[KEYS, DURATION],
        origin: Origin::Toolset(&[KEYS, LONG_DURATION]),
        hint: Hint::Destructive,
        label: "Hold",
        icon: "key",
    },
    parse: |args| {
        let chord = args.required::<String>(KEYS)?.parse()?;
        Valid::new(Hold { chord, duration: duration(args)? })
    },
    effects: |hold| Effects {
        keyboard: KeyboardUse::Presses(slice::from_ref(&hold.chord)),
        pointer: PointerUse::None,
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |hold| format!("{} for {:?}", quote(&hold.chord.to_string()), hold.duration),
    done: |hold| Some(format!("Held {} for {}s.", hold.chord, hold.duration.as_secs_f64())),
    record: |hold| {
        vec![
            Field::Chords("keys", slice::from_ref(&hold.chord)),
            Field::public("seconds", hold.duration.as_secs_f64()),
        ]
    },
};
