//! The backends that are linked into the program.

use deskhand_protocol::{Ability, Tool};

use super::{Finding, Options, Parts};
use crate::{Result, ToolError};

/// A backend's entry in the registry. The program must name the backend's crate
/// (`use my_backend as _;`), or the linker drops the entry.
pub struct Registration {
    /// What `--backend` calls it.
    pub name: &'static str,
    /// What it can do beyond pixels, a pointer and keys. The tools beyond the 17 follow from these.
    pub extras: &'static [Ability],
    /// Whether there is only one such screen, so that one desktop at most can be open.
    pub exclusive: bool,
    /// Runs as a program starts: refuses what can never work, and tells the user what they must
    /// know. `open` does not rely on it.
    pub prepare: fn(&Options) -> Result<()>,
    /// Tries the backend for real, for `deskhand doctor`.
    pub examine: fn(&Options) -> Vec<Finding>,
    /// Opens a screen, on the thread that will use it.
    pub open: fn(&Options) -> Result<Parts>,
}

inventory::collect!(Registration);

impl Registration {
    /// Whether it has all that `tool` needs.
    pub fn serves(&self, tool: Tool) -> bool {
        tool.needs().iter().all(|ability| self.extras.contains(ability))
    }

    /// Every linked backend, by name.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>.into_iter().collect();
        all.sort_by_key(|backend| backend.name);
        all
    }

    /// The backend called `name`, in any letter case.
    pub fn find(name: &str) -> Result<&'static Self> {
        let (all, name) = (Self::all(), name.trim().to_ascii_lowercase());
        all.iter().find(|backend| backend.name == name).copied().ok_or_else(|| {
            if name == "virtual" && !cfg!(target_os = "linux") {
                return ToolError::new(
                    "the virtual desktop needs Linux. To let the agent see and use your real \
                     screen instead, run `deskhand setup`, or add `--backend host`",
                );
            }
            let names: Vec<_> = all.iter().map(|backend| backend.name).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            let remedy = match name.as_str() {
                "virtual" => "; it needs the cargo feature `virtual`",
                "host" => "; it needs the cargo feature `host`",
                _ => "",
            };
            ToolError::new(format!("this build has no backend {name:?} (it has: {names}){remedy}"))
        })
    }
}
