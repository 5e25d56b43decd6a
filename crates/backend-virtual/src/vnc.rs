//! The VNC view: x11vnc on loopback, view-only, behind a generated password.

use std::{
    io::{self, BufRead, BufReader},
    process::Stdio,
    sync::mpsc,
    thread,
};

use deskhand_core::{Result, ToolError, notice::Notice, secret, system_programs};
use deskhand_x11::Address;

use crate::{
    lifeline::Lifeline,
    process::{self, Process, START_TIMEOUT},
};

const ATTEMPTS: usize = 5;
/// 64 characters, so that each random byte picks one evenly; none that look alike.
const ALPHABET: &[u8; 64] = b"ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789+=%@/:_";

const FLAGS: &[&[&str]] = &[
    &["-norc", "-quiet", "-forever", "-shared", "-passwdfile", "/dev/stdin"],
    &["-listen", "127.0.0.1", "-autoport", "5900", "-noipv6", "-no6", "-rfbportv6", "-1"],
    // Any application on the display could otherwise reconfigure it through a property.
    &["-viewonly", "-safer", "-nocmds"],
    // It leaves the clipboard and the keyboard as they are.
    &["-nosel", "-repeat", "-nomodtweak", "-noadd_keysyms", "-noxrecord"],
    // System V segments are few, and outlive a killed process.
    &["-noshm"],
];

pub struct Vnc {
    address: Address,
    _notice: Notice,
    process: Process,
}

impl Vnc {
    pub fn start(address: &Address, lifeline: &Lifeline) -> Result<Self> {
        if system_programs::find("x11vnc").is_none() {
            let why = "x11vnc is not installed; the user can install the package x11vnc";
            return Err(ToolError::new(why));
        }
        let password = password()?;
        // Two servers can pick one port; the loser exits, and tries again.
        let started = (0..ATTEMPTS).find_map(|_| listen(address, &password, lifeline).transpose());
        let silent = || ToolError::new("x11vnc does not start; the user can leave out --vnc");
        let (process, port) = started.ok_or_else(silent)??;

        let place = format!("DISPLAY={} over VNC: 127.0.0.1:{port}", address.display);
        let notice = Notice::post("vnc", &format!("{place} password {password}"))?;
        tracing::info!("{place}; `deskhand view` prints the password");
        Ok(Self { address: address.clone(), _notice: notice, process })
    }

    /// Starts it again if it has died. The desktop works without it, so a failure is only logged.
    pub fn revived(mut self, lifeline: &Lifeline) -> Option<Self> {
        if !self.process.has_ended() {
            return Some(self);
        }
        Self::start(&self.address, lifeline)
            .inspect_err(|why| tracing::warn!("VNC has ended: {why}"))
            .ok()
    }
}

/// The server and its port, once it listens; `None` if it exited instead.
fn listen(
    address: &Address,
    password: &str,
    lifeline: &Lifeline,
) -> Result<Option<(Process, u16)>> {
    let mut command = process::command("x11vnc");
    command.args(["-display", &address.display]).args(FLAGS.concat()).stdout(Stdio::piped());
    command.stdin(process::memory_file(format!("{password}\n").as_bytes())?);
    let mut process = Process::spawn(command, lifeline)?;
    Ok(port_of(&mut process)?.map(|port| (process, port)))
}

/// The protocol uses eight characters and no more.
fn password() -> Result<String> {
    let random = secret::bytes::<8>()?;
    Ok(random.iter().map(|&byte| char::from(ALPHABET[usize::from(byte % 64)])).collect())
}

/// The port that it names once it listens.
fn port_of(process: &mut Process) -> io::Result<Option<u16>> {
    let Some(output) = process.0.stdout.take() else { return Ok(None) };
    let (found, ports) = mpsc::channel();
    // It reads to the end, since x11vnc would not survive a closed pipe.
    thread::Builder::new().name("vnc".into()).spawn(move || {
        let lines = BufReader::new(output).lines().map_while(io::Result::ok);
        let named = lines.filter_map(|line| line.strip_prefix("PORT=")?.parse().ok());
        named.for_each(|port| _ = found.send(port));
    })?;
    Ok(ports.recv_timeout(START_TIMEOUT).ok())
}
