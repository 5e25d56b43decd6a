//! Work that must outlast the program, done by a second copy of it.

use std::{
    env, process,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

static IS_SERVED: AtomicBool = AtomicBool::new(false);

/// A backend's job for a process of its own. Register it with [`inventory::submit!`].
pub struct Helper {
    /// What the process is called.
    pub name: &'static str,
    /// All that the process does.
    pub main: fn(),
}

inventory::collect!(Helper);

impl Helper {
    /// Call this first in `main`. In a process that was started as a helper, it does that job and
    /// exits. In a program that never calls it, such jobs end when the program does.
    pub fn run_if_asked() {
        let name = env::args_os().next().unwrap_or_default();
        if let Some(helper) = inventory::iter::<Self>.into_iter().find(|it| name == it.name) {
            (helper.main)();
            process::exit(0);
        }
        IS_SERVED.store(true, Relaxed);
    }

    /// The command that starts it, with no environment; `None` if this program runs no helpers.
    #[cfg(target_os = "linux")]
    pub fn command(&self) -> Option<process::Command> {
        use std::os::unix::process::CommandExt;

        if !IS_SERVED.load(Relaxed) {
            return None;
        }
        // This is the running program itself, even if its file has been replaced.
        let mut command = process::Command::new("/proc/self/exe");
        command.arg0(self.name).env_clear().current_dir("/");
        Some(command)
    }
}
