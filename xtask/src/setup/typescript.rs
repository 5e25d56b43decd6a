//! The TypeScript example, installed, built and linted in a copy under `target`.

use std::{fs, path::PathBuf, process::Command};

use anyhow::Result;
use rig::project;

use crate::{
    setup::{self, Package},
    shell,
};

const PACKAGES: &[Package] = &[("nodejs", "command -v node"), ("npm", "command -v npm")];

/// Builds the example for the tests. The compiler is also its type checker.
pub fn build() -> Result<()> {
    setup::packages(&[PACKAGES])?;
    fs::create_dir_all(copy())?;
    for entry in fs::read_dir(project::root().join("examples/typescript"))? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), copy().join(entry.file_name()))?;
        }
    }
    let stamp = copy().join("node_modules/installed.txt");
    let wanted = fs::read(copy().join("package-lock.json"))?;
    if !fs::read(&stamp).is_ok_and(|installed| installed == wanted) {
        eprintln!("Installing the TypeScript example's packages into {}", copy().display());
        in_copy("npm ci --no-audit --no-fund --ignore-scripts")?;
        fs::write(stamp, wanted)?;
    }
    in_copy("node_modules/.bin/tsc")
}

/// Checks the format and the lints of what [`build`] has copied. The same tools check the live
/// view's page, whose types are in JSDoc.
pub fn lint() -> Result<()> {
    in_copy("node_modules/.bin/biome ci --error-on-warnings")?;
    for (tool, arguments) in [("biome", &["ci", "--error-on-warnings"][..]), ("tsc", &[])] {
        let tool = copy().join("node_modules/.bin").join(tool);
        shell::run(Command::new("env").arg("--chdir=crates/view/web").arg(tool).args(arguments))?;
    }
    Ok(())
}

fn copy() -> PathBuf {
    project::target().join("typescript")
}

fn in_copy(command: &str) -> Result<()> {
    shell::run(Command::new("env").arg("--chdir").arg(copy()).args(command.split(' ')))
}
