//! `deskhand setup`, on a machine whose package managers and clients only note how they are called.
//! `cargo xtask machines` and `cargo xtask clients` run the real ones.

mod clients;
mod packages;
mod ubuntu;

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::Command,
};

use rig::project;
use tempfile::TempDir;

/// Its `PATH` holds only the programs that a test gives it, and its home is empty.
struct Machine {
    folder: TempDir,
    user: u32,
}

impl Machine {
    fn new(release: &str, programs: &[&str]) -> Self {
        let machine = Self { folder: TempDir::new().unwrap(), user: 1000 };
        machine.write("os-release", release);
        machine.write("calls", "");
        fs::create_dir(machine.path("home")).unwrap();
        programs.iter().for_each(|program| machine.install(program, "true"));
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A program that notes its call and then runs `script`.
    fn install(&self, program: &str, script: &str) {
        let (name, calls) = (format!("bin/{program}"), self.path("calls"));
        self.write(&name, format!("#!/bin/sh\necho {program} \"$@\" >>{calls:?}\n{script}\n"));
        fs::set_permissions(self.path(&name), Permissions::from_mode(0o755)).unwrap();
    }

    fn calls(&self) -> Vec<String> {
        self.read("calls").lines().map(String::from).collect()
    }

    /// Runs `program` on the machine, where nothing else can be written.
    fn command(&self, program: impl Into<PathBuf>) -> Command {
        let mut command = self.bubblewrap();
        command.arg(program.into());
        command
    }

    /// The same, still open to more mounts.
    fn bubblewrap(&self) -> Command {
        let mut command = project::bare("bwrap");
        command.args(["--unshare-user", "--uid", &self.user.to_string()]);
        command
            .args(["--ro-bind", "/", "/", "--dev", "/dev", "--bind"])
            .args([self.folder.path(); 2]);
        let release = fs::canonicalize("/etc/os-release").unwrap();
        command.arg("--ro-bind").arg(self.path("os-release")).arg(release);
        for (variable, name) in [("PATH", "bin"), ("HOME", "home")] {
            command.args(["--setenv", variable]).arg(self.path(name));
        }
        command
    }

    /// All that it says. The closing check fails, since no desktop can start here.
    fn setup(&self, flags: &[&str]) -> String {
        said_by(self.command(project::binary()).arg("setup").args(flags))
    }
}

fn said_by(command: &mut Command) -> String {
    let output = command.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn nothing_changes_without_a_yes() {
    let machine = Machine::new("ID=debian", &["apt-get", "sudo", "claude", "cursor"]);
    let on_terminal = |answer: &str| {
        machine.write("typed", answer);
        let setup = format!("{:?} setup", project::binary());
        let mut script = machine.command("/usr/bin/script");
        script.args(["--quiet", "--command", &setup, "/dev/null"]);
        said_by(script.stdin(fs::File::open(machine.path("typed")).unwrap()))
    };
    for (said, ending) in [
        (machine.setup(&["--dry-run", "--yes"]), ".cursor/mcp.json"),
        (machine.setup(&[]), "add --yes to go ahead"),
        (on_terminal("\n"), "nothing was changed"),
    ] {
        assert!(said.contains("xvfb") && said.contains("mcp add --scope user"), "{said}");
        assert!(said.trim_end().ends_with(ending), "{said}");
    }
    assert_eq!(machine.calls(), [""; 0]);
    assert_eq!(fs::read_dir(machine.path("home")).unwrap().count(), 0);

    assert_eq!(on_terminal("Y\n").matches("[y/N]").count(), 1);
    assert_eq!(machine.calls().len(), 3);
    assert!(machine.read("home/.cursor/mcp.json").contains("serve"));
}

#[test]
fn it_fails_when_the_closing_check_does() {
    let machine = Machine::new("", &["cursor"]);
    let mut setup = machine.command(project::binary());
    let output = setup.args(["setup", "--yes", "--backend", "host"]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("your real screen") && said.contains("DISPLAY"), "{said}");
    assert!(!output.status.success() && !said.contains("is ready"), "{said}");
    assert!(machine.read("home/.cursor/mcp.json").contains(r#"["serve", "--backend", "host"]"#));
}
