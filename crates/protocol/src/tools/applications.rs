//! The tools that start applications and arrange their windows.

use std::fmt;

use crate::{
    arguments::Arguments,
    definition::{Ability, Definition, Field, Hint, Listing, Origin},
    effects::{Changes, Effects, KeyboardUse, PointerUse, Risk, Shows},
    param::{Kind, PHRASE, Param},
    untrusted::quote,
    valid::{Check, Invalid, Result, Valid},
};

/// An application to start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// Its name or program.
    pub app: String,
    /// Its arguments, passed as they are.
    pub args: Vec<String>,
}

impl Check for Launch {
    fn check(&self) -> Result<()> {
        APP.check_phrase(&self.app)?;
        ARGS.check_words(&self.args)
    }
}

const APP: Param = Param::new("app", PHRASE, "Name or program").optional();
const ARGS: Param = Param::new("args", Kind::Words, "Such as a URL or a file").optional();

pub const LAUNCH: Definition<Option<Valid<Launch>>> = Definition {
    listing: Listing {
        name: "launch",
        description: "Start an installed application and see its window. No shell is involved. Without app, \
            list what is installed.",
        params: &[APP, ARGS],
        origin: Origin::Extra(&[Ability::Launch]),
        hint: Hint::Destructive,
        label: "Launch",
        icon: "window",
    },
    parse: |arguments| {
        let args: Vec<String> = arguments.optional(ARGS)?.unwrap_or_default();
        match arguments.phrase(APP)? {
            Some(app) => Valid::new(Launch { app, args }).map(Some),
            None if args.is_empty() => Ok(None),
            None => Err(Invalid("`args` needs an `app` to pass them to".into())),
        }
    },
    effects: |launch| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::None,
        changes: if launch.is_some() { Changes::Programs } else { Changes::Nothing },
        shows: if launch.is_some() { Shows::ScreenshotAfter } else { Shows::Nothing },
        risk: Risk::None,
    },
    describe: |launch| {
        let Some(launch) = launch else { return String::new() };
        let words = [&launch.app].into_iter().chain(&launch.args);
        words.map(|word| quote(word)).collect::<Vec<_>>().join(" ")
    },
    done: |_| None,
    record: |launch| {
        let Some(launch) = launch else { return Vec::new() };
        vec![Field::public("app", launch.app.as_str()), Field::PrivateList("args", &launch.args)]
    },
};

/// A change to one window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WindowRequest {
    /// What to do with it.
    pub change: WindowChange,
    /// Its id from the list, or part of its title.
    pub window: String,
}

impl Check for WindowRequest {
    fn check(&self) -> Result<()> {
        WINDOW.check_phrase(&self.window)
    }
}

/// What to do with a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowChange {
    /// Raise it and give it the keyboard.
    Focus,
    /// Make it fill the screen.
    Maximize,
    /// Ask it to close.
    Close,
}

impl fmt::Display for WindowChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Focus => "focus",
            Self::Maximize => "maximize",
            Self::Close => "close",
        })
    }
}

const ACTION: Param =
    Param::new("action", Kind::Choice(&["list", "focus", "maximize", "close"]), "")
        .optional()
        .in_batch("window_action");
const WINDOW: Param =
    Param::new("window", PHRASE, "An id from the list, or part of a title").optional();

pub const WINDOWS: Definition<Option<Valid<WindowRequest>>> = Definition {
    listing: Listing {
        name: "windows",
        description: "List the open windows (the default), or focus, maximize or close one.",
        params: &[ACTION, WINDOW],
        origin: Origin::Extra(&[Ability::Windows]),
        hint: Hint::Destructive,
        label: "Windows",
        icon: "window",
    },
    parse: window_request,
    effects: |request| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::None,
        changes: if request.is_some() { Changes::Window } else { Changes::Nothing },
        shows: Shows::Nothing,
        risk: match request.as_ref().map(|request| request.change) {
            Some(WindowChange::Close) => Risk::Always("Closing a window can lose unsaved work."),
            Some(WindowChange::Focus | WindowChange::Maximize) | None => Risk::None,
        },
    },
    describe: |request| match request {
        Some(request) => format!("{} {}", request.change, quote(&request.window)),
        None => String::new(),
    },
    done: |_| None,
    record: |request| {
        let Some(request) = request else { return Vec::new() };
        vec![
            Field::public("change", request.change.to_string()),
            Field::public("window", request.window.as_str()),
        ]
    },
};

fn window_request(args: &Arguments) -> Result<Option<Valid<WindowRequest>>> {
    let change = match args.optional::<String>(ACTION)?.as_deref() {
        Some("focus") => WindowChange::Focus,
        Some("maximize") => WindowChange::Maximize,
        Some("close") => WindowChange::Close,
        _ if args.phrase(WINDOW)?.is_none() => return Ok(None),
        _ => {
            return Err(Invalid(
                "`window` has no effect on the list; give `action` (in a batch, `window_action`) \
                 as focus, maximize or close, or leave `window` out"
                    .into(),
            ));
        }
    };
    let Some(window) = args.phrase(WINDOW)? else {
        return Err(Invalid(format!("{change} needs `window`: an id or part of a title")));
    };
    Valid::new(WindowRequest { change, window }).map(Some)
}
