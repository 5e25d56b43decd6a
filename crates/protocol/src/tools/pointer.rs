//! The tools that move the pointer and use its buttons.

use deskhand_keys::Chord;

use crate::{
    arguments::{Arguments, Dialect},
    definition::{Definition, Field, Hint, Listing, Origin},
    effects::Route,
    effects::{Changes, Effects, KeyboardUse, PointerUse, Risk, Shows},
    geometry::{Place, Point},
    param::{Kind, PHRASE, Param},
    valid::Result,
};

pub const X: Param = Param::new("x", Kind::Pixel, "");
pub const Y: Param = Param::new("y", Kind::Pixel, "");
pub const MODIFIERS: Param =
    Param::new("modifiers", PHRASE, "Keys to hold, such as ctrl+shift").optional();
// The toolset's spellings of the same.
pub const COORDINATE: Param = Param::new("coordinate", Kind::Pixels(2), "");
pub const HELD: Param = Param::new("text", PHRASE, "").optional();

fn point(args: &Arguments, flat: [Param; 2], list: Param) -> Result<Point> {
    let [x, y] = args.pixels(flat, list)?;
    Ok(Point { x, y })
}

pub fn optional_point(args: &Arguments) -> Result<Option<Point>> {
    if ![X, Y, COORDINATE].into_iter().any(|param| args.has(param)) {
        return Ok(None);
    }
    point(args, [X, Y], COORDINATE).map(Some)
}

pub fn held_chord(args: &Arguments) -> Result<Option<Chord>> {
    let text = args.phrase(args.dialect.pick(MODIFIERS, HELD))?;
    Ok(text.map(|text| text.parse()).transpose()?)
}

pub fn holding(held: Option<&Chord>) -> KeyboardUse<'_> {
    held.map_or(KeyboardUse::None, KeyboardUse::HoldsForPointer)
}

pub const CURSOR_POSITION: Definition<()> = Definition {
    listing: Listing {
        name: "cursor_position",
        description: "Tell where the pointer is, in screenshot pixels.",
        params: &[],
        origin: Origin::Toolset(&[]),
        hint: Hint::ReadOnly,
        label: "Find the pointer",
        icon: "move",
    },
    parse: |_| Ok(()),
    effects: |_| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::None,
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |_| String::new(),
    done: |_| None,
    record: |_| Vec::new(),
};

pub const MOUSE_MOVE: Definition<Point> = Definition {
    listing: Listing {
        name: "mouse_move",
        description: "Move the pointer to a screenshot pixel, for example to hover.",
        params: &[X, Y],
        origin: Origin::Toolset(&[COORDINATE]),
        hint: Hint::Harmless,
        label: "Move",
        icon: "move",
    },
    parse: |args| point(args, [X, Y], COORDINATE),
    effects: |&to| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::Hovers(Route::Through(vec![to])),
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |to| format!("to {to}"),
    done: |_| Some("Moved the mouse.".into()),
    record: |&to| vec![Field::point("at", to)],
};

/// Which button is clicked, and how often.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClickKind {
    /// The left button, once.
    Left,
    /// The right button, once.
    Right,
    /// The middle button, once.
    Middle,
    /// The left button, twice.
    Double,
    /// The left button, three times.
    Triple,
}

/// The input of a click.
#[derive(Clone, Debug, PartialEq)]
pub struct Click {
    /// Where to click; `None` is at the pointer.
    pub at: Option<Point>,
    /// Keys held meanwhile.
    pub held: Option<Chord>,
}

impl Click {
    fn place(&self) -> Place {
        self.at.map_or(Place::Pointer, Place::Point)
    }
}

pub const LEFT_CLICK: Definition<Click> = Definition {
    listing: Listing {
        name: "left_click",
        description: "Click at a screenshot pixel.",
        params: &[X, Y, MODIFIERS],
        origin: Origin::Toolset(&[COORDINATE.optional(), HELD]),
        hint: Hint::Destructive,
        label: "Click",
        icon: "click",
    },
    parse: |args| {
        let at = match args.dialect {
            Dialect::Mcp => Some(point(args, [X, Y], COORDINATE)?),
            Dialect::Toolset => optional_point(args)?,
        };
        Ok(Click { at, held: held_chord(args)? })
    },
    effects: |click| Effects {
        keyboard: holding(click.held.as_ref()),
        pointer: PointerUse::Presses(click.place().into()),
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |click| format!("at {}", click.place()),
    done: |_| Some("Clicked.".into()),
    record: |click| click.at.iter().map(|&at| Field::point("at", at)).collect(),
};

pub const RIGHT_CLICK: Definition<Click> = Definition {
    listing: Listing {
        name: "right_click",
        description: "Right-click at a screenshot pixel, usually for a context menu.",
        label: "Right-click",
        ..LEFT_CLICK.listing
    },
    done: |_| Some("Right-clicked.".into()),
    ..LEFT_CLICK
};

pub const MIDDLE_CLICK: Definition<Click> = Definition {
    listing: Listing {
        name: "middle_click",
        description: "Middle-click at a screenshot pixel.",
        label: "Middle-click",
        ..LEFT_CLICK.listing
    },
    done: |_| Some("Middle-clicked.".into()),
    ..LEFT_CLICK
};

pub const DOUBLE_CLICK: Definition<Click> = Definition {
    listing: Listing {
        name: "double_click",
        description: "Double-click at a screenshot pixel, to open an item or select a word.",
        label: "Double-click",
        ..LEFT_CLICK.listing
    },
    done: |_| Some("Double-clicked.".into()),
    ..LEFT_CLICK
};

pub const TRIPLE_CLICK: Definition<Click> = Definition {
    listing: Listing {
        name: "triple_click",
        description: "Triple-click at a screenshot pixel, to select a line or a whole field.",
        label: "Triple-click",
        ..LEFT_CLICK.listing
    },
    done: |_| Some("Triple-clicked.".into()),
    ..LEFT_CLICK
};

/// The input of a drag.
#[derive(Clone, Debug, PartialEq)]
pub struct Drag {
    /// Where the button goes down.
    pub from: Point,
    /// Where it comes up.
    pub to: Point,
    /// Keys held meanwhile.
    pub held: Option<Chord>,
}

const FROM_X: Param = Param::new("from_x", Kind::Pixel, "");
const FROM_Y: Param = Param::new("from_y", Kind::Pixel, "");
const START: Param = Param::new("start_coordinate", Kind::Pixels(2), "");

pub const DRAG: Definition<Drag> = Definition {
    listing: Listing {
        name: "left_click_drag",
        description: "Drag from (from_x, from_y) and drop at (x, y), in screenshot pixels.",
        params: &[FROM_X, FROM_Y, X, Y, MODIFIERS],
        origin: Origin::Toolset(&[START, COORDINATE, HELD]),
        hint: Hint::Destructive,
        label: "Drag",
        icon: "move",
    },
    parse: |args| {
        let from = point(args, [FROM_X, FROM_Y], START)?;
        Ok(Drag { from, to: point(args, [X, Y], COORDINATE)?, held: held_chord(args)? })
    },
    effects: |drag| Effects {
        keyboard: holding(drag.held.as_ref()),
        pointer: PointerUse::Presses(Route::Through(vec![drag.from, drag.to])),
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |drag| format!("from {} to {}", drag.from, drag.to),
    done: |_| Some("Dragged.".into()),
    record: |drag| vec![Field::point("from", drag.from), Field::point("to", drag.to)],
};

pub const MOUSE_DOWN: Definition<()> = Definition {
    listing: Listing {
        name: "left_mouse_down",
        description: "Press the left button at the pointer and keep it down until computer_left_mouse_up.",
        params: &[],
        origin: Origin::Toolset(&[]),
        hint: Hint::Destructive,
        label: "Button down",
        icon: "click",
    },
    parse: |_| Ok(()),
    effects: |_| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::Presses(Route::InPlace),
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |_| String::new(),
    done: |_| Some("Left mouse button pressed.".into()),
    record: |_| Vec::new(),
};

pub const MOUSE_UP: Definition<()> = Definition {
    listing: Listing {
        name: "left_mouse_up",
        description: "Let go of the left button at the pointer.",
        params: &[],
        origin: Origin::Toolset(&[]),
        hint: Hint::Destructive,
        label: "Button up",
        icon: "click",
    },
    parse: |_| Ok(()),
    effects: |_| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::Releases,
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |_| String::new(),
    done: |_| Some("Left mouse button released.".into()),
    record: |_| Vec::new(),
};
