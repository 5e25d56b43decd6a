//! What Ubuntu gets. `cargo xtask machines apparmor` loads the profile into a real kernel.

use std::fs;

use rig::project;

use super::{Machine, said_by};

/// The plan, with the machine's own `etc`, `libexec` and kernel settings in place of the real ones.
fn plan(machine: &Machine, restriction: &str) -> String {
    machine.write("kernel/apparmor_restrict_unprivileged_userns", restriction);
    let mut command = machine.bubblewrap();
    command.args(["--tmpfs", "/usr/local"]);
    for (own, real) in [("kernel", "/proc/sys/kernel"), ("etc", "/etc"), ("bin", "/usr/libexec")] {
        command.arg("--ro-bind").arg(machine.path(own)).arg(real);
    }
    said_by(command.arg(project::binary()).args(["setup", "--dry-run"]))
}

#[test]
fn the_profile_is_planned_only_where_it_is_needed_and_missing() {
    let machine = Machine::new("ID=ubuntu\nID_LIKE=debian", &["apt-get", "sudo"]);
    machine.write("etc/apparmor.d/abi/4.0", "");
    let said = plan(&machine, "0\n");
    assert!(said.contains(" epiphany-browser\n") && !said.contains("AppArmor"), "{said}");

    let said = plan(&machine, "1\n");
    let steps = [
        " epiphany-browser acl\n",
        "write /etc/apparmor.d/deskhand",
        "apparmor_parser --replace",
        "write /usr/local/libexec/deskhand/bwrap",
        "setfacl --modify user:1000:rx",
    ];
    assert!(steps.map(|step| said.find(step).expect(&said)).is_sorted(), "{said}");

    // As the Debian package leaves it: the script, and then the profile too.
    machine.install("deskhand/bwrap", "true");
    let said = plan(&machine, "1\n");
    assert!(said.contains("apparmor_parser") && !said.contains("acl"), "{said}");
    let profile = fs::read(project::root().join("crates/cli/src/setup/ubuntu/profile")).unwrap();
    machine.write("etc/apparmor.d/deskhand", profile);
    assert!(!plan(&machine, "1\n").contains("AppArmor"));
}
