//! The X server.

use std::{
    fs,
    io::{self, BufRead, BufReader},
    path::PathBuf,
    process::Stdio,
};

use deskhand_core::{Result, ToolError, picture::Size, secret};
use deskhand_x11::{Address, Error, Link};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::process::{self, Process, START_TIMEOUT};

/// Display numbers are drawn from here: clear of real displays, and rarely the same twice, so that
/// a stale `DISPLAY` does not lead to another agent's desktop.
const NUMBERS: std::ops::Range<u32> = 100..1000;
const SIDES: std::ops::RangeInclusive<u32> = 64..=8192;
const ATTEMPTS: usize = 5;

pub struct Xvfb {
    pub address: Address,
    pub socket: PathBuf,
    process: Process,
}

pub fn check_size(size: Size) -> Result<()> {
    if SIDES.contains(&size.width) && SIDES.contains(&size.height) {
        return Ok(());
    }
    let (min, max) = SIDES.into_inner();
    Err(ToolError::new(format!("--size must be {min} to {max} pixels each way")))
}

impl Xvfb {
    pub fn start(size: Size) -> Result<Self> {
        check_size(size)?;
        let cookie = secret::bytes()?;
        // Two servers can still pick one number; the loser exits, and tries another.
        for _ in 0..ATTEMPTS {
            let number = free_number()?;
            if let Some(process) = listen(number, size, &cookie)? {
                let address = Address { display: format!(":{number}"), cookie: Some(cookie) };
                Link::connect(&address)?.admit_user(rustix::process::geteuid().as_raw())?;
                return Ok(Self { address, socket: socket(number), process });
            }
        }
        Err(ToolError::new("Xvfb does not start; the user can run `Xvfb :99` to see why"))
    }

    pub fn check(&mut self) -> Result<()> {
        if self.process.has_ended() { Err(Error::Gone.into()) } else { Ok(()) }
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        // A server that was killed has left its socket behind.
        _ = fs::remove_file(&self.socket);
    }
}

fn socket(number: u32) -> PathBuf {
    format!("/tmp/.X11-unix/X{number}").into()
}

/// Xvfb would replace the socket of a server in another network namespace, so look first.
fn free_number() -> Result<u32> {
    let random = u32::from_ne_bytes(secret::bytes()?);
    let mut numbers = NUMBERS.cycle().skip(random as usize % NUMBERS.len()).take(NUMBERS.len());
    let full = || ToolError::new("every display number is taken; clear /tmp/.X11-unix");
    numbers.find(|&number| !socket(number).exists()).ok_or_else(full)
}

/// The server, once it takes connections; `None` if it exited instead.
fn listen(number: u32, size: Size, cookie: &[u8; 16]) -> Result<Option<Process>> {
    let mut command = process::command("Xvfb");
    command.args([&format!(":{number}"), "-screen", "0", &format!("{size}x24"), "-dpi", "96"]);
    command.args(["-displayfd", "1", "-auth", "/dev/stdin", "-nolisten", "tcp", "-noreset"]);
    // No screen saver.
    command.args(["-s", "0"]);
    command.stdin(process::memory_file(&authority(cookie))?).stdout(Stdio::piped());
    let mut process = Process::spawn(command, "xvfb")?;

    let Some(report) = process.0.stdout.take() else { return Ok(None) };
    let timeout = Timespec::try_from(START_TIMEOUT).map_err(ToolError::unexpected)?;
    let fds = &mut [PollFd::new(&report, PollFlags::IN)];
    if rustix::io::retry_on_intr(|| poll(fds, Some(&timeout))).map_err(io::Error::from)? == 0 {
        return Err(ToolError::new("Xvfb did not come up in time; try again"));
    }
    Ok((BufReader::new(report).read_line(&mut String::new())? > 0).then_some(process))
}

/// An Xauthority entry for any address: the family, then four counted fields.
fn authority(cookie: &[u8; 16]) -> Vec<u8> {
    let fields: [&[u8]; 4] = [b"", b"", b"MIT-MAGIC-COOKIE-1", cookie];
    let counted = fields.map(|field| [&(field.len() as u16).to_be_bytes(), field].concat());
    [vec![0xff, 0xff], counted.concat()].concat()
}
