//! The two D-Bus daemons of a desktop.

use std::{
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use deskhand_core::{Result, ToolError, secret};

use super::catalogue::{self, Program};
use crate::{
    process::{self, Process},
    xvfb::Xvfb,
};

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
    pub socket: PathBuf,
    display: String,
    registry: Option<Process>,
    /// A desktop works without it, until something is launched.
    daemon: Option<Process>,
}

impl AccessibilityBus {
    /// Starts it beside the display's socket, and does not wait for it.
    pub fn start(xvfb: &Xvfb) -> Result<Self> {
        let random = u64::from_ne_bytes(secret::bytes()?);
        let socket = xvfb.socket.with_file_name(format!(".deskhand-{random:016x}"));
        let mut command = process::command("dbus-daemon");
        command.args(["--nofork", "--nosyslog", "--config-file=/dev/stdout", "--address"]);
        command.arg(address(&socket));
        // It closes its standard input, and prints nothing.
        command.stdout(process::memory_file(include_bytes!("accessibility.conf"))?);
        let daemon = Process::spawn(command, "dbus").ok();
        Ok(Self { socket, display: xvfb.address.display.clone(), registry: None, daemon })
    }

    pub fn address(&self) -> String {
        address(&self.socket)
    }

    /// Waits for it, and adds the registry.
    pub(super) fn complete(&mut self) -> Result<()> {
        if !listens(&self.socket, || self.daemon.as_mut().is_none_or(Process::has_ended))? {
            return Err(does_not_start());
        }
        if self.registry.is_none()
            && let Some(program) = REGISTRIES.iter().find(|path| Path::new(path).exists())
        {
            let mut command = process::command(program);
            command.env("AT_SPI_BUS_ADDRESS", self.address()).env("DISPLAY", &self.display);
            self.registry = Some(Process::spawn(command, "at-spi2-core")?);
        }
        Ok(())
    }
}

/// The session bus. It starts services, so it runs where applications do.
pub fn session(address: &str, runtime: &Path) -> Result<Program> {
    // Service files here come before the system's.
    let services = runtime.join("dbus-1/services");
    fs::create_dir_all(&services)?;
    for name in UNWANTED {
        let service = format!("[D-BUS Service]\nName={name}\nExec=/bin/false\n");
        fs::write(services.join(format!("{name}.service")), service)?;
    }
    let path = catalogue::on_path("dbus-daemon").next().ok_or_else(does_not_start)?;
    let arguments = ["--session", "--nofork", "--nosyslog", "--address", address];
    Ok(Program { path, arguments: arguments.map(String::from).into() })
}

pub fn address(socket: &Path) -> String {
    let escaped = socket.as_os_str().as_bytes().iter().map(|&byte| match byte {
        b'/' | b'.' | b'-' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).into(),
        _ => format!("%{byte:02x}"),
    });
    format!("unix:path={}", escaped.collect::<String>())
}

/// Waits for a daemon to make its `socket`.
pub fn listens(socket: &Path, has_ended: impl FnMut() -> bool) -> Result<bool> {
    process::comes_up(|| Ok(socket.exists()), has_ended)
}

pub fn does_not_start() -> ToolError {
    ToolError::new(
        "applications need dbus-daemon, which does not start; the user can install it with `sudo \
         apt install dbus at-spi2-core`",
    )
}
