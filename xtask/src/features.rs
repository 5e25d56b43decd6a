//! Builds the binary with each set of backends, and checks what it then offers.

use std::fs;

use anyhow::{Result, ensure};
use rig::project;

use crate::shell;

/// The backend in `crates/backend-NAME` is behind the cargo feature `NAME`.
pub fn check_each_set() -> Result<()> {
    let mut backends = Vec::new();
    for entry in fs::read_dir(project::root().join("crates"))? {
        let folder = entry?.file_name().to_string_lossy().into_owned();
        backends.extend(folder.strip_prefix("backend-").map(str::to_owned));
    }
    backends.sort();
    ensure!(!backends.is_empty(), "there is no crates/backend-*");

    for set in 0..1 << backends.len() {
        let is_chosen = |index: &usize| set >> index & 1 == 1;
        let chosen: Vec<_> = (0..backends.len()).filter(is_chosen).map(|i| &*backends[i]).collect();
        let flags = format!("--no-default-features --features={}", chosen.join(","));
        shell::cargo(&format!("clippy --locked --package deskhand {flags} -- --deny warnings"))?;
        check_build(&flags, &chosen, &backends)?;
    }
    check_build("", &backends.iter().map(String::as_str).collect::<Vec<_>>(), &backends)
}

fn check_build(flags: &str, expected: &[&str], backends: &[String]) -> Result<()> {
    shell::cargo(&format!("build --locked --package deskhand {flags}"))?;
    let offer = if expected.is_empty() { "none".into() } else { expected.join(", ") };
    let refusal = refusal_of("unknown")?;
    ensure!(refusal.contains(&format!("(it has: {offer})")), "expected {offer}: {refusal}");
    for absent in backends.iter().filter(|backend| !expected.contains(&backend.as_str())) {
        let refusal = refusal_of(absent)?;
        ensure!(refusal.contains(&format!("cargo feature `{absent}`")), "no remedy in: {refusal}");
    }
    Ok(())
}

/// What the binary says when asked for a backend that it lacks.
fn refusal_of(backend: &str) -> Result<String> {
    let mut deskhand = project::bare(project::target().join("debug/deskhand"));
    let output = deskhand.args(["serve", "--backend", backend]).output()?;
    ensure!(!output.status.success(), "--backend {backend} was accepted");
    Ok(String::from_utf8(output.stderr)?)
}
