//! `cargo xtask demo`: an MCP client works out 17 * 23 in a real calculator.

use std::fs;

use anyhow::{Result, ensure};
use rig::{App, PATIENCE, Setup, poll, project};

use crate::setup::{self, Package};

/// The calculator, and a way to read what it copies.
pub const PACKAGES: &[Package] =
    &[("galculator", "command -v galculator"), ("xclip", "command -v xclip")];

pub fn run() -> Result<()> {
    setup::packages(&[setup::DESKTOP, PACKAGES])?;
    println!("Building deskhand");
    let mut session = Setup::new().start();
    let tools = session.client.tools().len();
    println!("`deskhand serve` offers {tools} tools on DISPLAY={}", session.display().name());

    println!("Starting a calculator there");
    let _calculator = App::open(session.display(), "galculator", |_, _| {});
    println!(r#"computer_type "17*23", computer_key "Return", computer_screenshot"#);
    session.type_text("17*23");
    session.key("Return");
    let screenshot = project::target().join("demo.png");
    fs::write(&screenshot, session.screenshot().file)?;

    println!(r#"computer_key "ctrl+c", to check the answer through the clipboard"#);
    session.key("ctrl+c");
    let mut paste = session.display().command("xclip");
    paste.args(["-out", "-selection", "clipboard"]);
    let copied = poll(PATIENCE, || paste.output().ok().filter(|output| output.status.success()));
    let answer = String::from_utf8(copied.map(|output| output.stdout).unwrap_or_default())?;
    ensure!(answer == "391", "the calculator shows {answer:?}; see {}", screenshot.display());
    println!("The calculator shows {answer}. The screenshot is {}", screenshot.display());
    Ok(())
}
