//! Codex, and the Responses API.

use std::{fs, process::Command};

use anyhow::Result;
use rig::{Reply, Value, json};

use super::{Client, KEY, User, items};

pub struct Codex;

impl Client for Codex {
    fn program(&self) -> &'static str {
        "codex"
    }

    fn package(&self) -> &'static str {
        "@openai/codex@0.177.4"
    }

    fn headless(&self, user: &User, url: &str) -> Result<Command> {
        let file = user.home().join(".codex/config.toml");
        let settings = format!(
            r#"
            model_provider = "script"
            model_providers.script = {{ name = "script", base_url = "{url}", wire_api = "responses", env_key = "KEY" }}
            check_for_update_on_startup = false
            analytics.enabled = false
            features = {{ apps = false, plugins = false }}
            {}"#,
            fs::read_to_string(&file)?
        );
        fs::write(file, settings)?;
        let mut command = user.command(self.program());
        command.env("KEY", KEY).args(["exec", "--skip-git-repo-check"]);
        Ok(command)
    }

    /// Its model calls tools from a script, and takes the picture as Codex's prompt teaches.
    fn call(&self, id: &str, tool: &str, arguments: Value) -> Vec<Value> {
        let script = format!(
            r#"// @exec: {{"yield_time_ms": 120000}}
            const result = await tools.mcp__deskhand__{tool}({arguments});
            if (result.content.length > 1) image(result.content[0]);
            text(result.content.at(-1).text);"#
        );
        response(
            json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": script}),
        )
    }

    fn finish(&self, text: &str) -> Vec<Value> {
        let content = json!([{"type": "output_text", "text": text}]);
        response(json!({"type": "message", "role": "assistant", "content": content}))
    }

    fn result(&self, request: &Value, id: &str) -> Option<Reply> {
        let is_result = |it: &&Value| it["call_id"] == id && !it["output"].is_null();
        let output = &items(&request["input"]).find(is_result)?["output"];
        let block = |part: &Value| match part["image_url"].as_str() {
            Some(url) => {
                let (kind, data) = url.strip_prefix("data:")?.split_once(";base64,")?;
                Some(json!({"type": "image", "mimeType": kind, "data": data}))
            }
            None => Some(json!({"type": "text", "text": part["text"]})),
        };
        Some(Reply(json!({"content": items(output).map(block).collect::<Option<Vec<_>>>()?})))
    }
}

fn response(item: Value) -> Vec<Value> {
    vec![
        json!({"type": "response.created", "response": {"id": "scripted"}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "scripted"}}),
    ]
}
