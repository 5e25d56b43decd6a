//! What is installed, and with whose rights.

use rig::project;

use super::{Machine, said_by};

const MANAGERS: &[&str] = &["apt-get", "dnf", "pacman", "sudo"];

#[test]
fn each_distribution_gets_its_own_packages_through_sudo() {
    for (release, expected) in [
        ("ID=debian", &["sudo apt-get update", "install --yes", " xvfb ", "cjk", " chromium"][..]),
        ("ID=linuxmint\nID_LIKE=\"ubuntu debian\"", &["apt-get", " xvfb ", " firefox"]),
        ("ID=fedora", &["sudo dnf install", "xorg-x11-server-Xvfb", "dbus-daemon", " chromium"]),
        (
            "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\nPLATFORM_ID=\"platform:el9\"",
            &["epel-release\nsudo dnf install", "cjk-ttc", " firefox"],
        ),
        ("ID=manjaro\nID_LIKE=arch", &["sudo pacman --sync --needed", "xorg-server-xvfb"]),
    ] {
        let machine = Machine::new(release, MANAGERS);
        let said = machine.setup(&["--yes"]);
        let calls = machine.read("calls");
        assert!(expected.iter().all(|part| calls.contains(part)), "{release}: {calls}{said}");
    }
    let said = Machine::new("ID=alpine", MANAGERS).setup(&["--yes"]);
    assert!(said.contains("not complete") && said.contains("what Debian calls xvfb"), "{said}");
}

#[test]
fn what_is_there_is_not_installed_and_a_stub_for_a_snap_is_no_browser() {
    let present = ["Xvfb", "openbox", "bwrap", "dbus-daemon", "firefox"];
    let machine = Machine::new("ID=debian", &[MANAGERS, &present].concat());
    machine.install("fc-list", "echo a font");
    assert!(machine.setup(&["--dry-run"]).contains("Nothing to change"));
    machine.install("firefox", "exec /snap/bin/no-such-firefox \"$@\"");
    let said = machine.setup(&["--dry-run"]);
    assert!(said.contains("--no-install-recommends chromium\n"), "{said}");
}

#[test]
fn a_failed_installation_is_reported_and_the_clients_are_still_registered() {
    let machine = Machine::new("ID=arch", &["pacman", "cursor"]);
    let said = machine.setup(&["--yes"]);
    assert!(said.contains("there is no sudo, so run `pacman --sync"), "{said}");
    machine.install("sudo", "exit 1");
    let said = machine.setup(&["--yes"]);
    assert!(said.contains("not complete") && said.contains("failed (exit status: 1)"), "{said}");
    assert!(machine.read("home/.cursor/mcp.json").contains("serve"));
}

#[test]
fn under_sudo_root_installs_and_leaves_the_rest_to_the_user() {
    let machine = Machine { user: 0, ..Machine::new("ID=arch", &["pacman", "sudo", "cursor"]) };
    said_by(machine.command(project::binary()).args(["setup", "--yes"]).env("SUDO_USER", "ada"));
    let as_ada = format!(
        "sudo --login --user ada -- {} setup --no-packages --backend virtual",
        project::binary().display()
    );
    let [shown, installed, done] = machine.calls().try_into().unwrap();
    assert_eq!([shown, done], [format!("{as_ada} --dry-run"), format!("{as_ada} --yes")]);
    assert!(installed.starts_with("pacman "), "{installed}");
    assert!(!machine.path("home/.cursor").exists());
}
