//! The packages that a virtual desktop needs, by distribution.

use std::{fs, path::Path, process::Command};

use super::{
    plan::{Plan, Step},
    system::{System, has},
    ubuntu,
};

/// Distributions that share package names, in the order of [`Need::packages`].
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Debian,
    Fedora,
    /// Red Hat Enterprise Linux and its rebuilds.
    Enterprise,
    Arch,
}

struct Need {
    /// It is looked for itself, and not its package, since it may have come another way.
    is_met: fn() -> bool,
    packages: [&'static str; 4],
}

const NEEDS: &[Need] = &[
    Need {
        is_met: || has("Xvfb"),
        packages: ["xvfb", "xorg-x11-server-Xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"],
    },
    Need { is_met: || has("openbox"), packages: ["openbox"; 4] },
    Need { is_met: || has("bwrap"), packages: ["bubblewrap"; 4] },
    Need {
        is_met: || has("dbus-daemon"),
        packages: ["dbus", "dbus-daemon", "dbus-daemon", "dbus"],
    },
    Need {
        is_met: || Path::new("/usr/share/dbus-1/services/org.a11y.Bus.service").exists(),
        packages: ["at-spi2-core"; 4],
    },
    Need { is_met: || has("fc-list"), packages: ["fontconfig"; 4] },
    Need {
        is_met: || has_font("DejaVu Sans"),
        packages: ["fonts-dejavu-core", "dejavu-sans-fonts", "dejavu-sans-fonts", "ttf-dejavu"],
    },
    Need {
        is_met: || has_font(":lang=zh-cn|ja|ko"),
        packages: [
            "fonts-noto-cjk",
            "google-noto-sans-cjk-fonts",
            "google-noto-sans-cjk-ttc-fonts",
            "noto-fonts-cjk",
        ],
    },
    Need {
        is_met: || has_font(":color=true:charset=1f600"),
        packages: [
            "fonts-noto-color-emoji",
            "google-noto-color-emoji-fonts",
            "google-noto-emoji-color-fonts",
            "noto-fonts-emoji",
        ],
    },
];

const BROWSERS: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "brave-browser",
    "microsoft-edge",
    "firefox",
    "firefox-esr",
    ubuntu::BROWSER,
];

pub fn plan(system: &System, plan: &mut Plan) {
    let family = Family::of(system);
    let names = family.unwrap_or(Family::Debian);
    let unmet = NEEDS.iter().filter(|need| !(need.is_met)());
    let mut missing: Vec<_> = unmet.map(|need| need.packages[names as usize]).collect();
    if !BROWSERS.iter().any(|name| is_browser(name)) {
        missing.push(browser_package(system, names));
    }
    missing.extend(ubuntu::missing_package());
    if missing.is_empty() {
        return;
    }
    match family {
        Some(family) => family.install(system, &missing, plan),
        None => plan.problem(format!(
            "This system has none of apt, dnf and pacman. Install what Debian calls {}.",
            missing.join(", ")
        )),
    }
}

fn browser_package(system: &System, family: Family) -> &'static str {
    if system.field("ID") == "ubuntu" {
        return ubuntu::BROWSER;
    }
    // These have no Chromium of their own.
    if family == Family::Enterprise || system.is_like("ubuntu") {
        return "firefox";
    }
    "chromium"
}

impl Family {
    /// One system's package manager can be installed on another, so the system's own word counts.
    fn of(system: &System) -> Option<Self> {
        if (system.is_like("debian") || system.is_like("ubuntu")) && has("apt-get") {
            Some(Self::Debian)
        } else if system.field("PLATFORM_ID").starts_with("platform:el") && has("dnf") {
            Some(Self::Enterprise)
        } else if system.is_like("fedora") && has("dnf") {
            Some(Self::Fedora)
        } else if system.is_like("arch") && has("pacman") {
            Some(Self::Arch)
        } else {
            None
        }
    }

    fn install(self, system: &System, packages: &[&str], plan: &mut Plan) {
        let command = match self {
            Self::Debian => {
                // A third party's dead repository fails the update, and need not stop the rest.
                let update = Step::run("Update the package lists", &["apt-get", "update"]);
                plan.add(update.with_root().may_fail());
                // A new machine is often busy with its first upgrades, so the lock is waited for.
                "env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install \
                 --yes --no-install-recommends"
            }
            Self::Fedora | Self::Enterprise => "dnf install --assumeyes",
            // Refreshing the lists without upgrading everything can break an Arch system.
            Self::Arch => "pacman --sync --needed --noconfirm",
        };
        if self == Self::Enterprise && packages.contains(&"openbox") {
            add_epel(system, plan);
        }
        let words: Vec<_> = command.split(' ').chain(packages.iter().copied()).collect();
        plan.add(Step::run("Install the missing packages", &words).with_root());
    }
}

fn add_epel(system: &System, plan: &mut Plan) {
    if Path::new("/etc/yum.repos.d/epel.repo").exists() {
        return;
    }
    if ["almalinux", "centos", "rocky"].contains(&system.field("ID")) {
        let words = ["dnf", "install", "--assumeyes", "epel-release"];
        plan.add(Step::run("Add the EPEL repository, which has openbox", &words).with_root());
    } else {
        plan.note("openbox comes from the EPEL repository. Enable that first, if you have not.");
    }
}

fn has_font(pattern: &str) -> bool {
    Command::new("fc-list").arg(pattern).output().is_ok_and(|listed| !listed.stdout.is_empty())
}

/// Ubuntu has scripts by browsers' names that only hand over to a snap, installed or not.
fn is_browser(name: &str) -> bool {
    let Ok(path) = which::which(name) else { return false };
    let is_small = fs::metadata(&path).is_ok_and(|file| file.len() < 65_536);
    let script = if is_small { fs::read_to_string(&path).unwrap_or_default() } else { "".into() };
    let mut snaps = script.split_whitespace().filter(|word| word.starts_with("/snap/bin/"));
    snaps.next_back().is_none_or(|snap| Path::new(snap).exists())
}
