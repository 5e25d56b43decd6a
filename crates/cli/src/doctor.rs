//! `deskhand doctor`.

use std::{
    fs,
    io::{self, Write},
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::Args;
use deskhand_core::{
    Context, Desktop, Driver, ErrorKind, ToolError,
    backend::{Finding, Options, Registration, Sandbox},
    protocol::{Action, Launch, Tool, Valid, WaitFor},
};

use crate::{flags::DesktopFlags, serve::HttpFlags};

/// They are tried in this order, until one works.
const BROWSERS: [&str; 9] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "firefox",
    "firefox-esr",
    "brave-browser",
    "microsoft-edge",
    "epiphany",
    "epiphany-browser",
];
/// Only a browser that runs the script gets this title.
const PAGE: &str = "<script>document.title='Deskhand-'+'works'</script>";
const TITLE: &str = "Deskhand-works";
const PAGE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    desktop: DesktopFlags,

    #[command(flatten)]
    http: HttpFlags,
}

impl Doctor {
    /// Succeeds if `serve` would work with the same flags. Unless a backend is named, the others are
    /// reported too.
    pub async fn run(self) -> Result<()> {
        let all = Registration::all();
        let (backend, others) = match (self.desktop.named_backend(), &all[..]) {
            (None, &[only]) => (only, Vec::new()),
            (None, _) => (self.desktop.backend()?, all),
            (Some(_), _) => (self.desktop.backend()?, Vec::new()),
        };
        let options = self.desktop.options(backend)?;
        self.http.check()?;

        let works = report(backend, &options).await?;
        if self.desktop.backend().is_err() {
            writeln!(io::stdout(), "`deskhand serve` needs --backend {} here.", backend.name)?;
        }
        for other in others.into_iter().filter(|other| other.name != backend.name) {
            report(other, &options).await?;
        }
        ensure!(works, "the {} backend is not ready", backend.name);
        Ok(())
    }
}

/// Says whether the backend works.
async fn report(backend: &'static Registration, options: &Options) -> Result<bool> {
    let mut findings = (backend.examine)(options);
    let works = |findings: &[Finding]| findings.iter().all(|it| it.result.is_ok() || !it.essential);
    if works(&findings) && backend.serves(Tool::Launch) {
        findings.extend(try_applications(backend, options.clone()).await?);
    }
    let (mut out, works) = (io::stdout(), works(&findings));
    writeln!(out, "{}: {}", backend.name, if works { "ready" } else { "not ready" })?;
    for finding in findings {
        let (mark, text) = match finding.result {
            Ok(found) => ("ok", found),
            Err(error) if finding.essential => ("FAIL", describe(&error)),
            Err(error) => ("warn", describe(&error)),
        };
        writeln!(out, "  {mark:4}  {}: {text}", finding.subject)?;
    }
    Ok(works)
}

fn describe(error: &ToolError) -> String {
    match error.detail() {
        Some(detail) => format!("{error}. {}", detail.replace('\n', "\n          ")),
        None => error.to_string(),
    }
}

async fn try_applications(
    backend: &'static Registration,
    mut options: Options,
) -> Result<Vec<Finding>> {
    if let Err(error) = (backend.prepare)(&options) {
        return Ok(vec![Finding::of("applications", Err(error))]);
    }
    // The trial leaves no browser profile behind, and keeps out of one that is in use.
    let home = tempfile::tempdir()?;
    let page = home.path().canonicalize()?.join("page.html");
    fs::write(&page, PAGE)?;
    options.launching.home = page.parent().map(Into::into);
    let how = if options.launching.sandbox == Sandbox::On { "confined" } else { "not confined" };
    let desktop = Desktop::new(backend, options);

    let started = launch(&desktop, "true", &[]).await.map(|()| how.to_owned());
    let mut findings = vec![Finding::of("applications", started)];
    if findings[0].result.is_ok() {
        findings.extend(try_browsers(&desktop, &page.to_string_lossy()).await);
    }
    desktop.close().await;
    Ok(findings)
}

/// A browser that fails is only a warning if another one works.
async fn try_browsers(desktop: &Desktop, page: &str) -> Vec<Finding> {
    let mut failures = Vec::new();
    for browser in BROWSERS {
        match show_page(desktop, browser, page).await {
            Ok(()) => {
                let warnings = failures.into_iter().map(|it| Finding::optional("browser", Err(it)));
                let works = Finding::of("browser", Ok(format!("{browser} showed a page")));
                return warnings.chain([works]).collect();
            }
            Err(error) if error.kind() == ErrorKind::NotInstalled => {}
            Err(error) => failures.push(error),
        }
    }
    if failures.is_empty() {
        failures.push(ToolError::new("none is installed; `deskhand setup` installs one"));
    }
    failures.into_iter().map(|error| Finding::of("browser", Err(error))).collect()
}

async fn show_page(desktop: &Desktop, browser: &str, page: &str) -> deskhand_core::Result<()> {
    launch(desktop, browser, &[page]).await?;
    let title = WaitFor { text: None, window: Some(TITLE.into()), timeout: PAGE_TIMEOUT };
    match desktop.execute(&Context::default(), Action::WaitFor(Valid::new(title)?)).await {
        Ok(_) => Ok(()),
        Err(_) => Err(ToolError::new(format!("{browser} started, but showed no page"))),
    }
}

async fn launch(desktop: &Desktop, app: &str, args: &[&str]) -> deskhand_core::Result<()> {
    let launch = Launch { app: app.into(), args: args.iter().map(|&it| it.into()).collect() };
    desktop.execute(&Context::default(), Action::Launch(Some(Valid::new(launch)?))).await.map(drop)
}
