//! Claude Code, and the Messages API.

use std::process::Command;

use anyhow::Result;
use rig::{Reply, Value, api, json};

use super::{Client, KEY, User, items};

pub struct ClaudeCode;

impl Client for ClaudeCode {
    fn program(&self) -> &'static str {
        "claude"
    }

    fn package(&self) -> &'static str {
        "@anthropic-ai/claude-code@2.1.358"
    }

    fn quieten(&self, user: &mut User) -> Result<()> {
        user.variables.push(("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".into()));
        Ok(())
    }

    fn headless(&self, user: &User, url: &str) -> Result<Command> {
        let mut command = user.command(self.program());
        command.env("ANTHROPIC_BASE_URL", url).env("ANTHROPIC_API_KEY", KEY);
        command.args(["--allowedTools", "mcp__deskhand", "--print"]);
        Ok(command)
    }

    fn call(&self, id: &str, tool: &str, arguments: Value) -> Vec<Value> {
        let name = format!("mcp__deskhand__{tool}");
        let block = json!({"type": "tool_use", "id": id, "name": name, "input": {}});
        let delta = json!({"type": "input_json_delta", "partial_json": arguments.to_string()});
        message(id, block, delta, "tool_use")
    }

    fn finish(&self, text: &str) -> Vec<Value> {
        message("last", api::text(""), json!({"type": "text_delta", "text": text}), "end_turn")
    }

    fn result(&self, request: &Value, id: &str) -> Option<Reply> {
        let mut blocks = items(&request["messages"]).flat_map(|it| items(&it["content"]));
        blocks.find(|block| block["tool_use_id"] == id).map(api::as_reply)
    }
}

fn message(id: &str, block: Value, delta: Value, stop_reason: &str) -> Vec<Value> {
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    vec![
        json!({"type": "message_start", "message": {
            "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": "scripted",
            "content": [], "usage": usage,
        }}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}
