//! The tools that show the screen, as a picture or as text.

use crate::{
    definition::{Ability, Definition, Field, Hint, Listing, Origin},
    effects::{Changes, Effects, KeyboardUse, PointerUse, Risk, Shows},
    geometry::Point,
    param::{Kind, PHRASE, Param},
    untrusted::quote,
    valid::{Check, Invalid, Result, Valid},
};

pub const SCREENSHOT: Definition<()> = Definition {
    listing: Listing {
        name: "screenshot",
        description: "See the desktop. It waits for your last action to take effect, so there is no need to \
            wait first. Every x and y in these tools is a pixel of this picture, from its top left.",
        params: &[],
        origin: Origin::Toolset(&[]),
        hint: Hint::ReadOnly,
        label: "Screenshot",
        icon: "look",
    },
    parse: |_| Ok(()),
    effects: |_| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::None,
        changes: Changes::Nothing,
        shows: Shows::Picture,
        risk: Risk::None,
    },
    describe: |_| String::new(),
    done: |_| None,
    record: |_| Vec::new(),
};

/// A rectangle in screenshot pixels, at least one pixel each way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The top-left corner, included.
    pub start: Point,
    /// The bottom-right corner, excluded.
    pub end: Point,
}

impl Check for Region {
    fn check(&self) -> Result<()> {
        if self.start.x >= self.end.x || self.start.y >= self.end.y {
            return Err(Invalid("the region is empty; it needs x0 < x1 and y0 < y1".into()));
        }
        Ok(())
    }
}

const X0: Param = Param::new("x0", Kind::Pixel, "Left");
const Y0: Param = Param::new("y0", Kind::Pixel, "Top");
const X1: Param = Param::new("x1", Kind::Pixel, "Right");
const Y1: Param = Param::new("y1", Kind::Pixel, "Bottom");
const REGION: Param = Param::new("region", Kind::Pixels(4), "");

pub const ZOOM: Definition<Valid<Region>> = Definition {
    listing: Listing {
        name: "zoom",
        description: "See a region of the screenshot enlarged, in the display's full detail, to read small \
            text. Points for other tools still come from the whole screenshot.",
        params: &[X0, Y0, X1, Y1],
        origin: Origin::Toolset(&[REGION]),
        hint: Hint::ReadOnly,
        label: "Zoom",
        icon: "zoom",
    },
    parse: |args| {
        let [x0, y0, x1, y1] = args.pixels([X0, Y0, X1, Y1], REGION)?;
        Valid::new(Region { start: Point { x: x0, y: y0 }, end: Point { x: x1, y: y1 } })
    },
    effects: |_| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::None,
        changes: Changes::Nothing,
        shows: Shows::Picture,
        risk: Risk::None,
    },
    describe: |region| format!("from {} to {}", region.start, region.end),
    done: |_| None,
    record: |region| vec![Field::point("from", region.start), Field::point("to", region.end)],
};

/// The text that a line must hold to be part of a reading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search(pub String);

impl Search {
    /// The text to look for.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Check for Search {
    fn check(&self) -> Result<()> {
        FIND.check_phrase(&self.0)
    }
}

const FIND: Param = Param::new("find", PHRASE, "Only lines that hold this").optional();

pub const READ: Definition<Option<Valid<Search>>> = Definition {
    listing: Listing {
        name: "read",
        description: "Read the focused window's visible text and controls, a line each with role, name, state \
            and the screenshot pixel to click. Cheaper and more exact than a screenshot.",
        params: &[FIND],
        origin: Origin::Extra(&[Ability::Read]),
        hint: Hint::ReadOnly,
        label: "Read",
        icon: "text",
    },
    parse: |args| args.phrase(FIND)?.map(|text| Valid::new(Search(text))).transpose(),
    effects: |_| Effects {
        keyboard: KeyboardUse::None,
        pointer: PointerUse::None,
        changes: Changes::Nothing,
        shows: Shows::WindowText,
        risk: Risk::None,
    },
    describe: |search| match search {
        Some(search) => format!("find {}", quote(search.as_str())),
        None => String::new(),
    },
    done: |_| None,
    record: |search| search.iter().map(|search| Field::PrivateText(search.as_str())).collect(),
};
