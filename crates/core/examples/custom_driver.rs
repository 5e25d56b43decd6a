//! A driver with three members, on xdotool and ImageMagick. The other fourteen go out as disabled.
//!
//! `xvfb-run cargo run -p deskhand-core --example custom_driver`

#![allow(clippy::print_stdout)]

use std::{io, process::Command};

use deskhand_core::{
    Context, Driver, Reply, Result, ToolError,
    picture::Image,
    protocol::{Click, Point},
    toolset::{ToolUse, Toolset},
};
use serde_json::json;

/// For a display that is no larger than the model's pictures, so that nothing needs scaling.
struct Xdotool {
    width: i32,
    height: i32,
}

impl Driver for Xdotool {
    async fn screenshot(&self, _: &Context) -> Result<Image> {
        Ok(Image::from_bytes(&run("import", &["-window", "root", "png:-"])?)?)
    }

    async fn left_click(&self, _: &Context, click: Click) -> Result<Reply> {
        let Click { at: Some(Point { x, y }), held: None } = click else {
            return Err(ToolError::new("a click here needs a coordinate, and holds no keys"));
        };
        if !(0..self.width).contains(&x) || !(0..self.height).contains(&y) {
            return Err(ToolError::new("that point is off the screen"));
        }
        run("xdotool", &["mousemove", &x.to_string(), &y.to_string(), "click", "1"])?;
        Ok(None)
    }

    async fn type_text(&self, _: &Context, text: String) -> Result<Reply> {
        run("xdotool", &["type", "--", &text])?;
        Ok(None)
    }
}

/// After `?`, the model reads a fixed phrase in place of this error.
fn run(program: &str, arguments: &[&str]) -> io::Result<Vec<u8>> {
    let output = Command::new(program).args(arguments).output()?;
    let failed = || io::Error::other(format!("{program} ended with {}", output.status));
    if output.status.success() { Ok(output.stdout) } else { Err(failed()) }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let geometry = String::from_utf8(run("xdotool", &["getdisplaygeometry"])?)?;
    let (width, height) = geometry.trim().split_once(' ').ok_or("no display size")?;
    let toolset = Toolset::builder(Xdotool { width: width.parse()?, height: height.parse()? })
        .confirm(|question| async move { Ok(!question.uses_keyboard()) })
        .build()?
        .blocking()?;
    println!("{}", toolset.entry());

    for (member, input) in [
        ("screenshot", json!({})),
        ("left_click", json!({"coordinate": [320, 240]})),
        ("type", json!({"text": "declined"})),
        ("zoom", json!({"region": [0, 0, 100, 100]})),
    ] {
        let result = toolset.tool_result(&ToolUse::member("toolu_1", member, input))?;
        println!("{member}: {:?}", result.content);
    }
    toolset.close();
    Ok(())
}
