use std::fs;

use serde_json::Value;

use super::be_accessible;
use crate::{App, Display, web::Site};

/// No first-run pages, no bars over the page, and no way to any host but the rig's.
const CHROMIUM_FLAGS: &[&str] = &[
    "--kiosk",
    "--test-type",
    "--no-first-run",
    "--user-data-dir=profile",
    "--password-store=basic",
    "--force-device-scale-factor=1",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-features=Translate",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// The same for Firefox.
const FIREFOX_PREFERENCES: &str = r#"
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("layout.css.devPixelsPerPx", "1");
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
"#;

/// Which browser to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Chromium.
    Chromium,
    /// Firefox.
    Firefox,
}

/// A browser whose page fills the screen, so that page and display coordinates are the same.
pub struct Browser {
    /// The browser.
    pub app: App,
    pub(super) site: Site,
}

impl Browser {
    /// Opens Chromium on a page: one of [`pages`](crate::pages), or any contents for `<body>`.
    pub fn chromium(display: &Display, page: &str) -> Self {
        Self::open(Engine::Chromium, display, page)
    }

    /// Opens a browser, and waits until the page is drawn and has the focus.
    pub fn open(engine: Engine, display: &Display, page: &str) -> Self {
        Self::start(engine, display, page, false)
    }

    /// The same. With `accessible`, it joins the display's accessibility bus.
    pub fn start(engine: Engine, display: &Display, page: &str, accessible: bool) -> Self {
        let site = Site::start(page);
        let app = match engine {
            Engine::Chromium => start_chromium(display, &[&site.url()], accessible),
            Engine::Firefox => App::open(display, "firefox", |command, home| {
                fs::write(home.join("user.js"), FIREFOX_PREFERENCES).expect("user.js");
                command.args(["--kiosk", "--no-remote", "--profile"]).arg(home).arg(site.url());
                be_accessible(command, accessible);
            }),
        };
        site.value();
        Self { app, site }
    }

    /// Loads another page, and waits until it is drawn.
    pub fn show(&self, page: &str) {
        self.site.set_page(page);
        self.eval("location.replace('/'), new Promise(() => {})");
    }

    /// Runs JavaScript in the page, awaits its value and gives it as JSON.
    #[track_caller]
    pub fn eval(&self, script: &str) -> Value {
        self.site.run(script);
        self.site.value()
    }
}

pub(super) fn start_chromium(display: &Display, arguments: &[&str], accessible: bool) -> App {
    App::open(display, "chromium", |command, _| {
        // Chromium's sandbox refuses to run as root.
        let as_root = rustix::process::geteuid().is_root().then_some("--no-sandbox");
        command.args(CHROMIUM_FLAGS).args(as_root).args(arguments);
        command.args(accessible.then_some("--force-renderer-accessibility"));
        be_accessible(command, accessible);
    })
}
