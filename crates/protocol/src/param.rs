//! One argument of a tool. Its description feeds the schema, the reference, the parser and the checks.

use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::{
    limits,
    valid::{Invalid, Result},
};

#[derive(Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    pub kind: Kind,
    pub need: Need,
    pub about: &'static str,
    /// A step of a batch names its tool in `action`, so an argument of that name needs another.
    pub name_in_batch: Option<&'static str>,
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
    pub const fn new(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self { name, kind, need: Need::Required, about, name_in_batch: None }
    }

    pub const fn optional(self) -> Self {
        Self { need: Need::Optional, ..self }
    }

    pub const fn or(self, default: u32) -> Self {
        Self { need: Need::Default(default), ..self }
    }

    pub const fn in_batch(self, name: &'static str) -> Self {
        Self { name_in_batch: Some(name), ..self }
    }

    /// Says what a valid value looks like. It never repeats the given one, which may be typed text.
    pub fn refusal(self) -> Invalid {
        Invalid(format!("`{}` must be {}", self.name, self.kind.expected()))
    }

    pub fn check_count(self, count: u32) -> Result<()> {
        self.require(self.kind.allows_count(count))
    }

    pub fn check_seconds(self, duration: Duration) -> Result<()> {
        self.require(self.kind.allows_seconds(duration.as_secs_f64()))
    }

    pub fn check_length(self, text: &str) -> Result<()> {
        self.require(self.kind.allows_text(text))
    }

    /// For a name or a search, where blank text would match anything.
    pub fn check_phrase(self, text: &str) -> Result<()> {
        if text.trim().is_empty() {
            return Err(Invalid(format!("`{}` must not be blank", self.name)));
        }
        self.check_length(text)
    }

    pub fn check_words(self, words: &[String]) -> Result<()> {
        self.require(
            words.len() <= limits::ARGUMENTS && words.iter().all(|it| PHRASE.allows_text(it)),
        )
    }

    fn require(self, holds: bool) -> Result<()> {
        if holds { Ok(()) } else { Err(self.refusal()) }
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
        if param.need == Need::Required {
            required.push(param.name);
        }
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
    pub fn allows_count(self, count: u32) -> bool {
        matches!(self, Self::Count(max) if (1..=max).contains(&count))
    }

    pub fn allows_seconds(self, seconds: f64) -> bool {
        matches!(self, Self::Seconds(max) if (0.0..=max.into()).contains(&seconds))
    }

    pub fn allows_text(self, text: &str) -> bool {
        matches!(self, Self::Text(max) if text.len() <= max || text.chars().nth(max).is_none())
    }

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

/// A name, a search or a program's argument.
pub const PHRASE: Kind = Kind::Text(limits::PHRASE);

pub const INTENT: Param =
    Param::new("intent", Kind::Text(limits::TEXT), "Why; only logged").optional();
