//! `deskhand toolset`: the toolset as JSON Lines, for programs in other languages.

use std::io;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use deskhand_core::{
    Desktop, Driver, lines,
    protocol::Tool,
    toolset::{self, ToolUse, Toolset},
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{flags::DesktopFlags, signals::stop_requested};

/// Calls in one turn: far more than a model makes, and few enough for their pictures to fit in memory.
const TURN_LIMIT: usize = 256;

const REMEDY: &str = "The user can answer in the live view (--view), or have their own program \
                      ask them and start `deskhand toolset` with --confirm never";

#[derive(Args)]
pub struct Bridge {
    #[command(flatten)]
    desktop: DesktopFlags,
}

impl Bridge {
    pub async fn run(self) -> Result<()> {
        let stop = stop_requested()?;
        let mut setup = self.desktop.setup()?;
        setup.gate.remedy = Some(REMEDY);
        let toolset = Toolset::from_session(setup.session(), None)?;
        let work = async {
            let result = tokio::select! {
                biased;
                // The end of the input does not mean this: a program may send all its calls first.
                () = lines::reader_gone() => Ok(()),
                result = serve(&toolset) => result,
            };
            // This waits for a person who is using the desktop, which a signal does not.
            toolset.close().await;
            result
        };
        let result = tokio::select! {
            biased;
            () = stop => Ok(()),
            result = work => result,
        };
        toolset.driver().close().await;
        Ok(result?)
    }
}

/// Answers each line with one line, in order.
async fn serve(toolset: &Toolset<Desktop>) -> io::Result<()> {
    let (mut input, output) = (lines::read(), lines::Writer::start());
    while let Some(line) = input.recv().await {
        let answer = async { answer(toolset, &line?).await }.await;
        let refusal = |error| json!({"type": "error", "message": format!("{error:#}")}).to_string();
        output.write(answer.unwrap_or_else(|error| refusal(error).into_bytes())).await?;
    }
    output.flush().await;
    Ok(())
}

/// An error quotes nothing of the line, which may hold typed text.
async fn answer(toolset: &Toolset<Desktop>, line: &[u8]) -> Result<Vec<u8>> {
    let json = match serde_json::from_slice(line).context("the line is not JSON")? {
        Value::Array(blocks) => {
            let (mut turn, mut results) = (toolset.turn(), Vec::new());
            for call in calls(toolset, &blocks).context("no call of this turn has run")? {
                results.push(turn.tool_result(&call).await?);
            }
            serde_json::to_vec(&results)
        }
        request if request["type"] == "describe" => serde_json::to_vec(&describe(toolset).await?),
        block => serde_json::to_vec(&toolset.tool_result(&call(toolset, &block)?).await?),
    };
    Ok(json?)
}

/// The calls among a reply's blocks. Its text, thinking and so on need no answer.
fn calls(toolset: &Toolset<Desktop>, blocks: &[Value]) -> Result<Vec<ToolUse>> {
    let is_other = |block: &Value| match block["type"].as_str() {
        Some(kind) => block["name"].is_null() && kind != "tool_use" || kind.ends_with("_tool_use"),
        None => false,
    };
    let calls = (1..).zip(blocks).filter(|(_, block)| !is_other(block));
    let calls = calls.map(|(n, block)| call(toolset, block).with_context(|| format!("block {n}")));
    let calls = calls.take(TURN_LIMIT + 1).collect::<Result<Vec<_>>>()?;
    ensure!(calls.len() <= TURN_LIMIT, "a turn may hold at most {TURN_LIMIT} calls");
    Ok(calls)
}

fn call(toolset: &Toolset<Desktop>, block: &Value) -> Result<ToolUse> {
    let is_call = block.is_object() && (block["type"].is_null() || block["type"] == "tool_use");
    let Some(call) = ToolUse::deserialize(block).ok().filter(|_| is_call) else {
        bail!("expected a tool_use block, whose `id` and `name` are strings");
    };
    ensure!(
        toolset.handles(&call),
        "the call is not the computer's: a member needs \"toolset_name\": \"computer\", and other \
         tools are yours to answer"
    );
    Ok(call)
}

/// Starts the desktop, and gives what a request to the API must say of it.
async fn describe(toolset: &Toolset<Desktop>) -> Result<Value> {
    let name = toolset.driver().start().await?;
    let size = toolset.driver().live().screenshot_size().context("the desktop has ended")?;
    let older = |kind: &str| {
        let (width, height) = (size.width, size.height);
        json!({"type": kind, "name": "computer", "display_width_px": width, "display_height_px": height})
    };
    let mut zooming = older("computer_20251124");
    zooming["enable_zoom"] = toolset.entry()["configs"][Tool::Zoom.name()].is_null().into();
    Ok(json!({
        "type": "desktop",
        "name": name,
        "width": size.width,
        "height": size.height,
        "tools": {
            toolset::TYPE: toolset.entry(),
            "computer_20251124": zooming,
            "computer_20250124": older("computer_20250124"),
        },
        "extras": toolset.extras(),
    }))
}
