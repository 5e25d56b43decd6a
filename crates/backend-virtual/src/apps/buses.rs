//! The two D-Bus daemons of a desktop.

use std::{
    fs,
    io::{self, Read, Write},
    os::{
        fd::AsRawFd,
        unix::{ffi::OsStrExt, net::UnixStream},
    },
    path::{Path, PathBuf},
    rc::Rc,
    time::Duration,
};

use deskhand_core::{Result, ToolError, system_programs};
use rustix::{
    fs::{Mode, OFlags},
    net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType},
};

use super::catalogue::Program;
use crate::{
    closer::Lifelines,
    lifeline::Lifeline,
    process::{self, Process},
    socket_folder::SocketFolder,
    xvfb::Xvfb,
};

/// How long a daemon that is listening may take to answer.
const PATIENCE: Duration = Duration::from_secs(10);
/// Where distributions keep the registry, without which GTK 4 and Qt tell nothing.
const REGISTRIES: &[&str] = &[
    "/usr/libexec/at-spi2-registryd",
    "/usr/lib/at-spi2-core/at-spi2-registryd",
    "/usr/lib/at-spi2-registryd",
];
/// Services that would stall an application, prompt for a password or replace our other bus.
const UNWANTED: &[&str] =
    &["org.a11y.Bus", "org.freedesktop.portal.Desktop", "org.freedesktop.secrets"];

/// The bus on which applications tell what they show, be they launched or started from a shell.
///
/// It runs outside the sandbox, to count processes as the display does. So it starts no services.
pub struct AccessibilityBus {
    socket: PathBuf,
    display: String,
    registry: Option<Process>,
    /// A desktop works without it, until something is launched.
    daemon: Option<Process>,
    restarted: bool,
    lifelines: Rc<Lifelines>,
    /// A sandbox has the whole of it, and so also the socket of a daemon that is started again.
    folder: SocketFolder,
}

impl AccessibilityBus {
    /// Starts it beside the display's socket, and does not wait for it.
    pub fn start(xvfb: &Xvfb, lifelines: Rc<Lifelines>) -> Result<Self> {
        let folder = SocketFolder::create_in(xvfb.folder_for_sockets())?;
        let socket = folder.0.join("bus");
        let display = xvfb.address.display.clone();
        let daemon = start_daemon(&socket, &lifelines.display).ok();
        Ok(Self { socket, display, registry: None, daemon, restarted: false, lifelines, folder })
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder.0
    }

    pub(super) fn processes(&self) -> impl Iterator<Item = u32> {
        self.daemon.iter().chain(&self.registry).map(|process| process.0.id())
    }

    pub fn address(&self) -> String {
        address(&self.socket)
    }

    /// Waits for a daemon that has only just been started.
    pub(super) fn await_socket(&mut self) -> Result<()> {
        let daemon = self.daemon.as_mut().ok_or_else(does_not_start)?;
        process::comes_up(|| Ok(self.socket.exists()), || daemon.has_ended()).map(drop)
    }

    /// Whether `application` may have been on a bus that has since been replaced.
    pub(super) fn has_lost(&self, application: u32) -> bool {
        let replaced = self.daemon.as_ref().filter(|_| self.restarted);
        let times = replaced.and_then(|it| start_time(application).zip(start_time(it.0.id())));
        times.is_some_and(|(application, daemon)| application < daemon)
    }

    fn is_up(&mut self) -> Result<bool> {
        listens(&self.socket, || self.daemon.as_mut().is_none_or(Process::has_ended))
    }

    /// Waits for it, starts it again if it has ended, and adds the registry.
    pub(super) fn complete(&mut self) -> Result<()> {
        if !self.is_up()? {
            (self.registry, self.daemon, self.restarted) = (None, None, true);
            _ = fs::remove_file(&self.socket);
            self.daemon = start_daemon(&self.socket, &self.lifelines.display).ok();
            self.is_up()?.then_some(()).ok_or_else(does_not_start)?;
        }
        self.add_registry()
    }

    /// Its address, if it runs. Applications that were started from a shell need the registry too.
    pub(super) fn address_with_registry(&mut self) -> Option<String> {
        self.await_socket().ok()?;
        if self.daemon.as_mut().is_none_or(Process::has_ended) {
            return None;
        }
        self.add_registry().ok().map(|()| self.address())
    }

    fn add_registry(&mut self) -> Result<()> {
        if self.registry.as_mut().is_none_or(Process::has_ended)
            && let Some(program) = REGISTRIES.iter().find(|path| Path::new(path).exists())
        {
            let mut command = process::command(program);
            command.env("AT_SPI_BUS_ADDRESS", self.address()).env("DISPLAY", &self.display);
            self.registry = Some(Process::spawn(command, &self.lifelines.display)?);
        }
        Ok(())
    }
}

fn start_daemon(socket: &Path, lifeline: &Lifeline) -> Result<Process> {
    let mut command = process::command("dbus-daemon");
    command.args(["--nofork", "--nosyslog", "--config-file=/dev/stdout", "--address"]);
    command.arg(address(socket));
    // It closes its standard input, and prints nothing.
    command.stdout(process::memory_file(include_bytes!("accessibility.conf"))?);
    Process::spawn(command, lifeline)
}

/// In clock ticks since the machine started.
fn start_time(process: u32) -> Option<u64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()
}

/// Keeps unwanted services off the session bus. It follows links, so it must come before anything
/// confined has been in `runtime`.
pub fn mask_services(runtime: &Path) -> Result<()> {
    // Service files here come before the system's.
    let services = runtime.join("dbus-1/services");
    fs::create_dir_all(&services)?;
    for name in UNWANTED {
        let service = format!("[D-BUS Service]\nName={name}\nExec=/bin/false\n");
        fs::write(services.join(format!("{name}.service")), service)?;
    }
    Ok(())
}

/// The session bus. It starts services, so it runs where applications do.
pub fn session(address: &str) -> Result<Program> {
    let path = system_programs::find("dbus-daemon").ok_or_else(does_not_start)?;
    let arguments = ["--session", "--nofork", "--nosyslog", "--address", address];
    Ok(Program::new(path, arguments.map(String::from).into()))
}

pub fn address(socket: &Path) -> String {
    let escaped = socket.as_os_str().as_bytes().iter().map(|&byte| match byte {
        b'/' | b'.' | b'-' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).into(),
        _ => format!("%{byte:02x}"),
    });
    format!("unix:path={}", escaped.collect::<String>())
}

/// Waits for a daemon to answer at `socket`.
pub fn listens(socket: &Path, has_ended: impl FnMut() -> bool) -> Result<bool> {
    process::comes_up(|| answers(socket), has_ended)
}

/// False if no daemon is there. One that is frozen is an error: applications would hang on it, and
/// ending it would end those that are running.
pub fn answers(socket: &Path) -> Result<bool> {
    match greet(socket) {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(ToolError::new(
            "a D-Bus daemon of this desktop is not responding, so nothing was started; try again \
             later, or save the open work and use a new desktop",
        )),
        greeted => Ok(greeted.is_ok()),
    }
}

/// Asks which ways to authenticate there are, which every daemon answers.
fn greet(socket: &Path) -> io::Result<()> {
    // The path may be too long for an address, and an application may have put a link there.
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let file = rustix::fs::open(socket, flags, Mode::empty())?;
    let address = SocketAddrUnix::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
    let own = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, SocketFlags::CLOEXEC, None);
    let mut stream = UnixStream::from(own?);
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_read_timeout(Some(PATIENCE))?;
    net::connect(&stream, &address)?;
    stream.write_all(b"\0AUTH\r\n")?;
    stream.read_exact(&mut [0])
}

pub fn does_not_start() -> ToolError {
    ToolError::new(
        "applications need dbus-daemon, which does not start; the user can install it with \
         `deskhand setup`",
    )
}
