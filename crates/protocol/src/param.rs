//! The arguments of the tools. Each constant feeds the schema, the reference and the parser.

use serde_json::{Map, Value, json};

use crate::limits;

#[derive(Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    pub kind: Kind,
    pub need: Need,
    pub about: &'static str,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Pixel,
    /// A list of this many pixel values.
    Pixels(usize),
    /// A whole number from 1 to this.
    Count(u32),
    /// From 0 to this many seconds.
    Seconds(u32),
    /// At most this many characters.
    Text(usize),
    Choice(&'static [&'static str]),
    Flag,
    Words,
    Steps,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Required,
    Optional,
    Default(u32),
}

impl Param {
    const fn new(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self { name, kind, need: Need::Required, about }
    }

    pub const fn optional(self) -> Self {
        Self { need: Need::Optional, ..self }
    }

    const fn or(self, default: u32) -> Self {
        Self { need: Need::Default(default), ..self }
    }

    pub fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Kind::Pixel => json!({"type": "integer"}),
            Kind::Pixels(_) => json!({"type": "array", "items": {"type": "integer"}}),
            Kind::Count(max) => json!({"type": "integer", "minimum": 1, "maximum": max}),
            Kind::Seconds(max) => json!({"type": "number", "minimum": 0, "maximum": max}),
            Kind::Text(_) => json!({"type": "string"}),
            Kind::Choice(choices) => json!({"type": "string", "enum": choices}),
            Kind::Flag => json!({"type": "boolean"}),
            Kind::Words => json!({"type": "array", "items": {"type": "string"}}),
            Kind::Steps => json!({"type": "array", "maxItems": limits::BATCH, "items": {
                "type": "object",
                "properties": {"action": {"type": "string"}},
                "required": ["action"],
                "additionalProperties": true,
            }}),
        };
        if let Need::Default(default) = self.need {
            schema["default"] = default.into();
        }
        let description = self.description();
        if !description.is_empty() {
            schema["description"] = description.into();
        }
        schema
    }

    /// It repeats the range and the default, which some clients drop from a schema.
    fn description(&self) -> String {
        let about = self.about;
        let text = match self.kind {
            Kind::Count(max) => format!("{about}, 1 to {max}"),
            Kind::Seconds(max) => format!("{about}, 0 to {max}"),
            Kind::Steps => format!(
                "1 to {} steps, with at most {} screenshots and zooms",
                limits::BATCH,
                limits::PICTURES
            ),
            _ => about.into(),
        };
        match self.need {
            Need::Default(default) => format!("{text} (default {default})"),
            _ => text,
        }
    }
}

/// The JSON Schema of a tool that takes `params`.
pub fn object_schema<'a>(params: impl Iterator<Item = &'a Param>) -> Map<String, Value> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for param in params {
        properties.insert(param.name.into(), param.schema());
        required.extend((param.need == Need::Required).then_some(param.name));
    }
    let mut schema = Map::new();
    schema.insert("type".into(), json!("object"));
    schema.insert("properties".into(), properties.into());
    if !required.is_empty() {
        schema.insert("required".into(), json!(required));
    }
    schema
}

impl Kind {
    /// What a valid value looks like, to complete "must be ...".
    pub fn expected(self) -> String {
        match self {
            Self::Pixel => "a whole number of screenshot pixels".into(),
            Self::Pixels(count) => format!("a list of {count} whole numbers of screenshot pixels"),
            Self::Count(max) => format!("a whole number from 1 to {max}"),
            Self::Seconds(max) => format!("a number of seconds from 0 to {max}"),
            Self::Text(max) => format!("a string of at most {max} characters"),
            Self::Choice(choices) => format!("one of {}", choices.join(", ")),
            Self::Flag => "true or false".into(),
            Self::Words => format!("a list of at most {} strings", limits::ARGUMENTS),
            Self::Steps => format!("a list of 1 to {} objects with an `action`", limits::BATCH),
        }
    }
}

const PHRASE: Kind = Kind::Text(limits::PHRASE);

pub const INTENT: Param =
    Param::new("intent", Kind::Text(limits::TEXT), "Why; only logged").optional();

pub const X: Param = Param::new("x", Kind::Pixel, "");
pub const Y: Param = Param::new("y", Kind::Pixel, "");
pub const FROM_X: Param = Param::new("from_x", Kind::Pixel, "");
pub const FROM_Y: Param = Param::new("from_y", Kind::Pixel, "");
pub const X0: Param = Param::new("x0", Kind::Pixel, "Left");
pub const Y0: Param = Param::new("y0", Kind::Pixel, "Top");
pub const X1: Param = Param::new("x1", Kind::Pixel, "Right");
pub const Y1: Param = Param::new("y1", Kind::Pixel, "Bottom");
pub const MODIFIERS: Param =
    Param::new("modifiers", PHRASE, "Keys to hold, such as ctrl+shift").optional();
pub const DIRECTION: Param =
    Param::new("scroll_direction", Kind::Choice(&["up", "down", "left", "right"]), "");
pub const AMOUNT: Param = Param::new("scroll_amount", Kind::Count(10), "Wheel notches").or(3);
pub const TEXT: Param = Param::new("text", Kind::Text(limits::TEXT), "");
pub const PASTE: Param = Param::new(
    "paste",
    Kind::Flag,
    "Enter it whole, tabs and newlines as text, with no autocomplete or auto-indent",
)
.optional();
pub const KEYS: Param = Param::new("text", PHRASE, "");
pub const REPEAT: Param =
    Param::new("repeat", Kind::Count(100), "Times to press the whole sequence").or(1);
pub const DURATION: Param = Param::new("duration", Kind::Seconds(30), "Seconds");

pub const APP: Param = Param::new("app", PHRASE, "Name or program").optional();
pub const ARGS: Param = Param::new("args", Kind::Words, "Such as a URL or a file").optional();
pub const WINDOW_ACTION: Param =
    Param::new("action", Kind::Choice(&["list", "focus", "maximize", "close"]), "").optional();
pub const WINDOW: Param =
    Param::new("window", PHRASE, "An id from the list, or part of a title").optional();
pub const CLIPBOARD: Param = Param::new("text", Kind::Text(limits::CLIPBOARD), "").optional();
pub const FIND: Param = Param::new("find", PHRASE, "Only lines that hold this").optional();
pub const AWAITED_TEXT: Param = Param::new("text", PHRASE, "").optional();
pub const AWAITED_WINDOW: Param = Param::new("window", PHRASE, "Part of a title").optional();
pub const TIMEOUT: Param = Param::new("timeout", Kind::Seconds(30), "Seconds").or(10);
pub const ACTIONS: Param = Param::new("actions", Kind::Steps, "");

// Over HTTP only.
pub const DESKTOP: Param = Param::new("desktop", PHRASE, "From computer_desktop").optional();
pub const DESKTOP_ACTION: Param = Param::new("action", Kind::Choice(&["open", "close"]), "");
pub const FORCE: Param =
    Param::new("force", Kind::Flag, "Close even if unsaved work is lost").optional();

// The toolset's own spellings and ranges.
pub const COORDINATE: Param = Param::new("coordinate", Kind::Pixels(2), "");
pub const START: Param = Param::new("start_coordinate", Kind::Pixels(2), "");
pub const REGION: Param = Param::new("region", Kind::Pixels(4), "");
pub const HELD: Param = Param::new("text", PHRASE, "").optional();
pub const LONG_AMOUNT: Param = Param::new("scroll_amount", Kind::Count(100), "");
pub const LONG_DURATION: Param = Param::new("duration", Kind::Seconds(300), "");
