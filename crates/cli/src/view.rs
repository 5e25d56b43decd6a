//! `deskhand view`.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use clap::Args;
use deskhand_core::notice::Notice;
use deskhand_view::Invitation;

#[derive(Args)]
pub struct OpenView {
    /// Print the link, and open no browser
    #[arg(long)]
    no_open: bool,
}

impl OpenView {
    pub fn run(self) -> Result<()> {
        let invitations = Invitation::to_all().context("cannot look for running servers")?;
        let vnc = Notice::read_all("vnc")?;
        ensure!(
            !invitations.is_empty() || !vnc.is_empty(),
            "nothing to show: start `deskhand serve`, `run` or `toolset` with --view, as this user \
             and with the same HOME (a desktop with --vnc is listed from its first call on)"
        );
        let mut out = io::stdout();
        for Invitation { link, file } in &invitations {
            writeln!(out, "{link}")?;
            if !self.no_open && open::that_detached(file).is_err() {
                eprintln!("No browser could be started.");
            }
        }
        vnc.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        if !invitations.is_empty() {
            eprintln!("A link opens one page, once, within five minutes.");
        }
        Ok(())
    }
}
