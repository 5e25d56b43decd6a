//! The tools that let time pass.

use std::time::Duration;

use crate::{
    arguments::Arguments,
    definition::{Ability, Definition, Field, Hint, Listing, Origin},
    effects::{Changes, Effects, KeyboardUse, PointerUse, Risk, Shows},
    param::{Kind, PHRASE, Param},
    untrusted::quote,
    valid::{Check, Invalid, Result, Valid},
};

pub const DURATION: Param = Param::new("duration", Kind::Seconds(30), "Seconds");
pub const LONG_DURATION: Param = Param::new("duration", Kind::Seconds(300), "");

pub fn duration(args: &Arguments) -> Result<Duration> {
    args.required(args.dialect.pick(DURATION, LONG_DURATION))
}

impl Check for Duration {
    fn check(&self) -> Result<()> {
        LONG_DURATION.check_seconds(*self)
    }
}

pub const WAIT: Definition<Valid<Duration>> = Definition {
    listing: Listing {
        name: "wait",
        description: "Let time pass, for slow work such as a download.",
        params: &[DURATION],
        origin: Origin::Toolset(&[LONG_DURATION]),
        hint: Hint::Harmless,
        label: "Wait",
        icon: "wait",
    },
    parse: |args| Valid::new(duration(args)?),
    effects: |_| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::None,
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |duration| format!("{:?}", duration.into_inner()),
    done: |duration| Some(format!("Waited {}s.", duration.as_secs_f64())),
    record: |duration| vec![Field::public("seconds", duration.as_secs_f64())],
};

/// What to wait for: text, a window, or both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WaitFor {
    /// Text in the focused window.
    pub text: Option<String>,
    /// Part of a window's title.
    pub window: Option<String>,
    /// How long to wait at most.
    pub timeout: Duration,
}

impl Check for WaitFor {
    fn check(&self) -> Result<()> {
        if self.text.is_none() && self.window.is_none() {
            return Err(Invalid("wait_for needs `text`, `window` or both".into()));
        }
        self.text.iter().try_for_each(|text| TEXT.check_phrase(text))?;
        self.window.iter().try_for_each(|title| WINDOW.check_phrase(title))?;
        TIMEOUT.check_seconds(self.timeout)
    }
}

const TEXT: Param = Param::new("text", PHRASE, "").optional();
const WINDOW: Param = Param::new("window", PHRASE, "Part of a title").optional();
const TIMEOUT: Param = Param::new("timeout", Kind::Seconds(30), "Seconds").or(10);

pub const WAIT_FOR: Definition<Valid<WaitFor>> = Definition {
    listing: Listing {
        name: "wait_for",
        description: "Wait until text shows in the focused window, or a window with that title opens, then \
            take a screenshot.",
        params: &[TEXT, WINDOW, TIMEOUT],
        origin: Origin::Extra(&[Ability::Windows, Ability::Read]),
        hint: Hint::Harmless,
        label: "Wait for",
        icon: "wait",
    },
    parse: |args| {
        let (text, window) = (args.phrase(TEXT)?, args.phrase(WINDOW)?);
        Valid::new(WaitFor { text, window, timeout: args.required(TIMEOUT)? })
    },
    effects: |_| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::None,
        changes: Changes::Nothing,
        shows: Shows::ScreenshotAfter,
        risk: Risk::None,
    },
    describe: |awaited| {
        let mut words = Vec::new();
        words.extend(awaited.text.iter().map(|text| format!("text {}", quote(text))));
        words.extend(awaited.window.iter().map(|title| format!("window {}", quote(title))));
        format!("{} up to {:?}", words.join(" "), awaited.timeout)
    },
    done: |_| None,
    record: |awaited| {
        let mut fields = Vec::from_iter(awaited.text.as_deref().map(Field::PrivateText));
        fields.push(Field::public("window", awaited.window.as_deref()));
        fields.push(Field::public("seconds", awaited.timeout.as_secs_f64()));
        fields
    },
};
