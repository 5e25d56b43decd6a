//! Reading JSON values as a tool's definition describes them.

use std::{str::FromStr, time::Duration};

use serde_json::Value;

use crate::{
    broken_text::is_broken,
    limits,
    param::{INTENT, Kind, Need, PHRASE, Param},
    untrusted::quote_start,
    valid::{Invalid, Result},
};

/// The two spellings of a call's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// The `computer_<member>` tools: `x`, `y`, `modifiers`.
    Mcp,
    /// `computer_toolset_20260801`: `coordinate`, `text`.
    Toolset,
}

impl Dialect {
    pub(crate) fn pick<T>(self, mcp: T, toolset: T) -> T {
        match self {
            Self::Mcp => mcp,
            Self::Toolset => toolset,
        }
    }
}

/// A value that an argument of some [`Kind`] yields.
pub trait Argument: Sized {
    fn read(value: &Value, kind: Kind) -> Option<Self>;
}

/// Gemini CLI adds this to every tool's schema for its own scheduling, and then passes it on. It
/// asks nothing of us: calls run in order anyway.
const CLIENTS_OWN: &str = "wait_for_previous";

/// The arguments of one call, all of them known by name.
pub struct Arguments<'a> {
    given: &'a Value,
    pub dialect: Dialect,
}

impl<'a> Arguments<'a> {
    pub fn new<'p>(
        dialect: Dialect,
        tool: &str,
        params: impl Iterator<Item = &'p Param>,
        given: &'a Value,
    ) -> Result<Self> {
        if !given.is_object() && !given.is_null() {
            return Err(Invalid(format!("the arguments of {tool} must be an object")));
        }
        let known: Vec<_> = params.map(|param| param.name).collect();
        let is_taken =
            |name: &str| known.contains(&name) || (dialect == Dialect::Mcp && name == CLIENTS_OWN);
        let mut entries = given.as_object().into_iter().flatten();
        match entries.find(|(name, value)| !value.is_null() && !is_taken(name)) {
            None => Ok(Self { given, dialect }),
            Some((name, _)) => {
                let takes = if known.is_empty() { "none".into() } else { known.join(", ") };
                let name = quote_start(name, 40);
                Err(Invalid(format!("{tool} has no argument {name}; it takes {takes}")))
            }
        }
    }

    pub fn optional<T: Argument>(&self, param: Param) -> Result<Option<T>> {
        // An intent has no effect, so one that was cut in mid-character does no harm.
        if param.name != INTENT.name && is_broken(&self.given[param.name]) {
            return Err(Invalid(format!(
                "`{}` is not valid Unicode: it holds half of a surrogate pair, or bytes that are \
                 not UTF-8; send each character whole",
                param.name
            )));
        }
        let read = |value: &Value| T::read(value, param.kind).ok_or_else(|| wrong(param, value));
        match (&self.given[param.name], param.need) {
            (Value::Null, Need::Default(default)) => read(&default.into()).map(Some),
            (Value::Null, _) => Ok(None),
            (value, _) => read(value).map(Some),
        }
    }

    pub fn required<T: Argument>(&self, param: Param) -> Result<T> {
        self.optional(param)?.ok_or_else(|| {
            Invalid(format!("`{}` is missing; it must be {}", param.name, param.kind.expected()))
        })
    }

    pub fn has(&self, param: Param) -> bool {
        !self.given[param.name].is_null()
    }

    /// Pixel values, which are separate arguments over MCP and one list in the toolset.
    pub fn pixels<const N: usize>(&self, flat: [Param; N], list: Param) -> Result<[i32; N]> {
        if self.dialect == Dialect::Toolset {
            return self.required(list);
        }
        let mut values = [0; N];
        for (value, param) in values.iter_mut().zip(flat) {
            *value = self.required(param)?;
        }
        Ok(values)
    }

    /// Optional text, where blank means absent: models fill in fields that they do not need.
    pub fn phrase(&self, param: Param) -> Result<Option<String>> {
        Ok(self.optional::<String>(param)?.filter(|text| !text.trim().is_empty()))
    }
}

/// Names a wrong number, but never repeats a string: it may be typed text.
fn wrong(param: Param, value: &Value) -> Invalid {
    if value.is_number() {
        Invalid(format!("{}, not {value}", param.refusal()))
    } else {
        param.refusal()
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| f64::from_str(value.as_str()?.trim()).ok())
}

/// Some clients send a list as a string of JSON.
fn list<T: Argument>(value: &Value, item: Kind, max: usize) -> Option<Vec<T>> {
    let read = |items: &Vec<Value>| {
        if items.len() <= max {
            items.iter().map(|value| T::read(value, item)).collect()
        } else {
            None
        }
    };
    match value {
        Value::String(json) => read(&serde_json::from_str(json).ok()?),
        value => read(value.as_array()?),
    }
}

impl Argument for bool {
    fn read(value: &Value, _: Kind) -> Option<Self> {
        value.as_bool().or_else(|| value.as_str()?.trim().to_ascii_lowercase().parse().ok())
    }
}

impl Argument for i32 {
    fn read(value: &Value, _: Kind) -> Option<Self> {
        let number = number(value)?;
        Some(number as i32).filter(|&whole| f64::from(whole) == number)
    }
}

impl Argument for u32 {
    fn read(value: &Value, kind: Kind) -> Option<Self> {
        Self::try_from(i32::read(value, kind)?).ok().filter(|&count| kind.allows_count(count))
    }
}

impl Argument for Duration {
    fn read(value: &Value, kind: Kind) -> Option<Self> {
        Self::try_from_secs_f64(number(value).filter(|&seconds| kind.allows_seconds(seconds))?).ok()
    }
}

impl Argument for String {
    fn read(value: &Value, kind: Kind) -> Option<Self> {
        match (value, kind) {
            (Value::String(text), _) if kind.allows_text(text) => Some(text.clone()),
            // A whole number has one spelling; 1.50 has lost its own by now.
            (Value::Number(number), Kind::Text(_)) if !number.is_f64() => Some(number.to_string()),
            (Value::String(text), Kind::Choice(choices)) => {
                Some(text.trim().to_ascii_lowercase()).filter(|text| choices.contains(&&**text))
            }
            _ => None,
        }
    }
}

impl<const N: usize> Argument for [i32; N] {
    fn read(value: &Value, kind: Kind) -> Option<Self> {
        list(value, kind, N)?.try_into().ok()
    }
}

impl Argument for Vec<String> {
    fn read(value: &Value, _: Kind) -> Option<Self> {
        list(value, PHRASE, limits::ARGUMENTS)
    }
}

impl Argument for Value {
    fn read(value: &Value, _: Kind) -> Option<Self> {
        value["action"].is_string().then(|| value.clone())
    }
}

impl Argument for Vec<Value> {
    fn read(value: &Value, kind: Kind) -> Option<Self> {
        list(value, kind, limits::BATCH).filter(|steps| !steps.is_empty())
    }
}
