//! The flags of every command that has a desktop.

use std::{env, sync::Arc, time::Duration};

use anyhow::Result;
use clap::Args;
use deskhand_core::{
    Confirm, Desktop, Gate, Session,
    backend::{Options, Registration},
    picture::{Limits, Size},
    protocol::{Tool, UnknownTool},
};
use deskhand_view::Oversight;

use crate::{host::HostFlags, launching::LaunchFlags, oversight::OversightFlags};

#[derive(Args)]
#[command(next_help_heading = "Desktop")]
pub struct DesktopFlags {
    /// virtual (the default) for a display of the agent's own, or host for the real screen
    #[arg(long, env = "DESKHAND_BACKEND", value_name = "NAME")]
    backend: Option<String>,

    /// The size of a virtual display
    #[arg(long, env = "DESKHAND_SIZE", value_name = "WxH", default_value = "1280x800")]
    size: Size,

    /// Which calls need the user's approval: dangerous, keyboard, all or never
    #[arg(long, env = "DESKHAND_CONFIRM", value_name = "WHEN", default_value = "dangerous")]
    confirm: Confirm,

    /// Tools to switch off; `extras` means all beyond the toolset's 17
    #[arg(long, env = "DESKHAND_DISABLE", value_name = "TOOL,...", value_parser = tools)]
    disable: Vec<Tools>,

    /// The largest screenshot, in place of 1568 px and 1568 tokens
    #[arg(long, env = "DESKHAND_MAX_IMAGE", value_name = "WxH")]
    max_image: Option<Size>,

    /// The longest that a screenshot waits for the screen to come to rest
    #[arg(long, env = "DESKHAND_SETTLE_TIMEOUT", value_name = "SECONDS", default_value = "2")]
    #[arg(value_parser = seconds)]
    settle_timeout: Duration,

    /// The pause after each typed character, in place of one picked by text and application
    #[arg(long, env = "DESKHAND_TYPING_DELAY", value_name = "MS")]
    #[arg(value_parser = clap::value_parser!(u64).range(..=1000))]
    typing_delay: Option<u64>,

    #[command(flatten)]
    launching: LaunchFlags,

    #[command(flatten)]
    oversight: OversightFlags,

    #[command(flatten)]
    host: HostFlags,
}

/// Everything that a session is made from.
#[derive(Clone)]
pub struct Setup {
    backend: &'static Registration,
    options: Options,
    pub gate: Gate,
    oversight: Arc<Oversight>,
}

impl DesktopFlags {
    pub fn named_backend(&self) -> Option<String> {
        let named = self.backend.clone().filter(|name| !name.trim().is_empty());
        named.or_else(|| variable("DPTTOOLS_COMPUTER_BACKEND"))
    }

    pub fn backend(&self) -> Result<&'static Registration> {
        Ok(Registration::find(self.named_backend().as_deref().unwrap_or("virtual"))?)
    }

    pub fn options(&self, backend: &Registration) -> Result<Options> {
        let mut options = Options::default();
        options.size = self.size;
        options.limits = self.max_image.map_or_else(Limits::default, Limits::within);
        options.settle_timeout = self.settle_timeout;
        options.typing_delay = self.typing_delay.map(Duration::from_millis);
        options.launching = self.launching.clone().settings(backend)?;
        self.host.clone().apply(&mut options)?;
        self.oversight.apply(backend, &mut options)?;
        Ok(options)
    }

    pub fn setup(self) -> Result<Setup> {
        let backend = self.backend()?;
        let options = self.options(backend)?;

        let mut gate = Gate { confirm: self.confirm, ..Gate::default() };
        gate.disabled.extend(self.disable.into_iter().flatten());
        if env::var("DPTTOOLS_ENABLE_COMPUTER")
            .is_ok_and(|on| !on.trim().eq_ignore_ascii_case("true"))
        {
            tracing::warn!("DPTTOOLS_ENABLE_COMPUTER is not true, so no tools are served");
            gate.disabled.extend(Tool::ALL);
        } else {
            (backend.prepare)(&options)?;
        }
        let oversight = Arc::new(self.oversight.start()?);
        Ok(Setup { backend, options, gate, oversight })
    }
}

impl Setup {
    pub fn session(&self) -> Session<Desktop> {
        let desktop = Desktop::new(self.backend, self.options.clone());
        self.oversight.attach(Session::new(desktop, self.gate.clone()))
    }
}

/// An environment variable that is set and not blank.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// An alias, so that clap takes it for one value.
type Tools = Vec<Tool>;

fn tools(list: &str) -> Result<Tools, UnknownTool> {
    let mut tools = Vec::new();
    for name in list.split([',', ' ']).map(str::trim).filter(|name| !name.is_empty()) {
        if name.eq_ignore_ascii_case("extras") {
            tools.extend(Tool::extras());
        } else {
            tools.push(name.parse()?);
        }
    }
    Ok(tools)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=60.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("it must be a number of seconds from 0 to 60")
}
