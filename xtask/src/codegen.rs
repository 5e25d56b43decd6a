//! `cargo xtask codegen`: rewrites the generated files.

use std::fs;

use anyhow::Result;
use rig::project;

use crate::{keysyms, setup};

const KEY_NAMES: &str = "crates/keys/src/generated.rs";
const TOOL_REFERENCE: &str = "docs/tools.md";

pub fn run() -> Result<()> {
    setup::packages(&[&[("x11proto-dev", "test -f /usr/include/X11/keysymdef.h")]])?;
    for (path, contents) in
        [(KEY_NAMES, keysyms::source()?), (TOOL_REFERENCE, deskhand_protocol::reference())]
    {
        fs::write(project::root().join(path), contents)?;
        println!("Wrote {path}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    // The key names have no such test: they follow the headers, which differ between systems.
    #[test]
    fn the_tool_reference_is_fresh() {
        let written = fs::read_to_string(project::root().join(TOOL_REFERENCE)).unwrap();
        assert!(written == deskhand_protocol::reference(), "run `cargo xtask codegen`");
    }
}
