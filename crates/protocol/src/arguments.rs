//! Reading JSON values as the table describes them.

use std::{str::FromStr, time::Duration};

use serde_json::Value;

use crate::{
    Dialect, Tool,
    broken_text::is_broken,
    limits,
    param::{INTENT, Kind, Need, Param},
    quote_start,
};

/// Why a call is not valid, worded for the model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub(crate) String);

pub type Result<T> = std::result::Result<T, Invalid>;

impl From<deskhand_keys::Error> for Invalid {
    fn from(error: deskhand_keys::Error) -> Self {
        Self(error.to_string())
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
pub struct Arguments<'a>(&'a Value);

impl<'a> Arguments<'a> {
    pub fn new(dialect: Dialect, tool: Tool, given: &'a Value) -> Result<Self> {
        Self::among(dialect, tool.name(), tool.params(dialect), given)
    }

    pub fn among<'p>(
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
            None => Ok(Self(given)),
            Some((name, _)) => {
                let takes = if known.is_empty() { "none".into() } else { known.join(", ") };
                let name = quote_start(name, 40);
                Err(Invalid(format!("{tool} has no argument {name}; it takes {takes}")))
            }
        }
    }

    pub fn optional<T: Argument>(&self, param: Param) -> Result<Option<T>> {
        // An intent has no effect, so one that was cut in mid-character does no harm.
        if param.name != INTENT.name && is_broken(&self.0[param.name]) {
            return Err(Invalid(format!(
                "`{}` is not valid Unicode: it holds half of a surrogate pair, or bytes that are \
                 not UTF-8; send each character whole",
                param.name
            )));
        }
        let read = |value: &Value| T::read(value, param.kind).ok_or_else(|| wrong(param, value));
        match (&self.0[param.name], param.need) {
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

    /// Optional text, where blank means absent: models fill in fields that they do not need.
    pub fn phrase(&self, param: Param) -> Result<Option<String>> {
        Ok(self.optional::<String>(param)?.filter(|text| !text.trim().is_empty()))
    }
}

/// Names a wrong number, but never repeats a string: it may be typed text.
fn wrong(param: Param, value: &Value) -> Invalid {
    let given = if value.is_number() { format!(", not {value}") } else { String::new() };
    Invalid(format!("`{}` must be {}{given}", param.name, param.kind.expected()))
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
        let Kind::Count(max) = kind else { return None };
        Self::try_from(i32::read(value, kind)?).ok().filter(|count| (1..=max).contains(count))
    }
}

impl Argument for Duration {
    fn read(value: &Value, kind: Kind) -> Option<Self> {
        let Kind::Seconds(max) = kind else { return None };
        Self::try_from_secs_f64(number(value).filter(|&seconds| seconds <= max.into())?).ok()
    }
}

impl Argument for String {
    fn read(value: &Value, kind: Kind) -> Option<Self> {
        match (value, kind) {
            (Value::String(text), Kind::Text(max)) => {
                text.chars().nth(max).is_none().then(|| text.clone())
            }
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
        list(value, Kind::Text(limits::PHRASE), limits::ARGUMENTS)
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
