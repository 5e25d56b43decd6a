//! Starting an application and waiting for its window.

use std::{
    process::ExitStatus,
    time::{Duration, Instant},
};

use deskhand_protocol::{Launch, Tool, quote_start};

use super::{Operator, able};
use crate::{
    Result, ToolError,
    backend::{Launcher, Progress},
    settle::Rest,
};

/// How long an application may take to draw a window.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long a running application may take to open a window for a program that handed over to it.
const HANDOVER: Duration = Duration::from_millis(500);

enum Start {
    Window,
    Exit(ExitStatus),
}

impl Operator {
    /// Starts the applications that come with the desktop.
    pub fn launch_at_start(&mut self) -> Result<()> {
        for launch in self.options.launching.at_start.clone() {
            let said = self.launch(&launch).map_err(|error| error.and("--launch asked for it"))?;
            self.news.waiting.push(said);
        }
        Ok(())
    }

    pub(super) fn list_applications(&mut self) -> Result<String> {
        let names = self.launcher()?.installed().join("\n");
        Ok(format!("Installed applications; other installed programs can be named too:\n{names}"))
    }

    pub(super) fn launch(&mut self, launch: &Launch) -> Result<String> {
        self.get_ready()?;
        let (before, end) = (self.window_ids()?, Instant::now() + PATIENCE);
        self.launcher()?.start(launch)?;
        let start = self.watch_for(PATIENCE, |it| {
            Ok(match it.launcher()?.progress() {
                _ if it.has_new_window(&before)? => Some(Start::Window),
                Progress::Ended(status) => Some(Start::Exit(status)),
                Progress::Running => None,
            })
        })?;
        let name = quote_start(&launch.app, 100);
        let said = match start {
            Some(Start::Exit(status)) if !status.success() => {
                let why = format!("{name} ended before it opened a window ({status})");
                return Err(ToolError::new(why).and("check its arguments"));
            }
            Some(Start::Exit(status)) if !self.hands_over(&before)? => format!(
                "{name} ended without opening a window ({status}); if it was running already, see \
                 that window."
            ),
            Some(_) => format!("Launched {name}."),
            None => {
                let why = format!("{name} is running, but has opened no window in {PATIENCE:?}");
                return Err(ToolError::new(why).and("take a screenshot later"));
            }
        };
        // A window opens long before a large application attends to it.
        loop {
            self.settler.stir();
            if self.settle()? != Rest::Unresponsive || Instant::now() >= end {
                return Ok(format!("{said} {}", self.launcher()?.surroundings()));
            }
        }
    }

    /// Whether another process opens a window in the program's place.
    fn hands_over(&mut self, before: &[u64]) -> Result<bool> {
        Ok(self.watch_for(HANDOVER, |it| Ok(it.has_new_window(before)?.then_some(())))?.is_some())
    }

    fn has_new_window(&mut self, before: &[u64]) -> Result<bool> {
        let new = self.window_ids()?.into_iter().filter(|id| !before.contains(id));
        Ok(!self.describe_windows(new)?.is_empty())
    }

    fn launcher(&mut self) -> Result<&mut (dyn Launcher + 'static)> {
        able(&mut self.parts.abilities.launcher, Tool::Launch)
    }
}
