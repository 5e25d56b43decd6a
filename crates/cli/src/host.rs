//! The flags of the host backend.

use anyhow::{Context, Result};
use clap::Args;
use deskhand_core::backend::Options;

use crate::flags::variable;

const OTHER_HOTKEY: &str = "DPTTOOLS_COMPUTER_KILL_HOTKEY";

#[derive(Args, Clone)]
#[command(next_help_heading = "Host backend")]
pub struct HostFlags {
    /// The monitor to use, by the name or number that `deskhand doctor` lists [default: the primary]
    #[arg(long, env = "DESKHAND_MONITOR", value_name = "NAME")]
    monitor: Option<String>,

    /// The chord that stops the agent until a restart [default: ctrl+alt+shift+k]
    #[arg(long, env = "DESKHAND_KILL_HOTKEY", value_name = "CHORD")]
    kill_hotkey: Option<String>,
}

impl HostFlags {
    pub fn apply(self, options: &mut Options) -> Result<()> {
        let given = |value: &String| !value.trim().is_empty();
        options.monitor = self.monitor.filter(given);

        if let Some(hotkey) = self.kill_hotkey.filter(given).or_else(|| variable(OTHER_HOTKEY)) {
            // People also write `Ctrl + Alt + K`, and pynput's users `<ctrl>+<alt>+k`.
            let keys = hotkey.split('+').map(str::trim).map(|key| {
                key.strip_prefix('<').and_then(|name| name.strip_suffix('>')).unwrap_or(key)
            });
            let chord = keys.collect::<Vec<_>>().join("+").parse();
            options.kill_hotkey = chord.context("the kill hotkey is not a chord")?;
        }
        Ok(())
    }
}
