//! What the applications of one desktop have in common: folders, environment, bus and sandbox.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, Seek},
    path::PathBuf,
    process::Command,
};

use deskhand_core::{
    Result,
    backend::{Launching, Progress, Sandbox},
};

use super::{
    AccessibilityBus, buses,
    catalogue::{self, Program},
    folders::Folders,
    keeper::Keeper,
    mounts,
    sandbox::{self, Bubblewrap},
};
use crate::process;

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
/// The only variables of ours that applications get.
const INHERITED: &[&str] = &["USER", "LOGNAME", "SHELL", "TZ"];

/// Fields end in this order: the folders are tidied once nothing uses them.
pub struct Session {
    /// The bus and the applications, the latest last.
    keepers: Vec<Keeper>,
    bus_address: String,
    sandbox: Option<Bubblewrap>,
    variables: Vec<(&'static str, OsString)>,
    pub folders: Folders,
}

impl Session {
    pub fn open(
        settings: &Launching,
        (display, socket): &(String, PathBuf),
        accessibility: &AccessibilityBus,
    ) -> Result<Self> {
        let confined = settings.sandbox == Sandbox::On;
        let folders = Folders::create(settings.home.as_deref())?;
        let sandbox = confined.then(|| Bubblewrap::new(settings, &folders, socket, accessibility));
        let sandbox = sandbox.transpose()?;
        let (display, runtime) = match &sandbox {
            Some(sandbox) => (sandbox.display.clone(), sandbox::runtime_folder()),
            None => (display.clone(), folders.runtime.clone()),
        };
        let path = catalogue::search_path().filter(|it| !confined || mounts::shows(settings, it));
        let bus = buses::address(&runtime.join("bus"));
        let mut variables = vec![
            ("PATH", env::join_paths(path).unwrap_or_default()),
            ("HOME", folders.home.clone().into()),
            ("DISPLAY", display.into()),
            ("XDG_CACHE_HOME", runtime.join("cache").into()),
            ("XDG_RUNTIME_DIR", runtime.into()),
            ("DBUS_SESSION_BUS_ADDRESS", bus.clone().into()),
            ("AT_SPI_BUS_ADDRESS", accessibility.address().into()),
        ];
        variables.extend(FIXED.iter().map(|&(name, value)| (name, value.into())));
        if confined && rustix::process::geteuid().is_root() {
            // Root with no capabilities cannot nest the namespaces of Firefox's own sandbox.
            variables.push(("MOZ_ASSUME_USER_NS", "0".into()));
        }
        variables.extend(INHERITED.iter().filter_map(|&name| Some((name, env::var_os(name)?))));
        let mut session =
            Self { keepers: Vec::new(), bus_address: bus, sandbox, variables, folders };
        buses::mask_services(&session.folders.runtime)?;
        session.ensure_bus()?;
        tracing::info!("applications have their home in {}", session.folders.home.display());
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
        let mut command = self.command(&buses::session(&self.bus_address)?);
        let mut log = process::memory_file(b"")?;
        command.stderr(log.try_clone()?);
        let mut bus = self.spawn(command)?;
        if !buses::listens(&socket, || bus.has_ended())? {
            let said = log.rewind().and_then(|()| io::read_to_string(log)).unwrap_or_default();
            return Err(match said.lines().find_map(|line| line.strip_prefix("bwrap: ")) {
                Some(reason) => sandbox::refused_by_system(reason),
                None => buses::does_not_start(),
            });
        }
        self.keepers.push(bus);
        Ok(())
    }

    pub fn start(&mut self, program: &Program) -> Result<()> {
        self.ensure_bus()?;
        let keeper = self.spawn(self.command(program))?;
        self.keepers.push(keeper);
        Ok(())
    }

    pub fn progress(&mut self) -> Progress {
        self.keepers.last_mut().map_or(Progress::Running, Keeper::progress)
    }

    pub fn running(&mut self) -> usize {
        self.keepers.retain_mut(|keeper| !keeper.has_ended());
        self.keepers.len()
    }

    fn command(&self, program: &Program) -> Command {
        let mut command = match &self.sandbox {
            Some(sandbox) => sandbox.command(program),
            None => process::command(&program.path),
        };
        command.args(&program.arguments).envs(self.variables.clone());
        command.current_dir(&self.folders.home);
        if self.sandbox.is_none() {
            program.surround(&mut command);
        }
        command
    }

    fn spawn(&self, command: Command) -> Result<Keeper> {
        Keeper::spawn(command, self.sandbox.as_ref().map(|sandbox| sandbox.shield))
    }
}

impl Drop for Session {
    /// All of them tidy up at the same time.
    fn drop(&mut self) {
        self.keepers.iter_mut().for_each(Keeper::ask_to_end);
    }
}
