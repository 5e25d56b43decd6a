//! Confinement with bubblewrap.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use deskhand_core::{Result, ToolError, backend::Launching};

use super::{
    AccessibilityBus,
    catalogue::{self, Program},
    folders::Folders,
    mounts::{DISPLAYS, Mounts},
    shield::{self, Shield},
};
use crate::process;

/// Inside, the display has a number that no server listens on. Xlib tries the abstract socket
/// first, and goes on to the file only if nothing is there.
const DISPLAY: u32 = 20_000;

pub struct Bubblewrap {
    program: PathBuf,
    arguments: Vec<OsString>,
    /// What `DISPLAY` is inside.
    pub display: String,
    pub shield: Shield,
}

/// What `XDG_RUNTIME_DIR` is inside.
pub fn runtime_folder() -> PathBuf {
    format!("/run/user/{}", rustix::process::geteuid().as_raw()).into()
}

impl Bubblewrap {
    pub fn new(
        settings: &Launching,
        folders: &Folders,
        display_socket: &Path,
        accessibility: &AccessibilityBus,
    ) -> Result<Self> {
        let missing = || refused("bubblewrap is missing", "run `sudo apt install bubblewrap`");
        let program = catalogue::on_path("bwrap").next().ok_or_else(missing)?;
        let shield = shield_for(settings.offline, shield::landlock_version())?;

        let mut mounts = Mounts::new(settings)?;
        mounts.writable(&folders.home, &folders.home);
        mounts.writable(&folders.temporary, "/tmp");
        mounts.writable(&folders.temporary, "/var/tmp");
        mounts.writable(&folders.runtime, runtime_folder());
        mounts.hide(DISPLAYS);
        mounts.read_only(display_socket, format!("{DISPLAYS}/X{DISPLAY}"));
        mounts.read_only(&accessibility.socket, &accessibility.socket);

        let options = ["--unshare-all", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"];
        let network = (!settings.offline).then_some("--share-net");
        let mut arguments: Vec<_> = options.into_iter().chain(network).map(Into::into).collect();
        arguments.extend(mounts.into_arguments()?);
        Ok(Self { program, arguments, display: format!(":{DISPLAY}"), shield })
    }

    /// Runs `program` inside. Further arguments are its own.
    pub fn command(&self, program: &Program) -> Command {
        let mut command = process::command(&self.program);
        command.args(&self.arguments).args(program.bubblewrap_arguments());
        command
    }
}

/// Abstract sockets belong to the network: without one they are out of reach anyway.
fn shield_for(offline: bool, landlock: u32) -> Result<Shield> {
    let scopes = landlock >= shield::SCOPING_VERSION;
    if !scopes && !offline {
        return Err(refused(
            "this kernel cannot keep an application that has the network away from the user's own \
             display (that takes Landlock, in Linux 6.12 or later)",
            "start Deskhand with --offline, or upgrade the kernel",
        ));
    }
    Ok(Shield { scopes })
}

/// For bubblewrap's own complaint.
pub fn refused_by_system(complaint: &str) -> ToolError {
    refused(
        &format!("bubblewrap says {complaint:?}"),
        "allow it user namespaces (on Ubuntu, load AppArmor's profile bwrap-userns-restrict; in a \
         container, relax its seccomp and AppArmor profiles)",
    )
}

fn refused(reason: &str, remedy: &str) -> ToolError {
    ToolError::new(format!(
        "nothing was started, because applications cannot be confined here: {reason}. The user can \
         {remedy}, or give applications all of the user's rights with --sandbox off"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_socket_scoping_only_an_offline_sandbox_is_made() {
        let refusal = shield_for(false, 5).err().unwrap().to_string();
        assert!(refusal.contains("--offline") && refusal.contains("--sandbox off"), "{refusal}");
        assert!(!shield_for(true, 0).unwrap().scopes);
        assert!(shield_for(false, 6).unwrap().scopes);
    }
}
