//! Gemini CLI, and the Gemini API.

use std::{fs, process::Command};

use anyhow::Result;
use rig::{Reply, Value, json};

use super::{Client, KEY, User, items};

pub struct Gemini;

impl Client for Gemini {
    fn program(&self) -> &'static str {
        "gemini"
    }

    fn package(&self) -> &'static str {
        "@google/gemini-cli@0.72.0"
    }

    /// Through the project's settings, so that the home stays empty.
    fn quieten(&self, user: &mut User) -> Result<()> {
        let settings = json!({
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
            "privacy": {"usageStatisticsEnabled": false},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        });
        fs::create_dir(user.project().join(".gemini"))?;
        fs::write(user.project().join(".gemini/settings.json"), settings.to_string())?;
        user.variables.push(("GEMINI_CLI_TRUST_WORKSPACE", "true".into()));
        Ok(())
    }

    fn headless(&self, user: &User, url: &str) -> Result<Command> {
        let mut command = user.command(self.program());
        command.env("GOOGLE_GEMINI_BASE_URL", url).env("GEMINI_API_KEY", KEY);
        // With no model named, it would first ask another which one to use.
        command.args(["--model", "pro", "--approval-mode", "yolo", "--prompt"]);
        Ok(command)
    }

    fn call(&self, id: &str, tool: &str, mut arguments: Value) -> Vec<Value> {
        arguments["wait_for_previous"] = true.into();
        let name = format!("mcp_deskhand_{tool}");
        response(json!({"functionCall": {"id": id, "name": name, "args": arguments}}))
    }

    fn finish(&self, text: &str) -> Vec<Value> {
        response(json!({"text": text}))
    }

    /// It renames calls, and the last turn is the result's.
    fn result(&self, request: &Value, _: &str) -> Option<Reply> {
        let parts = &items(&request["contents"]).last()?["parts"];
        let answer = items(parts).find_map(|part| part.get("functionResponse"))?;
        let text = answer["response"].get("output").or(answer["response"].get("error"))?;
        let mut content = vec![json!({"type": "text", "text": text})];
        for file in
            items(parts).chain(items(&answer["parts"])).filter_map(|it| it.get("inlineData"))
        {
            content
                .push(json!({"type": "image", "mimeType": file["mimeType"], "data": file["data"]}));
        }
        Some(Reply(json!({"content": content})))
    }
}

fn response(part: Value) -> Vec<Value> {
    let content = json!({"role": "model", "parts": [part]});
    vec![json!({"candidates": [{"content": content, "finishReason": "STOP"}]})]
}
