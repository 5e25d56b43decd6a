//! This machine's programs on another kernel, in qemu with software emulation.
//!
//! The guest sees our files read-only, under a layer in its memory, and has no network.

use std::{fs, path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};
use rig::{Value, project};

use super::{Release, archive, folder, script};
use crate::{
    setup::{self, Package},
    shell,
};

const PACKAGES: &[Package] = &[
    ("busybox-static", "ldd /bin/busybox 2>&1 | grep -q 'not a dynamic'"),
    ("debootstrap", "command -v debootstrap"),
    ("kmod", "command -v depmod"),
    ("qemu-system-x86", "command -v qemu-system-x86_64"),
];

/// Packs `init`, busybox and the modules that it needs from the kernel `$1`, in the folder `$2`.
const INITRD: &str = r#"
    cd "$2"
    ln -s "$1"/boot/vmlinuz-* vmlinuz
    ln -s "$1/lib/modules" modules
    mkdir -p initrd/modules
    cp /bin/busybox initrd
    install init initrd
    modprobe --dirname "$1" --set-version "$(ls modules/)" --show-depends --all \
        virtio_pci 9pnet_virtio 9p overlay | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
        while read -r module; do
            name=initrd/modules/$(basename "$module" .xz)
            xz --decompress --force --stdout "$module" >"$name"
            echo "${name#initrd}"
        done >initrd/order
    (cd initrd && find . | busybox cpio -o -H newc) >initrd.cpio
"#;

pub struct Guest {
    /// The guest has it as `/job`, and may write there.
    job: PathBuf,
}

impl Guest {
    pub fn new(release: Release) -> Result<Self> {
        setup::packages(&[PACKAGES, setup::DESKTOP, setup::RIG])?;
        let (kernel, job) =
            (archive::kernel(release)?, folder().join(format!("job-{}", release.0)));
        _ = fs::remove_dir_all(&job);
        fs::create_dir_all(&job)?;
        fs::copy(project::binary(), job.join("deskhand"))?;
        fs::copy(build_suite()?, job.join("suite"))?;
        script(r#"cp -r "$1/tests" "$2""#, &[&project::root(), &job])?;
        fs::write(job.join("init"), include_str!("init.sh"))?;
        script(INITRD, &[&kernel, &job])?;
        Ok(Self { job })
    }

    /// Gives the guest a folder of ours as `/job/NAME`.
    pub fn link(&self, name: &str, folder: PathBuf) -> Result<()> {
        Ok(std::os::unix::fs::symlink(folder, self.job.join(name))?)
    }

    /// Boots, and runs lines of shell as root. They can call the functions of `guest.sh`.
    pub fn run(&self, lines: &str) -> Result<()> {
        let whole = format!("{}\n{lines}\ntouch /job/passed\n", include_str!("guest.sh"));
        fs::write(self.job.join("run"), whole)?;
        let share = |tag: &str, path: &str| {
            format!("local,mount_tag={tag},security_model=none,multidevs=remap,path={path}")
        };
        let mut qemu = Command::new("qemu-system-x86_64");
        // The guest's clock counts its instructions, so that slow emulation runs into no timeout.
        qemu.args(["-accel", "tcg", "-icount", "shift=0"]);
        qemu.args("-m 3G -nic none -display none -no-reboot".split(' '));
        qemu.args(["-serial", "stdio", "-append", "console=ttyS0 quiet panic=-1 mitigations=off"]);
        qemu.arg("-kernel").arg(self.job.join("vmlinuz"));
        qemu.arg("-initrd").arg(self.job.join("initrd.cpio"));
        qemu.args(["-virtfs", &share("host", "/,readonly=on")]);
        qemu.args(["-virtfs", &share("job", &self.job.to_string_lossy())]);
        shell::run(qemu.stdin(std::process::Stdio::null()))?;
        ensure!(self.job.join("passed").exists(), "the guest's script failed; see above");
        Ok(())
    }
}

fn build_suite() -> Result<PathBuf> {
    let arguments = "test --package deskhand-tests --test suite --no-run --message-format=json";
    let output = project::cargo().args(arguments.split(' ')).output()?;
    ensure!(output.status.success(), "the suite does not build");
    let text = String::from_utf8(output.stdout)?;
    let mut messages = text.lines().flat_map(str::parse::<Value>);
    let suite =
        messages.find(|it| it["target"]["name"] == "suite").context("cargo names no suite")?;
    Ok(suite["executable"].as_str().context("the suite has no program")?.into())
}
