//! Installs the system packages and Python environments that the other commands need.

pub mod typescript;

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use rig::project;

use crate::shell;

/// A Debian package, or alternatives to one, and a line of shell that succeeds if it is not needed.
pub type Package = (&'static str, &'static str);

/// What the virtual desktop runs on.
pub const DESKTOP: &[Package] = &[
    ("xvfb", "command -v Xvfb"),
    ("openbox", "command -v openbox"),
    ("bubblewrap", "command -v bwrap"),
    ("dbus", "command -v dbus-daemon"),
    ("at-spi2-core", "test -e /usr/share/dbus-1/services/org.a11y.Bus.service"),
    ("fonts-dejavu-core", "fc-list | grep -q DejaVuSans"),
];

/// The applications and tools that the rig drives.
pub const RIG: &[Package] = &[
    ("chromium", "command -v chromium"),
    ("default-jdk", "test -e \"$(dirname $(realpath $(command -v javac)))/../lib/libawt_xawt.so\""),
    ("epiphany-browser", "command -v epiphany"),
    ("featherpad", "command -v featherpad"),
    ("firefox-esr | firefox", "command -v firefox"),
    ("gimp", "command -v gimp"),
    ("gvncviewer", "command -v gvnccapture"),
    ("libnss-extrausers", "test -d /var/lib/extrausers"),
    ("libreoffice-calc", "command -v localc"),
    ("libreoffice-gtk3", "test -e /usr/lib/libreoffice/program/libvclplug_gtk3lo.so"),
    ("libreoffice-writer", "command -v lowriter"),
    ("iproute2", "command -v ip"),
    ("mousepad", "command -v mousepad"),
    ("python3", "test -x /usr/bin/python3"),
    (
        "python3-gi, gir1.2-gtk-3.0",
        "/usr/bin/python3 -c 'import gi; gi.require_version(\"Gtk\", \"3.0\")'",
    ),
    ("python3-pyqt5", "/usr/bin/python3 -c 'import PyQt5.QtWidgets'"),
    ("python3-venv", "python3 -c 'import ensurepip'"),
    ("sakura", "command -v sakura"),
    ("tk", "command -v wish"),
    ("x11-utils", "command -v xdpyinfo"),
    ("x11-xkb-utils", "command -v setxkbmap"),
    ("x11vnc", "command -v x11vnc"),
    ("x11-xserver-utils", "command -v xrandr"),
    ("xclip", "command -v xclip"),
    ("xterm", "command -v xterm"),
];

/// What the tests of the host backend add: a nested display, notifications, input methods, a
/// clipboard manager, and Xlib for rdev.
pub const HOST: &[Package] = &[
    ("copyq", "command -v copyq"),
    ("dbus", "command -v dbus-daemon && command -v dbus-send"),
    ("dunst", "command -v dunst"),
    (
        "fcitx5, fcitx5-pinyin, fcitx5-frontend-gtk3, fcitx5-frontend-qt5",
        "test -e /usr/share/fcitx5/inputmethod/pinyin.conf",
    ),
    (
        "ibus, ibus-libpinyin, ibus-gtk3, python3-gi",
        "test -e /usr/share/ibus/component/libpinyin.xml",
    ),
    ("libnotify-bin", "command -v notify-send"),
    ("libxi-dev, libxtst-dev, pkg-config", "pkg-config xi xtst"),
    ("x11-xserver-utils", "command -v xrandr"),
    ("xserver-xephyr", "command -v Xephyr"),
];

/// Installs everything that `cargo test` needs.
pub fn for_tests() -> Result<()> {
    packages(&[DESKTOP, RIG, HOST, crate::demo::PACKAGES])?;
    typescript::build()?;
    python_environment(&project::venv(), "tests/python/requirements.txt")
}

/// Installs those of the packages that are missing.
pub fn packages(lists: &[&[Package]]) -> Result<()> {
    let absent = lists.concat().into_iter().filter(|(_, present)| !shell::holds(present));
    let missing: Vec<&str> = absent.map(|(package, _)| package).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(", ");
    ensure!(shell::holds("command -v apt-get"), "install your system's equivalents of: {names}");
    eprintln!("Installing system packages: {names}");
    // A third party's dead repository fails the update, and need not stop the installation.
    if let Err(error) = shell::run(apt_get().arg("update")) {
        eprintln!("{error}; trying with the package lists at hand");
    }
    shell::run(apt_get().args(["satisfy", "--yes", "--no-install-recommends"]).args(missing))
}

fn apt_get() -> Command {
    let mut command = Command::new(if shell::holds("test $(id -u) = 0") { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]);
    command
}

/// Makes `folder` a Python environment that has the requirements, unless it is one already.
pub fn python_environment(folder: &Path, requirements: &str) -> Result<()> {
    // An environment works only where it was made, so its place is part of the stamp.
    let listed = fs::read_to_string(project::root().join(requirements))?;
    let (stamp, wanted) = (folder.join("installed.txt"), format!("{}\n{listed}", folder.display()));
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    eprintln!("Installing the Python packages of {requirements} into {}", folder.display());
    shell::run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(folder))?;
    let mut pip = Command::new(folder.join("bin/pip"));
    shell::run(pip.args([
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "-r",
        requirements,
    ]))?;
    Ok(fs::write(stamp, wanted)?)
}
