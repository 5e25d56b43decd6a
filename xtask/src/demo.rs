//! `cargo xtask demo`: an MCP client works out 17 * 23 in a real calculator.

use std::fs;

use anyhow::{Result, ensure};
use rig::{Setup, json, project};

use crate::setup::{self, Package};

pub const PACKAGES: &[Package] = &[("galculator", "command -v galculator")];

pub fn run() -> Result<()> {
    setup::packages(&[setup::DESKTOP, PACKAGES])?;
    println!("Building deskhand");
    let mut session = Setup::new().start();
    let tools = session.client.tools().len();
    println!("`deskhand serve` offers {tools} tools");

    println!(r#"computer_launch "galculator""#);
    println!("{}", session.ok("launch", json!({"app": "galculator"})).text());
    println!(r#"computer_type "17*23", computer_key "Return", computer_screenshot"#);
    session.type_text("17*23");
    session.key("Return");
    let screenshot = project::target().join("demo.png");
    fs::write(&screenshot, session.screenshot().file)?;

    println!(r#"computer_key "ctrl+c", computer_clipboard, to check the answer"#);
    session.key("ctrl+c");
    let copied = session.ok("clipboard", json!({})).text();
    let answer = copied.lines().last().unwrap_or_default();
    ensure!(answer == "391", "the calculator shows {answer:?}; see {}", screenshot.display());
    println!("The calculator shows {answer}. The screenshot is {}", screenshot.display());
    Ok(())
}
