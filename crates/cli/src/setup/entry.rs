//! What Deskhand's entry in a client should say. Whatever the user has put there stays.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::format::{Fields, Format};

/// The server that clients are to start.
#[derive(Clone)]
pub struct Server {
    pub program: PathBuf,
    pub backend: &'static str,
}

impl Server {
    pub fn arguments(&self) -> Vec<&'static str> {
        match self.backend {
            "virtual" => vec!["serve"],
            other => vec!["serve", "--backend", other],
        }
    }

    /// The program, then its arguments.
    pub fn words(&self) -> Vec<String> {
        let arguments = self.arguments().into_iter().map(String::from);
        [self.program.display().to_string()].into_iter().chain(arguments).collect()
    }
}

/// The entry for one client.
#[derive(Clone)]
pub struct Entry {
    pub server: Server,
    pub format: Format,
    /// What this client needs beside the command.
    pub settings: Fields,
}

impl Entry {
    /// `text` with the entry in it.
    pub fn put_into(&self, text: &str) -> Result<String> {
        let present = self.format.entry(text)?;
        let field = |name| present.as_ref().and_then(|fields| fields.get(name));
        ensure!(
            field("command").is_none_or(Value::is_string)
                && field("args").is_none_or(Value::is_array),
            "in Deskhand's entry, `command` must be a string and `args` a list"
        );
        let changes = self.changes(present.as_ref());
        if changes.is_empty() {
            return Ok(text.to_owned());
        }
        let changed = self.format.change(text, &changes)?;
        // Of two keys with one name, the first is changed and the last is the one that counts.
        let remaining = self.changes(self.format.entry(&changed)?.as_ref());
        ensure!(remaining.is_empty(), "it has a key twice, in or above Deskhand's entry");
        Ok(changed)
    }

    /// What must be written for the `present` entry to work.
    pub fn changes(&self, present: Option<&Fields>) -> Fields {
        let empty = Fields::new();
        let present = present.unwrap_or(&empty);
        let mut changes = Fields::new();
        if present.contains_key("url") || present.contains_key("httpUrl") {
            return changes;
        }
        let command = present.get("command").and_then(Value::as_str);
        // Any other command, such as docker or ssh, is the user's own way to a server.
        if command.is_none_or(is_deskhand) {
            if command.is_none_or(|it| self.server.program != Path::new(it) && is_gone(it)) {
                changes.insert("command".into(), self.server.program.display().to_string().into());
            }
            let lacking = self.arguments_lacking_in(present);
            if !lacking.is_empty() {
                changes.insert("args".into(), json!(lacking));
            }
        }
        for (key, value) in &self.settings {
            if !present.contains_key(key) {
                changes.insert(key.clone(), value.clone());
            }
        }
        changes
    }

    fn arguments_lacking_in(&self, present: &Fields) -> Vec<&'static str> {
        let mut wanted = self.server.arguments();
        let given = present.get("args").and_then(Value::as_array).cloned().unwrap_or_default();
        if given.is_empty() {
            return wanted;
        }
        let in_flags = given.iter().filter_map(Value::as_str).any(|it| it.starts_with("--backend"));
        let in_variables = present.get("env").is_some_and(|it| it["DESKHAND_BACKEND"].is_string());
        if in_flags || in_variables { Vec::new() } else { wanted.split_off(1) }
    }
}

fn is_deskhand(command: &str) -> bool {
    Path::new(command).file_stem().is_some_and(|name| name.eq_ignore_ascii_case("deskhand"))
}

/// A path with a variable in it is for the client to expand.
fn is_gone(command: &str) -> bool {
    !command.contains('$') && which::which(command).is_err()
}

#[cfg(test)]
mod tests;
