//! A Debian with nothing but its essential packages and sudo, in a folder.

use std::{fs, path::PathBuf, process::Command};

use anyhow::{Result, ensure};
use rig::{Client, Era, project};

use super::{Release, cached, folder, script};
use crate::{package::job, setup, shell};

/// Copies the system `$1` to `$2`, with this machine's way to the archive, and a user.
const COPY: &str = r#"
    cp -a "$1" "$2"
    cp /etc/hosts /etc/resolv.conf "$2/etc"
    echo "127.0.0.1 $(hostname)" >>"$2/etc/hosts"
    chroot "$2" useradd --create-home ada
    echo 'ada ALL=(ALL) NOPASSWD: ALL' >"$2/etc/sudoers.d/ada"
"#;

pub struct Bare {
    pub root: PathBuf,
    number: u32,
}

/// As debootstrap leaves it. It is only ever read.
pub fn pristine((number, name): Release) -> Result<PathBuf> {
    setup::packages(&[&[("debootstrap", "command -v debootstrap")]])?;
    cached(&format!("bare-{number}"), |folder| {
        let options = ["--variant=minbase", "--include=sudo", name];
        shell::run(Command::new("debootstrap").args(options).arg(folder))
    })
}

impl Bare {
    /// A new one, in which the user has run `deskhand setup --yes`.
    pub fn set_up(release: Release) -> Result<Self> {
        let bare = Self::of(release);
        _ = fs::remove_dir_all(&bare.root);
        script(COPY, &[&pristine(release)?, &bare.root])?;
        bare.add_deskhand()?;
        let works = bare.command(&["deskhand", "doctor"]).output()?.status.success();
        ensure!(!works, "doctor finds nothing amiss on a bare system");
        shell::run(&mut bare.command(&["deskhand", "setup", "--yes"]))?;
        let again = bare.command(&["deskhand", "setup", "--dry-run"]).output()?.stdout;
        let again = String::from_utf8(again)?;
        ensure!(again.contains("Nothing to change."), "a second set-up would do more:\n{again}");
        Ok(bare)
    }

    /// The one that was last set up, with today's Deskhand, or else a new one.
    pub fn reuse(release: Release) -> Result<Self> {
        let bare = Self::of(release);
        if !bare.root.join("usr/bin/chromium").exists() {
            return Self::set_up(release);
        }
        bare.add_deskhand()?;
        Ok(bare)
    }

    fn of((number, _): Release) -> Self {
        Self { root: folder().join(format!("debian-{number}")), number }
    }

    fn add_deskhand(&self) -> Result<()> {
        fs::copy(project::binary(), self.root.join("usr/local/bin/deskhand"))?;
        Ok(())
    }

    /// Whatever it starts ends with it.
    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = project::bare("unshare");
        command.args(["--mount", "--pid", "--ipc", "--kill-child", "sh"]);
        command.arg(project::root().join("xtask/src/machines/enter.sh"));
        command.arg(&self.root).args(words);
        command
    }

    /// Does the main job with default settings.
    pub fn browse(&self, browser: &str) -> Result<()> {
        // Firefox does not open a data: address from its command line.
        fs::write(self.root.join("opt/page.html"), job::PAGE)?;
        let mut server = self.command(&["deskhand", "serve"]);
        let mut client = Client::start(&mut server, Era::Handshake, None);
        job::ensure_not_root(rig::process::descendants(client.pid())[0])?;
        let name = format!("debian-{}-{browser}", self.number);
        job::check_in(browser, "/opt/page.html", &name, |member, input| {
            client.call(&format!("computer_{member}"), input)
        })?;
        ensure!(client.close().success(), "the server did not end well");
        Ok(())
    }
}
