//! What kind of machine this is, and who we are on it.

use std::fs;

use crate::flags::variable;

/// A Linux distribution, as its os-release file describes it.
pub struct System {
    release: String,
}

impl System {
    pub fn detect() -> Self {
        let release = fs::read_to_string("/etc/os-release")
            .or_else(|_| fs::read_to_string("/usr/lib/os-release"));
        Self { release: release.unwrap_or_default() }
    }

    /// A value of os-release, such as `VERSION_ID`; empty if there is none.
    pub fn field(&self, name: &str) -> &str {
        let value = self.release.lines().find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
        value.unwrap_or_default().trim().trim_matches(['"', '\''])
    }

    /// Whether it is the distribution `id`, or derives from it.
    pub fn is_like(&self, id: &str) -> bool {
        self.field("ID") == id || self.field("ID_LIKE").split(' ').any(|like| like == id)
    }
}

/// Whether `program` is on the `PATH`.
pub fn has(program: &str) -> bool {
    which::which(program).is_ok()
}

#[cfg(unix)]
pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[cfg(not(unix))]
pub fn is_root() -> bool {
    false
}

/// The user who became root through sudo to run us.
pub fn sudo_user() -> Option<String> {
    variable("SUDO_USER").filter(|user| is_root() && user != "root")
}
