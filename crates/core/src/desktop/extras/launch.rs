//! Starting an application and waiting for its window.

use std::time::{Duration, Instant};

use deskhand_protocol::{Launch, Tool, quote_start};

use super::{Operator, able};
use crate::{
    Result, ToolError,
    backend::{Launcher, Progress, Service, Started},
    settle::Rest,
};

/// How long an application may take to draw a window.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long the first call waits for the applications that come with the desktop.
const PATIENCE_AT_START: Duration = Duration::from_secs(5);
/// How long a running application may take to open a window for a program that handed over to it.
const HANDOVER: Duration = Duration::from_millis(500);
/// Lines of a failed program's output that its error shows, and characters of each.
const OUTPUT_LINES: usize = 8;
const OUTPUT_WIDTH: usize = 400;

/// What the model has yet to hear about the applications that come with the desktop.
#[derive(Default)]
pub struct AtStart {
    /// It fails the first action, which was meant for the application.
    failure: Option<ToolError>,
    /// Those that had no window in time.
    slow: Vec<Program>,
}

struct Program {
    /// In quotes.
    name: String,
    started: Box<dyn Started>,
}

enum Start {
    /// With the sentence that says so.
    Done(String),
    Slow(Program),
}

impl Operator {
    /// Starts the applications that come with the desktop. The desktop stays, whatever they do.
    pub fn launch_at_start(&mut self) {
        let end = Instant::now() + PATIENCE_AT_START;
        for launch in self.options.launching.at_start.clone() {
            match self.start(&launch, end) {
                Ok(Start::Done(said)) => self.news.waiting.push(said),
                Ok(Start::Slow(program)) => {
                    let name = &program.name;
                    self.news
                        .waiting
                        .push(format!("{name} is still starting, and has no window yet."));
                    self.at_start.slow.push(program);
                }
                Err(error) => {
                    let whose =
                        "--launch asked for it, and this call did nothing; the desktop is open";
                    self.at_start.failure.get_or_insert(error.and(whose));
                }
            }
        }
    }

    /// Comes before every action.
    pub fn prepare_applications(&mut self) -> Result<()> {
        if let Some(launcher) = &mut self.parts.abilities.launcher {
            self.cx.granted.drain(..).for_each(|service| launcher.open_service(service));
            launcher.refresh();
        }
        self.at_start.failure.take().map_or(Ok(()), Err)
    }

    /// The services that `launches` name, and that are closed to applications.
    pub fn closed_services(&mut self, launches: &[Launch]) -> Result<Vec<Service>> {
        let launcher = self.launcher()?;
        let mut services: Vec<_> =
            launches.iter().flat_map(|launch| launcher.closed_services(launch)).collect();
        services.sort();
        services.dedup();
        Ok(services)
    }

    /// Notes the connections that were refused, and the slow starts that have failed.
    pub(super) fn tell_of_applications(&mut self) {
        let Some(launcher) = &mut self.parts.abilities.launcher else { return };
        let refused = launcher.take_refusals();
        if !refused.is_empty() {
            self.note(format!(
                "An application was refused a connection to {}: this machine's own services are \
                 closed to applications. To ask the user, launch the browser with that address. {}.",
                Service::list(&refused, " and "),
                Service::how_to_allow(&refused),
            ));
        }
        self.at_start.slow.retain_mut(|program| {
            let Progress::Ended { status, .. } = program.started.progress() else { return true };
            let name = &program.name;
            self.notes.push(format!("{name}, which --launch started, has ended ({status})."));
            false
        });
    }

    pub(super) fn list_applications(&mut self) -> Result<String> {
        let names = self.launcher()?.installed().join("\n");
        Ok(format!("Installed applications; other installed programs can be named too:\n{names}"))
    }

    pub(super) fn launch(&mut self, launch: &Launch) -> Result<String> {
        match self.start(launch, Instant::now() + PATIENCE)? {
            Start::Done(said) => Ok(said),
            Start::Slow(Program { name, .. }) => {
                let why = format!("{name} is running, but has opened no window in {PATIENCE:?}");
                Err(ToolError::new(why).and("take a screenshot later"))
            }
        }
    }

    fn start(&mut self, launch: &Launch, end: Instant) -> Result<Start> {
        self.get_ready()?;
        let (before, name) = (self.window_ids()?, quote_start(&launch.app, 100));
        let mut started = self.launcher()?.start(launch)?;
        let progress = self.watch_for(end.saturating_duration_since(Instant::now()), |it| {
            Ok(match started.progress() {
                _ if it.has_new_window(&before)? => Some(Progress::Running),
                Progress::Running => None,
                ended => Some(ended),
            })
        })?;
        let said = match progress {
            None => return Ok(Start::Slow(Program { name, started })),
            Some(Progress::Ended { status, last_output, explanation }) if !status.success() => {
                let why = format!("{name} ended before it opened a window ({status})");
                let error = explanation.into_iter().fold(ToolError::new(why), ToolError::and);
                return Err(with_output(error, &last_output));
            }
            Some(Progress::Ended { status, .. }) if !self.hands_over(&before)? => format!(
                "{name} ended without opening a window ({status}); if it was running already, see \
                 that window."
            ),
            Some(_) => format!("Launched {name}."),
        };
        // A window opens long before a large application attends to it.
        loop {
            self.settler.stir();
            if self.settle()? != Rest::Unresponsive || Instant::now() >= end {
                return Ok(Start::Done(format!("{said} {}", self.launcher()?.surroundings())));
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

fn with_output(error: ToolError, output: &str) -> ToolError {
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    if lines.is_empty() {
        return error;
    }
    let last = lines[lines.len().saturating_sub(OUTPUT_LINES)..].iter();
    let quoted: Vec<_> = last.map(|line| quote_start(line, OUTPUT_WIDTH)).collect();
    error.with_detail(format!("Its last messages:\n{}", quoted.join("\n")))
}
