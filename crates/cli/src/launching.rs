//! The flags about applications on a virtual desktop.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{Args, builder::BoolishValueParser};
use deskhand_core::{
    backend::{Launching, Registration, Sandbox, Service, UnknownService},
    exposure::Exposure,
    protocol::{Launch, Tool},
};

/// Between folders in one value, as in `PATH`.
const BETWEEN_PATHS: char = if cfg!(windows) { ';' } else { ':' };

#[derive(Args, Clone)]
#[command(next_help_heading = "Applications")]
pub struct LaunchFlags {
    /// An application to start with the desktop, such as "chromium http://localhost:3000"
    #[arg(long, env = "DESKHAND_LAUNCH", value_name = "APP ARGS", value_parser = launch)]
    launch: Vec<Launch>,

    /// A folder that applications can read and write
    #[arg(long, env = "DESKHAND_SHARE", value_name = "DIR", value_delimiter = BETWEEN_PATHS)]
    #[arg(value_parser = folder)]
    share: Vec<PathBuf>,

    /// A folder that applications can read
    #[arg(long, env = "DESKHAND_SHARE_READ_ONLY", value_name = "DIR")]
    #[arg(value_delimiter = BETWEEN_PATHS, value_parser = folder)]
    share_read_only: Vec<PathBuf>,

    /// Services of this machine that applications can reach: localhost for all, or HOST:PORT
    #[arg(long, env = "DESKHAND_ALLOW_NET", value_name = "HOST:PORT,...", value_parser = services)]
    allow_net: Vec<Services>,

    /// Cut applications off from every network
    #[arg(long, env = "DESKHAND_OFFLINE", value_parser = BoolishValueParser::new())]
    offline: bool,

    /// on confines applications; off gives them all your rights, in a home of their own
    #[arg(long, env = "DESKHAND_SANDBOX", value_name = "on|off", default_value = "on")]
    sandbox: Sandbox,

    /// The applications' home folder, in place of a new one for each desktop
    #[arg(long, env = "DESKHAND_HOME", value_name = "DIR", value_parser = expanded)]
    home: Option<PathBuf>,
}

impl LaunchFlags {
    /// Refuses a flag that would silently have no effect.
    pub fn settings(self, backend: &Registration) -> Result<Launching> {
        let restricts = self.offline || !self.share_read_only.is_empty();
        let allowed = self.allow_net.concat();
        let any =
            restricts || !self.launch.is_empty() || !self.share.is_empty() || !allowed.is_empty();
        ensure!(
            backend.serves(Tool::Launch) || !(any || self.home.is_some()),
            "the {} backend launches no applications, so --launch, --share, --share-read-only, \
             --allow-net, --offline and --home cannot be used with it",
            backend.name
        );
        ensure!(
            self.sandbox == Sandbox::On || !restricts,
            "--offline and --share-read-only need the sandbox; leave out --sandbox off"
        );
        ensure!(
            !self.offline || allowed.is_empty(),
            "--offline closes every network, so --allow-net cannot be used with it"
        );
        let made = |home: PathBuf| {
            let made = fs::create_dir_all(&home).and_then(|()| home.canonicalize());
            made.with_context(|| format!("--home {} cannot be used", home.display()))
        };
        let mut settings = Launching::default();
        settings.at_start = self.launch;
        settings.sandbox = self.sandbox;
        settings.shared = self.share;
        settings.shared_read_only = self.share_read_only;
        settings.allowed = allowed;
        settings.offline = self.offline;
        settings.home = self.home.map(made).transpose()?;
        Ok(settings)
    }
}

/// Words are split and unquoted as a shell would, and nothing else of a shell applies.
fn launch(line: &str) -> Result<Launch, &'static str> {
    let mut words = shlex::split(line).ok_or("a quote is not closed")?.into_iter();
    Ok(Launch { app: words.next().ok_or("it names no application")?, args: words.collect() })
}

/// An alias, so that clap takes it for one value.
type Services = Vec<Service>;

fn services(list: &str) -> Result<Services, UnknownService> {
    let mut services = Vec::new();
    for text in list.split([',', ' ']).filter(|text| !text.trim().is_empty()) {
        services.extend(Service::resolve(text)?);
    }
    Ok(services)
}

/// No shell stands between an MCP client's configuration and us, to expand `~`.
fn expanded(text: &str) -> Result<PathBuf, &'static str> {
    let path = match Path::new(text).strip_prefix("~") {
        Ok(rest) => std::env::home_dir().ok_or("there is no home folder for ~")?.join(rest),
        Err(_) if text.is_empty() => return Err("it names no folder"),
        Err(_) => text.into(),
    };
    if Exposure::read().has_link_on(&path) {
        return Err("it goes through a link that a confined application may have made; name the \
                    folder that you mean by its own path");
    }
    Ok(path)
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    let path = expanded(text)?.canonicalize().ok();
    path.filter(|path| path.is_dir()).ok_or("there is no such folder")
}
