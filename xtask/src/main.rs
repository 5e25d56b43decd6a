//! The project's own commands, run as `cargo xtask COMMAND`.

mod keysyms;

fn main() -> anyhow::Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/keys/src/generated.rs");
    Ok(std::fs::write(path, keysyms::source()?)?)
}
