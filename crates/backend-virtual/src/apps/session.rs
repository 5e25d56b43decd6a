//! What the applications of one desktop have in common: folders, environment, bus and sandbox.

use std::{env, ffi::OsString, fs, sync::Arc};

use deskhand_core::{
    Result,
    backend::{Launching, Sandbox},
    exposure::Exposure,
};

use super::{
    AccessibilityBus, Surroundings, buses,
    catalogue::{self, Program},
    folders::Folders,
    keeper::{Keeper, Report},
    mounts,
    sandbox::{self, Bubblewrap},
    shares,
};
use crate::{
    network::{Network, Policy},
    process,
};

const FIXED: &[(&str, &str)] = &[
    ("LANG", "C.UTF-8"),
    ("XDG_SESSION_TYPE", "x11"),
    ("GDK_BACKEND", "x11"),
    ("QT_QPA_PLATFORM", "xcb"),
    // With no GPU, this starts GTK 4 seconds sooner than emulated OpenGL.
    ("GSK_RENDERER", "cairo"),
    // No daemons for settings or file systems.
    ("GSETTINGS_BACKEND", "keyfile"),
    ("GIO_USE_VFS", "local"),
    // Chromium, Firefox and Qt tell what they show only when asked to.
    ("ACCESSIBILITY_ENABLED", "1"),
    ("GNOME_ACCESSIBILITY", "1"),
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
];
/// Root with no capabilities cannot nest the namespaces of Firefox's and WebKit's own sandboxes.
const CONFINED_AS_ROOT: &[(&str, &str)] =
    &[("MOZ_ASSUME_USER_NS", "0"), ("WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS", "1")];
/// The only variables of ours that applications get.
const INHERITED: &[&str] = &["USER", "LOGNAME", "SHELL", "TZ"];

/// Fields end in this order: the folders are tidied once nothing uses them.
pub struct Session {
    /// The bus and the applications.
    keepers: Vec<Keeper>,
    bus_address: String,
    sandbox: Option<Bubblewrap>,
    variables: Vec<(&'static str, OsString)>,
    surroundings: Surroundings,
    pub folders: Folders,
}

impl Session {
    pub fn open(
        settings: &Launching,
        surroundings: &Surroundings,
        accessibility: &AccessibilityBus,
        policy: Option<Arc<Policy>>,
    ) -> Result<Self> {
        let confined = settings.sandbox == Sandbox::On;
        shares::check(settings)?;
        let folders = Folders::create(settings.home.as_deref())?;
        let (mut sandbox, mut runtime) = (None, folders.runtime.clone());
        if confined {
            sandbox =
                Some(Bubblewrap::new(settings, surroundings, &folders, accessibility, policy)?);
            runtime = sandbox::runtime_folder();
        }
        let exposure = Exposure::read();
        let path = catalogue::search_path().filter(|folder| {
            if confined { mounts::shows(settings, folder) } else { !exposure.covers(folder) }
        });
        let bus_address = buses::address(&runtime.join("bus"));
        let mut variables = vec![
            ("PATH", env::join_paths(path).unwrap_or_default()),
            ("HOME", folders.home.clone().into()),
            ("DISPLAY", surroundings.display.clone().into()),
            ("XDG_CACHE_HOME", runtime.join("cache").into()),
            ("XDG_RUNTIME_DIR", runtime.into()),
            ("DBUS_SESSION_BUS_ADDRESS", bus_address.clone().into()),
            ("AT_SPI_BUS_ADDRESS", accessibility.address().into()),
        ];
        let as_root = confined && rustix::process::geteuid().is_root();
        let fixed = FIXED.iter().chain(if as_root { CONFINED_AS_ROOT } else { &[] });
        variables.extend(fixed.map(|&(name, value)| (name, value.into())));
        variables.extend(INHERITED.iter().filter_map(|&name| Some((name, env::var_os(name)?))));

        let surroundings = surroundings.clone();
        let mut session =
            Self { keepers: Vec::new(), bus_address, sandbox, variables, surroundings, folders };
        buses::mask_services(&session.folders.runtime)?;
        session.ensure_bus()?;
        let Self { folders, surroundings, .. } = &session;
        surroundings.closer.borrow_mut().stand_by(&folders.home, &folders.locks())?;
        tracing::info!("applications have their home in {}", folders.home.display());
        Ok(session)
    }

    /// Starts the bus unless it is running. As the first to run, it also shows whether the sandbox
    /// can be had.
    fn ensure_bus(&mut self) -> Result<()> {
        let socket = self.folders.runtime.join("bus");
        if buses::answers(&socket)? {
            return Ok(());
        }
        _ = fs::remove_file(&socket);
        let (mut bus, mut report) = self.spawn(&buses::session(&self.bus_address)?)?;
        if !buses::listens(&socket, || bus.has_ended())? {
            let said = report.exit().map(|exit| exit.last_output).unwrap_or_default();
            return Err(match said.lines().find(|line| line.starts_with("bwrap: ")) {
                Some(complaint) => sandbox::refused_by_system(complaint),
                None => buses::does_not_start(),
            });
        }
        self.keepers.push(bus);
        Ok(())
    }

    pub fn start(&mut self, program: &Program) -> Result<Report> {
        self.ensure_bus()?;
        let (keeper, report) = self.spawn(program)?;
        self.surroundings.closer.borrow_mut().watch(keeper.id());
        self.keepers.push(keeper);
        Ok(report)
    }

    pub fn running(&mut self) -> usize {
        self.keepers.retain_mut(|keeper| !keeper.has_ended());
        self.keepers.len()
    }

    pub fn network(&self) -> Option<&Network> {
        self.sandbox.as_ref()?.network.as_ref()
    }

    fn spawn(&mut self, program: &Program) -> Result<(Keeper, Report)> {
        let (home, lifeline) = (&self.folders.home, &self.surroundings.lifelines.applications);
        if let Some(sandbox) = &mut self.sandbox {
            return sandbox.spawn(program, &self.variables, home, lifeline);
        }
        let mut command = process::command(&program.path);
        command.args(&program.arguments).envs(self.variables.clone()).current_dir(home);
        program.surround(&mut command);
        Keeper::spawn(command, lifeline, || Ok(()))
    }
}

impl Drop for Session {
    /// All of them tidy up at the same time.
    fn drop(&mut self) {
        self.keepers.iter_mut().for_each(Keeper::ask_to_end);
    }
}
