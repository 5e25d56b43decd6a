//! Applications on a virtual desktop: finding, confining, starting and ending them.

mod buses;
mod caps;
mod catalogue;
mod entries;
mod failure;
mod folders;
mod keeper;
mod mounts;
mod presets;
mod reader;
pub mod sandbox;
mod session;
mod shares;
mod snaps;

use std::{cell::RefCell, path::PathBuf, rc::Rc, sync::Arc};

pub use buses::AccessibilityBus;
pub use caps::limit_slice;
use catalogue::Program;
use deskhand_atspi::BusFilter;
use deskhand_core::{
    ErrorKind, Result, ToolError,
    backend::{KeyFilter, Launcher, Launching, Sandbox, Service, Started},
    exposure::Exposure,
    protocol::{Launch, quote_start},
};
use failure::Launched;
pub use keeper::GRACE;
use reader::BusReader;
use session::Session;

use crate::{
    closer::{Closer, Lifelines},
    network::{Network, Policy},
};

/// The most programs that one desktop runs at a time.
const RUNNING: usize = 64;

/// The desktop that applications run on.
#[derive(Clone)]
pub struct Surroundings {
    /// As in `DISPLAY`.
    pub display: String,
    pub display_socket: PathBuf,
    pub display_process: u32,
    pub lifelines: Rc<Lifelines>,
    pub closer: Rc<RefCell<Closer>>,
}

/// The launcher of one desktop.
pub struct Apps {
    settings: Launching,
    /// Set up by the first launch, so that a desktop without one leaves no folder.
    session: Option<Session>,
    accessibility: Rc<RefCell<AccessibilityBus>>,
    /// `None` if applications have the whole network, or none of it.
    policy: Option<Arc<Policy>>,
    surroundings: Surroundings,
}

impl Apps {
    pub fn new(
        settings: &Launching,
        surroundings: Surroundings,
        accessibility: AccessibilityBus,
    ) -> Result<Self> {
        let mut policy = None;
        if settings.sandbox == Sandbox::On && !settings.offline {
            let arguments = settings.at_start.iter().flat_map(|launch| &launch.args);
            let named = arguments.flat_map(|argument| Service::resolve_argument(argument));
            policy = Some(Arc::new(Policy::new(named.chain(settings.allowed.clone()))?));
        }
        let accessibility = Rc::new(accessibility.into());
        Ok(Self { settings: settings.clone(), session: None, accessibility, policy, surroundings })
    }

    fn network(&self) -> Option<&Network> {
        self.session.as_ref()?.network()
    }

    /// Reads them over the bus that they are given.
    pub fn reader(&self) -> BusReader {
        BusReader(self.accessibility.clone())
    }

    /// Filters their keys over the same bus.
    pub fn key_filter(&self) -> impl KeyFilter + use<> {
        let bus = self.accessibility.clone();
        BusFilter::new(move || bus.borrow_mut().address_with_registry())
    }
}

/// Refuses settings that can never work.
pub fn prepare(settings: &Launching) -> Result<()> {
    shares::check(settings)?;
    settings.at_start.iter().try_for_each(|launch| resolve(settings, launch).map(drop))
}

fn can_run(settings: &Launching, program: &Program) -> bool {
    let mut needed = program.folder.iter().chain([&program.path]);
    if settings.sandbox == Sandbox::On {
        return needed.all(|path| mounts::shows(settings, path));
    }
    let exposure = Exposure::read();
    !needed.chain(&program.entry).any(|path| exposure.covers(path))
}

fn installed(settings: &Launching) -> Vec<String> {
    catalogue::list(|program| snaps::look_behind(program).is_ok_and(|it| can_run(settings, &it)))
}

fn resolve(settings: &Launching, launch: &Launch) -> Result<Program> {
    let name = quote_start(&launch.app, 100);
    let invalid = |why| ToolError::of(ErrorKind::Invalid, why);
    if launch.args.iter().any(|argument| argument.contains('\0')) {
        return Err(invalid("an argument holds a NUL character, which none can".into()));
    }
    let is_trusted = settings.sandbox == Sandbox::Off && launch.app.contains('/');
    let (mut is_installed, mut missing_snap) = (false, None);
    for program in catalogue::find(launch).map(snaps::look_behind) {
        match program {
            Ok(program) if is_trusted || can_run(settings, &program) => return Ok(program),
            Ok(_) => is_installed = true,
            Err(snap) => missing_snap = Some(snap),
        }
    }
    if !is_installed {
        let why = match missing_snap {
            Some(snap) => format!(
                "needs the snap {snap}, which is not installed (the user can run `sudo snap \
                 install {snap}`, or `deskhand setup` for a browser)"
            ),
            None => "is not installed (give a name alone, and any arguments apart from it)".into(),
        };
        let installed = installed(settings).join(", ");
        let message = format!("{name} {why}; the installed applications are {installed}");
        return Err(ToolError::of(ErrorKind::NotInstalled, message));
    }
    Err(invalid(match settings.sandbox {
        Sandbox::On => format!(
            "{name} cannot run confined: it is a Flatpak or a snap other than Firefox and \
             Chromium, or lies outside the system folders. The user can open its folder with \
             --share-read-only, or start Deskhand with --sandbox off"
        ),
        Sandbox::Off => format!(
            "{name} was found only in a folder where confined applications have been able to \
             write, so it is not run with the user's rights; give the program's full path to run \
             it all the same"
        ),
    }))
}

impl Launcher for Apps {
    fn installed(&mut self) -> Vec<String> {
        installed(&self.settings)
    }

    fn check(&mut self, launch: &Launch) -> Result<()> {
        resolve(&self.settings, launch).map(drop)
    }

    fn closed_services(&mut self, launch: &Launch) -> Vec<Service> {
        let Some(policy) = &self.policy else { return Vec::new() };
        let is_own = |service| self.network().is_some_and(|network| network.has_own(service));
        let named = launch.args.iter().filter_map(|argument| Service::in_argument(argument));
        named.filter(|&service| policy.closes(service) && !is_own(service)).collect()
    }

    fn open_service(&mut self, service: Service) {
        if let Some(policy) = &self.policy {
            policy.allow(service);
        }
        self.refresh();
    }

    fn refresh(&mut self) {
        if let Some(network) = self.network() {
            network.refresh();
        }
    }

    fn take_refusals(&mut self) -> Vec<Service> {
        self.policy.as_ref().map(|policy| policy.take_refusals()).unwrap_or_default()
    }

    fn start(&mut self, launch: &Launch) -> Result<Box<dyn Started>> {
        let Self { settings, session, accessibility, policy, surroundings } = self;
        let mut program = resolve(settings, launch)?;
        let mut accessibility = accessibility.borrow_mut();
        accessibility.complete()?;
        let session = match session {
            Some(session) => session,
            none => {
                none.insert(Session::open(settings, surroundings, &accessibility, policy.clone())?)
            }
        };
        if session.running() >= RUNNING {
            return Err(ToolError::new(format!("{RUNNING} programs are running; close one first")));
        }
        shares::check_unchanged(&session.folders.home)?;
        presets::prepare(&mut program, &session.folders.home);
        let report = session.start(&program)?;
        Ok(Box::new(Launched::new(report, settings, launch, &session.folders.home)))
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
