//! Runs Claude on a virtual desktop, with a tool of the program's own beside the toolset.
//!
//! `ANTHROPIC_API_KEY=... cargo run -p deskhand-agent --example own_tool`

#![allow(clippy::print_stdout)]

use deskhand_agent::{Agent, Api, Event};
use deskhand_backend_virtual as _;
use deskhand_core::{
    Desktop, ToolError,
    backend::{Options, Registration},
    toolset::Toolset,
};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let desktop = Desktop::new(Registration::find("virtual")?, Options::default());
    let toolset = Toolset::builder(desktop)
        .confirm(|question| async move { Ok(!question.is_dangerous()) })
        .build()?;

    let schema = json!({"type": "object", "properties": {"finding": {"type": "string"}}});
    let mut agent = Agent::new(Api::from_env()?, &toolset)
        .tool("report", "File one finding.", schema, |input| async move {
            let finding =
                input["finding"].as_str().ok_or(ToolError::new("`finding` is missing"))?;
            println!("finding: {finding:?}");
            Ok("Filed.".into())
        })
        .on_event(|event| {
            if let Event::Calling(call) = event {
                println!("calling {:?}", call.name);
            }
        });
    let answer = agent.run("Look at the screen and report its colour.").await;
    toolset.close().await;
    println!("{:?}\ntokens: {}", answer?, agent.usage());
    Ok(())
}
