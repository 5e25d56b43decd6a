//! The tool reference, from the tools' definitions.

use crate::{
    arguments::Dialect,
    handles,
    param::{INTENT, Need, Param},
    tools::Tool,
};

const INTRODUCTION: &str = "\
# Tools

<!-- Written by `cargo xtask codegen` from crates/protocol. -->

These are the MCP tools, with the descriptions that the model reads. The first 17 are the members of
`computer_toolset_20260801`; `--disable extras` leaves only them. A backend lists only the tools that it can serve.

- Every tool also takes `intent`, a note on why, which is only logged and shown to people who watch.
- Over [HTTP](http.md) there is also `computer_desktop`, and every tool takes its handle as `desktop`.
- `640`, `640.0` and `\"640\"` are one number, null is the same as absent, and an unknown argument is refused by name.
- A result has a text block that names the desktop, such as `DISPLAY=:417`. A failure has `isError` and starts with `Error: `.
- Pictures come first, and the text block last.
- A result stays under 1 MB. To fit, long text is cut, pictures are compressed further, and a batch's oldest pictures are
  left out. The text says which, and no picture changes its dimensions.
- A point off the screen is refused, never moved to the edge.
";

/// The tool reference, as Markdown.
pub fn reference() -> String {
    let tools = Tool::ALL
        .iter()
        .map(|tool| section(&tool.mcp_name(), tool.description(), tool.params(Dialect::Mcp)));
    let desktop = section(handles::NAME, handles::DESCRIPTION, handles::PARAMS.iter());
    [INTRODUCTION.into()].into_iter().chain(tools).chain([desktop]).collect()
}

fn section<'a>(name: &str, about: &str, params: impl Iterator<Item = &'a Param>) -> String {
    let own = params.filter(|param| param.name != INTENT.name);
    let rows: String = own.map(row).collect();
    let head =
        if rows.is_empty() { "" } else { "\n| argument | value | default |\n|---|---|---|\n" };
    format!("\n## `{name}`\n\n{about}\n{head}{rows}")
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
