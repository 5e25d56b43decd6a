//! Applications on a virtual desktop: finding, confining, starting and ending them.

mod buses;
mod catalogue;
mod entries;
mod folders;
mod keeper;
mod mounts;
mod presets;
mod reader;
mod sandbox;
mod session;
mod shield;

use std::{cell::RefCell, path::PathBuf, rc::Rc};

pub use buses::AccessibilityBus;
use catalogue::Program;
use deskhand_core::{
    ErrorKind, Result, ToolError,
    backend::{Launcher, Launching, Progress, Sandbox},
    protocol::{Launch, quote_start},
};
use reader::BusReader;
use session::Session;

use crate::xvfb::Xvfb;

/// The most programs that one desktop runs at a time.
const RUNNING: usize = 64;

/// The launcher of one desktop.
pub struct Apps {
    settings: Launching,
    /// The display's name and socket.
    display: (String, PathBuf),
    /// Set up by the first launch, so that a desktop without one leaves no folder.
    session: Option<Session>,
    accessibility: Rc<RefCell<AccessibilityBus>>,
}

impl Apps {
    pub fn new(settings: &Launching, xvfb: &Xvfb, accessibility: AccessibilityBus) -> Self {
        let display = (xvfb.address.display.clone(), xvfb.socket.clone());
        let accessibility = Rc::new(accessibility.into());
        Self { settings: settings.clone(), display, session: None, accessibility }
    }

    /// Reads them over the bus that they are given.
    pub fn reader(&self) -> BusReader {
        BusReader(self.accessibility.clone())
    }
}

/// Refuses settings that can never work.
pub fn prepare(settings: &Launching) -> Result<()> {
    if settings.sandbox == Sandbox::On {
        mounts::check(settings)?;
    }
    settings.at_start.iter().try_for_each(|launch| resolve(settings, launch).map(drop))
}

fn can_run(settings: &Launching, program: &Program) -> bool {
    let mut needed = program.folder.iter().chain([&program.path]);
    settings.sandbox == Sandbox::Off || needed.all(|path| mounts::shows(settings, path))
}

fn installed(settings: &Launching) -> Vec<String> {
    catalogue::list(|program| can_run(settings, &program))
}

fn resolve(settings: &Launching, launch: &Launch) -> Result<Program> {
    let name = quote_start(&launch.app, 100);
    let invalid = |why| ToolError::of(ErrorKind::Invalid, why);
    if launch.args.iter().any(|argument| argument.contains('\0')) {
        return Err(invalid("an argument holds a NUL character, which none can".into()));
    }
    let mut programs = catalogue::find(launch).peekable();
    if programs.peek().is_none() {
        let installed = installed(settings).join(", ");
        return Err(invalid(format!(
            "{name} is not installed (give a name alone, and any arguments apart from it); the \
             installed applications are {installed}"
        )));
    }
    programs.find(|program| can_run(settings, program)).ok_or_else(|| {
        invalid(format!(
            "{name} cannot run confined: it is a snap or a Flatpak, or lies outside the system \
             folders. The user can open its folder with --share-read-only, or start Deskhand with \
             --sandbox off"
        ))
    })
}

impl Launcher for Apps {
    fn installed(&mut self) -> Vec<String> {
        installed(&self.settings)
    }

    fn check(&mut self, launch: &Launch) -> Result<()> {
        resolve(&self.settings, launch).map(drop)
    }

    fn start(&mut self, launch: &Launch) -> Result<()> {
        let mut program = resolve(&self.settings, launch)?;
        let mut accessibility = self.accessibility.borrow_mut();
        accessibility.complete()?;
        let session = match &mut self.session {
            Some(session) => session,
            none => none.insert(Session::open(&self.settings, &self.display, &accessibility)?),
        };
        if session.running() >= RUNNING {
            return Err(ToolError::new(format!("{RUNNING} programs are running; close one first")));
        }
        presets::prepare(&mut program, &session.folders.home);
        session.start(&program)
    }

    fn progress(&mut self) -> Progress {
        self.session.as_mut().map_or(Progress::Running, Session::progress)
    }

    fn surroundings(&self) -> String {
        let Some(Session { folders, .. }) = &self.session else { return String::new() };
        let mut text =
            format!("Its home is {}, and files saved there are kept.", folders.home.display());
        if self.settings.sandbox == Sandbox::On {
            let Launching { shared, shared_read_only, .. } = &self.settings;
            text += " Of the user's folders it sees";
            let open = shared.iter().map(|path| format!(" {}", path.display()));
            let read_only =
                shared_read_only.iter().map(|it| format!(" {} (read-only)", it.display()));
            let all = open.chain(read_only).collect::<Vec<_>>().join(",");
            text += &format!("{}.", if all.is_empty() { " none" } else { &all });
        }
        text
    }
}
