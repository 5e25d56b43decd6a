//! Times the toolset library with no door in front of it, for `cargo xtask bench`.
//!
//! It prints its desktop's name. Then, for each `tool_use` line, it prints the result and the time.

use std::{
    io::{self, Write},
    time::Instant,
};

use deskhand_core::{
    Desktop, Gate, Session,
    backend::{Options, Registration},
    toolset::Toolset,
};
// It links the backends.
use deskhand_server as _;
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let desktop = Desktop::new(Registration::find("virtual")?, Options::default());
    writeln!(io::stdout(), "{}", json!(desktop.start().await?))?;
    let toolset = Toolset::from_session(Session::new(desktop, Gate::default()), None)?;
    for line in io::stdin().lines() {
        let (call, start) = (serde_json::from_str(&line?)?, Instant::now());
        let result = toolset.tool_result(&call).await?;
        let nanoseconds = u64::try_from(start.elapsed().as_nanos())?;
        let answer = json!({"nanoseconds": nanoseconds, "result": result}).to_string();
        writeln!(io::stdout(), "{answer}")?;
    }
    toolset.close().await;
    Ok(())
}
