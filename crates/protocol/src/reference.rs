//! The tool reference, from the table.

use crate::{
    Dialect, Tool,
    param::{INTENT, Need, Param},
};

const INTRODUCTION: &str = "\
# Tools

<!-- Written by `cargo xtask codegen` from crates/protocol. -->

These are the MCP tools, with the descriptions that the model reads. The first 17 are the members of
`computer_toolset_20260801`; `--disable extras` leaves only them. A backend lists only the tools that it can serve.

- Every tool also takes `intent`, a note on why, which is only logged and shown to people who watch.
- `640`, `640.0` and `\"640\"` are one number, null is the same as absent, and an unknown argument is refused by name.
- A result has a text block that names the desktop, such as `DISPLAY=:417`. A failure has `isError` and starts with `Error: `.
- A point off the screen is refused, never moved to the edge.
";

/// The tool reference, as Markdown.
pub fn reference() -> String {
    Tool::ALL.iter().fold(INTRODUCTION.into(), |page, &tool| page + &section(tool))
}

fn section(tool: Tool) -> String {
    let own = tool.params(Dialect::Mcp).filter(|param| param.name != INTENT.name);
    let rows: String = own.map(row).collect();
    let head =
        if rows.is_empty() { "" } else { "\n| argument | value | default |\n|---|---|---|\n" };
    format!("\n## `{}`\n\n{}\n{head}{rows}", tool.mcp_name(), tool.description())
}

fn row(param: &Param) -> String {
    let default = match param.need {
        Need::Required => "required".into(),
        Need::Optional => "none".into(),
        Need::Default(value) => value.to_string(),
    };
    let about = if param.about.is_empty() { String::new() } else { format!("{}: ", param.about) };
    format!("| `{}` | {about}{} | {default} |\n", param.name, param.kind.expected())
}
