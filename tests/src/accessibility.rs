//! What a person's session has, and a bare display lacks.

use std::{path::Path, process::Stdio};

use tempfile::TempDir;

use crate::{Display, Process, project, wait_until};

const REGISTRIES: [&str; 3] = [
    "/usr/libexec/at-spi2-registryd",
    "/usr/lib/at-spi2-core/at-spi2-registryd",
    "/usr/lib/at-spi2-registryd",
];

/// An accessibility bus with its registry, announced on a display.
pub struct AccessibilityBus {
    _registry: Process,
    _daemon: Process,
    _folder: TempDir,
}

impl AccessibilityBus {
    /// Starts both, and waits for the bus.
    pub fn start(display: &Display) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let socket = folder.path().join("bus");
        let address = format!("unix:path={}", socket.display());
        let mut command = project::bare("dbus-daemon");
        let daemon = Process::spawn(command.args(["--session", "--nofork", "--address", &address]));
        wait_until("the bus", || socket.exists());
        display.run("xprop", &["-root", "-f", "AT_SPI_BUS", "8s", "-set", "AT_SPI_BUS", &address]);
        let program = REGISTRIES.iter().find(|path| Path::new(path).exists());
        let mut command = display.command(program.expect("at-spi2-core is installed"));
        command.env("AT_SPI_BUS_ADDRESS", &address).stdout(Stdio::null()).stderr(Stdio::null());
        Self { _registry: Process::spawn(&mut command), _daemon: daemon, _folder: folder }
    }
}
