//! `deskhand completions` and `deskhand man`: the flags, for a shell and for `man`.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use clap::{Args, Command};
use clap_complete::Shell;

#[derive(Args)]
pub struct Completions {
    /// The shell to complete in
    #[arg(ignore_case = true)]
    shell: Shell,
}

#[derive(Args)]
pub struct Man {
    /// Where to write them, such as ~/.local/share/man/man1
    folder: PathBuf,
}

impl Completions {
    pub fn run(self, mut command: Command) -> Result<()> {
        // `generate` would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "deskhand", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}

impl Man {
    pub fn run(self, command: Command) -> Result<()> {
        fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(command, &self.folder))
            .with_context(|| format!("cannot write to {}", self.folder.display()))
    }
}
