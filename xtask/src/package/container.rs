//! The image, with no container engine and no image registry.
//!
//! buildah builds the Containerfile on a Debian from debootstrap, with our package in place of the
//! first stage's. The image's own command then runs in a chroot, which is denied user namespaces as
//! a container is.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use rig::{
    Era, Value,
    http::{Server, TOKEN},
    process::{self, Signal, descendants},
    project,
};

use super::job;
use crate::{
    setup::{self, Package},
    shell,
};

const PACKAGES: &[Package] = &[
    ("buildah", "command -v buildah"),
    ("debootstrap", "command -v debootstrap"),
    ("iproute2", "command -v ip"),
];

/// As the Kubernetes manifest has it: a read-only root, and an empty home and /tmp. `$0` is the
/// image's root, `$1` its user, and the rest its command.
const RUN: &str = r#"
    set -eu
    user=$1; shift
    mount --bind "$0" "$0"
    cd "$0"
    mount -t proc proc proc
    mount --rbind /dev dev
    mount -t tmpfs -o size=64m shm dev/shm
    mount -t tmpfs -o mode=0777 tmp tmp
    mount -t tmpfs -o "mode=2775,gid=${user#*:}" home home/deskhand
    mount -o remount,bind,ro .
    exec setpriv --no-new-privs chroot --userspec="$user" . "$@"
"#;

pub fn check(deb: &Path) -> Result<()> {
    ensure!(shell::holds("test $(id -u) = 0"), "debootstrap and chroot need root");
    setup::packages(&[PACKAGES])?;
    let storage = super::folder().join("images");
    _ = fs::remove_dir_all(&storage);
    let buildah = Buildah(storage);

    let base = buildah.ask(&["from", "scratch"])?;
    buildah.run(&["copy", "--quiet", &base, &debootstrap()?.to_string_lossy(), "/"])?;
    buildah.run(&["commit", "--quiet", "--rm", &base, "localhost/debian"])?;
    let stage = format!("--build-context=build={}", stage_with(deb)?.display());
    let recipe = ["--file=packaging/Containerfile", "--build-arg=BASE=localhost/debian", &stage];
    // Only Docker's format has a health check.
    let manner = ["--format=docker", "--isolation=chroot", "--pull-never", "--tag=deskhand"];
    buildah.run(&[&["build"][..], &recipe, &manner, &["."]].concat())?;

    let image: Value = buildah.ask(&["inspect", "--type=image", "deskhand"])?.parse()?;
    let root = buildah.ask(&["mount", &buildah.ask(&["from", "--pull-never", "deskhand"])?])?;
    let config = image["Docker"]["config"].clone();
    std::thread::spawn(move || run_offline(&root, &config))
        .join()
        .ok()
        .context("the job failed")??;
    Ok(fs::remove_dir_all(buildah.0)?)
}

fn debootstrap() -> Result<PathBuf> {
    let folder = super::folder().join("debian");
    let stamp = folder.with_extension("done");
    if !stamp.exists() {
        _ = fs::remove_dir_all(&folder);
        shell::run(Command::new("debootstrap").args(["--variant=minbase", "trixie"]).arg(&folder))?;
        fs::write(stamp, "")?;
    }
    Ok(folder)
}

/// What the first stage would leave.
fn stage_with(deb: &Path) -> Result<PathBuf> {
    let stage = super::folder().join("stage");
    _ = fs::remove_dir_all(&stage);
    fs::create_dir_all(&stage)?;
    shell::run(Command::new("cp").arg("-r").arg(deb).arg(stage.join("deb")))?;
    Ok(stage)
}

/// It moves the calling thread into a network that has only loopback.
fn run_offline(root: &str, config: &Value) -> Result<()> {
    use rustix::thread::{UnshareFlags, unshare_unsafe};

    // SAFETY: only unsharing the table of descriptors is unsafe.
    #[allow(unsafe_code)]
    unsafe {
        unshare_unsafe(UnshareFlags::NEWNET)?
    };
    shell::run(Command::new("ip").args(["link", "set", "lo", "up"]))?;

    let words = |list: &Value| -> Vec<String> {
        list.as_array().into_iter().flatten().filter_map(Value::as_str).map(Into::into).collect()
    };
    let inside = |program: &[String]| {
        let mut command = project::bare("unshare");
        command.args(["--mount", "--pid", "--ipc", "--kill-child", "sh", "-c", RUN, root]);
        command.args(config["User"].as_str()).args(["env", "-i"]).args(words(&config["Env"]));
        command.arg(format!("DESKHAND_TOKEN={TOKEN}")).args(program);
        command
    };
    let health = words(&config["Healthcheck"]["Test"]);
    let is_healthy = || inside(&health[1..]).status().is_ok_and(|status| status.success());
    ensure!(!is_healthy(), "the health check passes with no server");

    let mut server =
        Server::of(&mut inside(&[words(&config["Entrypoint"]), words(&config["Cmd"])].concat()));
    server.address.set_ip([127, 0, 0, 1].into());
    let first = descendants(server.pid())[0];
    job::ensure_not_root(first)?;
    ensure!(is_healthy(), "the health check fails");
    let mut agent = server.agent(Era::Stateless);
    job::check("container", |member, arguments| agent.call(member, arguments))?;

    process::signal(first, Signal::TERM);
    ensure!(server.stop().is_some_and(|status| status.success()), "SIGTERM did not end it well");
    Ok(())
}

/// buildah, with its images in this folder.
struct Buildah(PathBuf);

impl Buildah {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("buildah");
        command.arg("--storage-driver=vfs").arg("--root").arg(self.0.join("root"));
        command.arg("--runroot").arg(self.0.join("run")).args(arguments);
        command
    }

    fn run(&self, arguments: &[&str]) -> Result<()> {
        shell::run(&mut self.command(arguments))
    }

    fn ask(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).output()?;
        ensure!(output.status.success(), "buildah: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().into())
    }
}
