//! The main job, as the proof of an installation: launch a browser, type into it, and look.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use anyhow::{Result, ensure};
use rig::{Client, Era, Reply, Value, json, project};
use tempfile::TempDir;

use crate::shell;

pub const PAGE: &str = "<meta charset=utf-8><input autofocus style=font-size:60px \
                    onfocus=\"document.title='is'+'Ready'\" oninput=\"document.title='got:'+value\">";
const TEXT: &str = "héllo 天 😀";

/// `call` takes a member's name. The screenshot is saved under the name `way`.
pub fn check(way: &str, call: impl FnMut(&str, Value) -> Reply) -> Result<()> {
    check_in("chromium", &format!("data:text/html,{PAGE}"), way, call)
}

/// The same in any browser, which finds [`PAGE`] at `address`.
pub fn check_in(
    browser: &str,
    address: &str,
    way: &str,
    mut call: impl FnMut(&str, Value) -> Reply,
) -> Result<()> {
    call("launch", json!({"app": browser, "args": [address]})).ok();
    call("wait_for", json!({"window": "isReady", "timeout": 30})).ok();
    call("type", json!({"text": TEXT})).ok();
    let picture = call("wait_for", json!({"window": format!("got:{TEXT}")})).ok().picture();
    let file = super::folder().join(format!("{way}.png"));
    fs::create_dir_all(super::folder())?;
    fs::write(&file, picture.file)?;
    println!("{way}: {browser} was launched and received the text; see {}", file.display());
    Ok(())
}

/// A folder outside the checkout that any user can enter and write in.
pub fn open_folder() -> Result<TempDir> {
    let folder = TempDir::new()?;
    fs::set_permissions(&folder, Permissions::from_mode(0o1777))?;
    Ok(folder)
}

/// Does the job on stdio with default settings, in a new home, as `nobody` if we are root.
pub fn check_binary(way: &str, binary: &Path) -> Result<()> {
    let home = open_folder()?;
    let mut command = project::bare("setpriv");
    if shell::holds("test $(id -u) = 0") {
        command.args(["--reuid=65534", "--regid=65534", "--clear-groups"]);
    }
    command.arg(binary).arg("serve").current_dir(&home);
    command.env("HOME", home.path()).env("PATH", "/usr/bin:/bin");
    let mut client = Client::start(&mut command, Era::Handshake, None);
    ensure_not_root(client.pid())?;
    check(way, |member, arguments| client.call(&format!("computer_{member}"), arguments))?;
    ensure!(client.close().success(), "the server did not end well");
    Ok(())
}

pub fn ensure_not_root(pid: u32) -> Result<()> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    ensure!(!status.contains("Uid:\t0\t"), "the server runs as root");
    Ok(())
}
