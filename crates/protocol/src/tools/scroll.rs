//! The tool that turns the wheel.

use std::fmt;

use deskhand_keys::Chord;

use super::pointer::{COORDINATE, HELD, MODIFIERS, X, Y, held_chord, holding, optional_point};
use crate::{
    definition::{Definition, Field, Hint, Listing, Origin},
    effects::{Changes, Effects, PointerUse, Risk, Shows},
    geometry::Place,
    param::{Kind, Param},
    valid::{Check, Result, Valid},
};

/// The input of a scroll.
#[derive(Clone, Debug, PartialEq)]
pub struct Scroll {
    /// Which way the view moves.
    pub direction: Direction,
    /// Wheel notches.
    pub amount: u32,
    /// Where the pointer goes first.
    pub at: Place,
    /// Keys held meanwhile.
    pub held: Option<Chord>,
}

impl Check for Scroll {
    fn check(&self) -> Result<()> {
        LONG_AMOUNT.check_count(self.amount)
    }
}

/// A direction of scrolling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Towards the top.
    Up,
    /// Towards the bottom.
    Down,
    /// Towards the left.
    Left,
    /// Towards the right.
    Right,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Left => "left",
            Self::Right => "right",
        })
    }
}

const DIRECTION: Param =
    Param::new("scroll_direction", Kind::Choice(&["up", "down", "left", "right"]), "");
const AMOUNT: Param = Param::new("scroll_amount", Kind::Count(10), "Wheel notches").or(3);
const LONG_AMOUNT: Param = Param::new("scroll_amount", Kind::Count(100), "");

pub const SCROLL: Definition<Valid<Scroll>> = Definition {
    listing: Listing {
        name: "scroll",
        description: "Turn the wheel over the screenshot pixel (x, y), or else over the centre of the screen.",
        params: &[DIRECTION, AMOUNT, X.optional(), Y.optional(), MODIFIERS],
        origin: Origin::Toolset(&[DIRECTION, LONG_AMOUNT, COORDINATE.optional(), HELD]),
        hint: Hint::Destructive,
        label: "Scroll",
        icon: "scroll",
    },
    parse: |args| {
        let direction = match args.required::<String>(DIRECTION)?.as_str() {
            "up" => Direction::Up,
            "down" => Direction::Down,
            "left" => Direction::Left,
            _ => Direction::Right,
        };
        let amount = args.required(args.dialect.pick(AMOUNT, LONG_AMOUNT))?;
        let at = match optional_point(args)? {
            Some(point) => Place::Point(point),
            None => args.dialect.pick(Place::Centre, Place::Pointer),
        };
        Valid::new(Scroll { direction, amount, at, held: held_chord(args)? })
    },
    effects: |scroll| Effects {
        keyboard: holding(scroll.held.as_ref()),
        pointer: PointerUse::Hovers(scroll.at.into()),
        changes: Changes::Nothing,
        shows: Shows::Nothing,
        risk: Risk::None,
    },
    describe: |scroll| format!("{} by {} at {}", scroll.direction, scroll.amount, scroll.at),
    done: |scroll| Some(format!("Scrolled {}.", scroll.direction)),
    record: |scroll| {
        let mut fields = vec![
            Field::public("direction", scroll.direction.to_string()),
            Field::public("amount", scroll.amount),
        ];
        match scroll.at {
            Place::Point(at) => fields.push(Field::point("at", at)),
            Place::Centre => fields.push(Field::public("centre", true)),
            Place::Pointer => {}
        }
        fields
    },
};
