//! Deskhand's entry in a settings file, read and changed with the rest left as it is written.

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstRootNode},
};
use serde::Serialize;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, Table, ser::ValueSerializer};

/// What Deskhand is called in every client.
pub const NAME: &str = "deskhand";
const BOM: char = '\u{feff}';

/// Settings of one server.
pub type Fields = Map<String, Value>;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Json,
    JsonWithComments,
    Toml,
}

#[derive(Clone, Copy)]
pub struct Format {
    pub syntax: Syntax,
    /// The top-level key that holds the servers.
    pub servers: &'static str,
}

impl Format {
    pub fn entry(self, text: &str) -> Result<Option<Fields>> {
        let text = text.trim_start_matches(BOM);
        let mut value = match self.syntax {
            Syntax::Toml => toml_edit::de::from_document(parse_toml(text)?)?,
            _ => self.parse_json(text)?.to_serde_value().unwrap_or_default(),
        };
        let mut name = "the file";
        for key in [self.servers, NAME] {
            let Some(mut fields) = as_fields(value, name)? else { return Ok(None) };
            value = fields.remove(key).unwrap_or_default();
            name = key;
        }
        as_fields(value, name)
    }

    /// Writes `changes` into the entry, which is made if need be. A list is added to the end of the
    /// one that is there, and any other value takes the old one's place.
    pub fn change(self, text: &str, changes: &Fields) -> Result<String> {
        let body = text.trim_start_matches(BOM);
        let changed = match self.syntax {
            Syntax::Toml => self.change_toml(body, changes)?,
            _ => self.change_json(body, changes)?,
        };
        Ok(text[..text.len() - body.len()].to_owned() + &changed)
    }

    fn parse_json(self, text: &str) -> Result<CstRootNode> {
        let lenient = self.syntax == Syntax::JsonWithComments;
        let options = ParseOptions {
            allow_comments: lenient,
            allow_trailing_commas: lenient,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        CstRootNode::parse(text, &options).context("it is not valid JSON")
    }

    fn change_json(self, text: &str, changes: &Fields) -> Result<String> {
        let root = self.parse_json(text)?;
        let servers = root.object_value_or_set().object_value_or_set(self.servers);
        let entry = servers.object_value_or_set(NAME);
        for (key, value) in changes {
            match (entry.get(key), entry.array_value(key), value) {
                (_, Some(list), Value::Array(more)) => {
                    more.iter().for_each(|item| _ = list.append(json_input(item)));
                }
                (Some(old), ..) => old.set_value(json_input(value)),
                (None, ..) => _ = entry.append(key, json_input(value)),
            }
        }
        Ok(root.to_string())
    }

    fn change_toml(self, text: &str, changes: &Fields) -> Result<String> {
        let mut document = parse_toml(text)?;
        let mut unnamed = Table::new();
        unnamed.set_implicit(true);
        let servers = document.entry(self.servers).or_insert(Item::Table(unnamed));
        if servers.get(NAME).is_none() {
            let inline = servers.is_inline_table();
            let inline_table = toml_edit::value(toml_edit::InlineTable::new());
            servers[NAME] = if inline { inline_table } else { toml_edit::table() };
        }
        for (key, value) in changes {
            let mut new = value.serialize(ValueSerializer::new())?;
            let old = &mut servers[NAME][key];
            if let (Some(list), Some(more)) = (old.as_array_mut(), new.as_array()) {
                more.iter().for_each(|item| list.push(item.clone()));
                continue;
            }
            if let Some(old) = old.as_value() {
                *new.decor_mut() = old.decor().clone();
            }
            *old = Item::Value(new);
        }
        Ok(with_line_ends_of(text, &document.to_string()))
    }
}

fn as_fields(value: Value, name: &str) -> Result<Option<Fields>> {
    match value {
        Value::Null => Ok(None),
        Value::Object(fields) => Ok(Some(fields)),
        _ => bail!("{name} does not hold named settings"),
    }
}

/// The parser's own error quotes the line, which may hold a secret.
fn parse_toml(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.get(..error.span().unwrap_or_default().start).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        anyhow!("it is not valid TOML: {} on line {line}", error.message())
    })
}

fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => CstInputValue::Bool(*it),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => CstInputValue::String(it.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), json_input(value))).collect(),
        ),
    }
}

/// toml_edit ends every line with LF. The lines around the change get their own ends back, and
/// those in it end as the file's first line does.
fn with_line_ends_of(old: &str, new: &str) -> String {
    let old: Vec<_> = old.split_inclusive('\n').filter(|line| line.ends_with('\n')).collect();
    let new: Vec<_> = new.lines().collect();
    let same = |(old, new): &(&&str, &&str)| old.lines().next() == Some(new);
    let head = old.iter().zip(&new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();

    let end = if old.first().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let changed: String = new[head..new.len() - tail].iter().flat_map(|it| [it, end]).collect();
    old[..head].concat() + &changed + &old[old.len() - tail..].concat()
}
