//! Why a program failed, as far as confinement is to blame.

use std::path::Path;

use deskhand_core::{
    backend::{Launching, Progress, Sandbox, Started},
    protocol::Launch,
};

use super::{keeper::Report, mounts};

/// What Chromium, Electron and bubblewrap print when they cannot make a sandbox inside ours.
const NO_INNER_SANDBOX: [&str; 4] =
    ["No usable sandbox", "SUID sandbox helper", "Failed to move to new namespace", "bwrap: "];

/// A program that was started.
pub struct Launched {
    report: Report,
    /// `None` if it is not confined.
    confinement: Option<Confinement>,
}

struct Confinement {
    /// The number of the first argument that names a file which the program cannot see.
    hidden_argument: Option<usize>,
}

impl Launched {
    pub fn new(report: Report, settings: &Launching, launch: &Launch, home: &Path) -> Self {
        let is_hidden = |argument: &String| {
            let path = Path::new(argument.strip_prefix("file://").unwrap_or(argument));
            path.is_absolute()
                && path.exists()
                && !path.starts_with(home)
                && !mounts::shows(settings, path)
        };
        let hidden_argument = launch.args.iter().position(is_hidden).map(|index| index + 1);
        let confinement =
            (settings.sandbox == Sandbox::On).then_some(Confinement { hidden_argument });
        Self { report, confinement }
    }
}

impl Started for Launched {
    fn progress(&mut self) -> Progress {
        let Some(exit) = self.report.exit() else { return Progress::Running };
        let explanation = self.confinement.as_ref().map(|it| it.explain(&exit.last_output));
        Progress::Ended { status: exit.status, last_output: exit.last_output, explanation }
    }
}

impl Confinement {
    fn explain(&self, last_output: &str) -> String {
        if NO_INNER_SANDBOX.iter().any(|sign| last_output.contains(sign)) {
            return "confinement is the cause: a sandbox could not be set up for it on this machine. \
                    The user can run `deskhand setup`, or start Deskhand with --sandbox off"
                .into();
        }
        match self.hidden_argument {
            Some(number) => format!(
                "confinement hides the file that its argument {number} names. The user can open that \
                 folder to applications with --share"
            ),
            None => {
                "it ran confined, so it saw none of the user's folders but those given to --share"
                    .into()
            }
        }
    }
}
