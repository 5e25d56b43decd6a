//! What there is to say about a tool. No part has a default, so none can be forgotten.

use deskhand_keys::Chord;
use serde_json::{Value, json};

use crate::{arguments::Arguments, effects::Effects, geometry::Point, param::Param, valid::Result};

/// A tool whose calls parse into an `Input`.
pub struct Definition<Input> {
    pub listing: Listing,
    pub parse: fn(&Arguments) -> Result<Input>,
    pub effects: fn(&Input) -> Effects<'_>,
    /// The words after the tool's name in a request for approval. They must say exactly what will
    /// run, with all text passed through `quote`. Held keys are added from the effects.
    pub describe: fn(&Input) -> String,
    /// The line that tells the model that it is done; `None` where pictures or notes say it all.
    pub done: fn(&Input) -> Option<String>,
    /// What is written down about a call, and which of that is private. Recordings store these
    /// names, so one that has been released never changes.
    pub record: fn(&Input) -> Vec<Field<'_>>,
}

/// What is known of a tool before any call.
pub struct Listing {
    pub name: &'static str,
    /// What the model is told.
    pub description: &'static str,
    /// Its arguments over MCP.
    pub params: &'static [Param],
    pub origin: Origin,
    pub hint: Hint,
    /// What the live view and a replay call it.
    pub label: &'static str,
    /// The picture beside that label: a symbol of the view's `icons.svg`.
    pub icon: &'static str,
}

/// Whether a tool belongs to Anthropic's toolset.
#[derive(Clone, Copy)]
pub enum Origin {
    /// It is one of the 17 members, with these arguments there. Every desktop serves it.
    Toolset(&'static [Param]),
    /// It is Deskhand's own, and is offered where the backend has all of these abilities.
    Extra(&'static [Ability]),
}

/// Something that a backend can do beyond pixels, a pointer and keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    /// It can start applications.
    Launch,
    /// It can list windows and change them.
    Windows,
    /// It can read and write the clipboard.
    Clipboard,
    /// It can read a window as text.
    Read,
}

/// The most that any call of a tool can do, which MCP clients are told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    /// It only looks. Waiting does not count, because clients run read-only tools in parallel.
    ReadOnly,
    /// It changes nothing on the desktop but the pointer's place.
    Harmless,
    Destructive,
}

/// A part of what is written down about a call.
pub enum Field<'a> {
    /// A value that anyone may see. It is left out if it is null.
    Public(&'static str, Value),
    /// Text that may hold a password. It is written as `length`, and as `text` if that is wanted.
    PrivateText(&'a str),
    /// A list of such texts.
    PrivateList(&'static str, &'a [String]),
    /// Chords, of which those that type a character are private.
    Chords(&'static str, &'a [Chord]),
    /// A list of objects with fields of their own.
    Nested(&'static str, Vec<Vec<Field<'a>>>),
}

impl Field<'_> {
    pub fn public(name: &'static str, value: impl Into<Value>) -> Self {
        Self::Public(name, value.into())
    }

    pub fn point(name: &'static str, point: Point) -> Self {
        Self::Public(name, json!([point.x, point.y]))
    }
}
