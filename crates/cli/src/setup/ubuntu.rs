//! What Ubuntu needs: leave to make user namespaces, and a browser that is no snap.

use std::{fs, path::Path, process::Command};

use super::{
    plan::{Plan, Step},
    system,
};

/// The archive's `firefox` and `chromium-browser` only install snaps, which takes a running snapd.
pub const BROWSER: &str = "epiphany-browser";

const RESTRICTION: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
/// Comes with the first AppArmor tools that know user namespaces.
const RULES_VERSION: &str = "/etc/apparmor.d/abi/4.0";
const PROFILE: (&str, &str) = ("/etc/apparmor.d/deskhand", include_str!("ubuntu/profile"));
/// The virtual backend runs this in place of bubblewrap, and the profile applies from there on.
const STARTER: (&str, &str) = ("/usr/local/libexec/deskhand/bwrap", include_str!("ubuntu/bwrap"));
/// The same, from the Debian package.
const PACKAGED_STARTER: &str = "/usr/libexec/deskhand/bwrap";

/// The package that [`plan`] needs, if it is missing.
pub fn missing_package() -> Option<&'static str> {
    if is_restricted() && !may_start() && !system::has("setfacl") { Some("acl") } else { None }
}

/// Lets this user's desktops make user namespaces, where AppArmor restricts them.
pub fn plan(plan: &mut Plan) {
    if !is_restricted() || (is_written(PROFILE) && may_start()) {
        return;
    }
    if !Path::new(RULES_VERSION).exists() {
        return plan.note(
            "AppArmor restricts user namespaces here, and its tools are missing, as in a \
             container. If applications cannot be confined, the container has to allow that.",
        );
    }
    plan.note(
        "AppArmor restricts user namespaces here, and confining applications takes them. The plan \
         opens a way to them that any program of yours could use too.",
    );
    plan.add(write("Add an AppArmor profile for Deskhand's sandbox", PROFILE));
    plan.add(Step::run("Load it", &["apparmor_parser", "--replace", PROFILE.0]).with_root());
    if may_start() {
        return;
    }
    // Writing it again would take it from the users who have it already.
    if !is_written(STARTER) {
        plan.add(write("Add the script to which the profile applies", STARTER));
    }
    let words = ["setfacl", "--modify", &format!("user:{}:rx", user()), STARTER.0];
    plan.add(Step::run("Let you run that script", &words).with_root());
}

fn is_restricted() -> bool {
    fs::read_to_string(RESTRICTION).is_ok_and(|value| value.trim() == "1")
}

fn is_written((path, text): (&str, &str)) -> bool {
    fs::read_to_string(path).is_ok_and(|present| present == text)
}

fn write(purpose: &str, (path, text): (&str, &'static str)) -> Step {
    Step::write(purpose, path, |_| Ok(text.into())).with_root()
}

/// Whether the user may run one of the two starters.
fn may_start() -> bool {
    let as_user = system::sudo_user().map(|user| ["sudo".into(), "--user".into(), user]);
    [STARTER.0, PACKAGED_STARTER].iter().any(|starter| {
        let mut test = Command::new("/usr/bin/env");
        test.args(as_user.iter().flatten()).args(["/usr/bin/test", "-x", starter]);
        test.status().is_ok_and(|status| status.success())
    })
}

/// A name or a number.
#[cfg(unix)]
fn user() -> String {
    system::sudo_user().unwrap_or_else(|| rustix::process::geteuid().as_raw().to_string())
}

#[cfg(not(unix))]
fn user() -> String {
    String::new()
}
