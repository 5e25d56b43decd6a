//! `deskhand doctor`.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use clap::Args;
use deskhand_core::backend::{Options, Registration};

use crate::host::HostFlags;

#[derive(Args)]
pub struct Doctor {
    /// Check only this backend, and fail unless it works
    #[arg(long, env = "DESKHAND_BACKEND", value_name = "NAME")]
    backend: Option<String>,

    #[command(flatten)]
    host: HostFlags,
}

impl Doctor {
    /// Succeeds if any of the backends works: few machines are meant for both.
    pub fn run(self) -> Result<()> {
        let mut options = Options::default();
        self.host.apply(&mut options)?;
        let backends = match self.backend.filter(|name| !name.trim().is_empty()) {
            Some(name) => vec![Registration::find(&name)?],
            None => Registration::all(),
        };
        let (mut out, mut any_works) = (io::stdout(), false);
        for backend in backends {
            let findings = (backend.examine)(&options);
            let works = findings.iter().all(|it| it.result.is_ok() || !it.essential);
            writeln!(out, "{}: {}", backend.name, if works { "ready" } else { "not ready" })?;
            for finding in findings {
                let (mark, text) = match finding.result {
                    Ok(found) => ("ok", found),
                    Err(error) if finding.essential => ("FAIL", error.to_string()),
                    Err(error) => ("warn", error.to_string()),
                };
                writeln!(out, "  {mark:4}  {}: {text}", finding.subject)?;
            }
            any_works |= works;
        }
        ensure!(any_works, "no backend that was checked is ready");
        Ok(())
    }
}
