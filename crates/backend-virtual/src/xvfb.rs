//! The X server.

use std::{
    fs,
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use deskhand_core::{
    Result, ToolError,
    backend::{Options, Sandbox},
    picture::Size,
    secret,
};
use deskhand_x11::{Address, Error, Link};
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    fs::{Access, access},
    io::Errno,
    process::geteuid,
};

use crate::{
    apps::sandbox,
    lifeline::Lifeline,
    process::{self, Process, START_TIMEOUT},
    seccomp::Filter,
    socket_folder::SocketFolder,
};

/// Where X servers put their sockets.
pub const DISPLAYS: &str = "/tmp/.X11-unix";
const TEMPORARY: &str = "/tmp";
/// Display numbers are drawn from here: clear of real displays, and rarely the same twice, so that
/// a stale `DISPLAY` does not lead to another agent's desktop.
const NUMBERS: std::ops::Range<u32> = 100..1000;
const SIDES: std::ops::RangeInclusive<u32> = 64..=8192;
const ATTEMPTS: usize = 5;

pub struct Xvfb {
    pub address: Address,
    pub socket: PathBuf,
    process: Process,
    spare: Option<SocketFolder>,
}

pub fn check_size(size: Size) -> Result<()> {
    if SIDES.contains(&size.width) && SIDES.contains(&size.height) {
        return Ok(());
    }
    let (min, max) = SIDES.into_inner();
    Err(ToolError::new(format!("--size must be {min} to {max} pixels each way")))
}

impl Xvfb {
    pub fn start(options: &Options, lifeline: &Lifeline) -> Result<Self> {
        check_size(options.size)?;
        let (cookie, spare) = (secret::bytes()?, spare_folder()?);
        let folder = spare.as_ref().map_or(Path::new(DISPLAYS), |spare| &spare.0);
        let is_confining = options.launching.sandbox == Sandbox::On;
        // Two servers can still pick one number; the loser exits, and tries another.
        for attempt in 1..=ATTEMPTS {
            let (mut command, mut user) = (process::command("Xvfb"), geteuid().as_raw());
            // The last attempt goes without, since a system that refuses namespaces can have a display.
            if spare.is_some()
                && is_confining
                && attempt < ATTEMPTS
                && let Ok(bubblewrap) = sandbox::program()
            {
                command = command_with_spare_folder(&bubblewrap, folder);
                user = 0;
            }
            if is_confining {
                Filter::for_display()?.apply_to(&mut command);
            }
            let number = free_number()?;
            if let Some(process) = listen(command, number, options.size, &cookie, lifeline)? {
                let address = Address { display: format!(":{number}"), cookie: Some(cookie) };
                Link::connect(&address)?.admit_user(user)?;
                return Ok(Self { address, socket: socket_in(folder, number), process, spare });
            }
        }
        Err(ToolError::new("Xvfb does not start; the user can run `Xvfb :99` to see why"))
    }

    /// Where the desktop's other sockets can go. No folder that holds it can be shared.
    pub fn folder_for_sockets(&self) -> &'static Path {
        Path::new(if self.spare.is_some() { TEMPORARY } else { DISPLAYS })
    }

    pub fn id(&self) -> u32 {
        self.process.0.id()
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

/// A folder for the display's socket, if [`DISPLAYS`] is read-only, as it is on WSL2. Other programs
/// then find the display at its abstract socket, but confined ones need a file.
fn spare_folder() -> io::Result<Option<SocketFolder>> {
    if matches!(access(DISPLAYS, Access::WRITE_OK), Ok(()) | Err(Errno::NOENT)) {
        return Ok(None);
    }
    SocketFolder::create_in(Path::new(TEMPORARY)).map(Some)
}

/// Runs an Xvfb that sees `spare` as [`DISPLAYS`]. It sees the user as root, and so tells the user
/// from all others, whom it sees as `nobody`.
fn command_with_spare_folder(bubblewrap: &Path, spare: &Path) -> Command {
    let mut command = process::command(bubblewrap);
    command.args(["--unshare-user", "--uid", "0", "--gid", "0", "--cap-drop", "ALL"]);
    command.args(["--dev-bind", "/", "/", "--bind"]).arg(spare).args([DISPLAYS, "--", "Xvfb"]);
    command
}

fn socket_in(folder: &Path, number: u32) -> PathBuf {
    folder.join(format!("X{number}"))
}

/// Xvfb would replace the socket of a server in another network namespace, so look first.
fn free_number() -> Result<u32> {
    let random = u32::from_ne_bytes(secret::bytes()?);
    let mut numbers = NUMBERS.cycle().skip(random as usize % NUMBERS.len()).take(NUMBERS.len());
    let full = || ToolError::new("every display number is taken; clear /tmp/.X11-unix");
    numbers.find(|&number| !socket_in(Path::new(DISPLAYS), number).exists()).ok_or_else(full)
}

/// The server, once it takes connections; `None` if it exited instead.
fn listen(
    mut command: Command,
    number: u32,
    size: Size,
    cookie: &[u8; 16],
    lifeline: &Lifeline,
) -> Result<Option<Process>> {
    command.args([&format!(":{number}"), "-screen", "0", &format!("{size}x24"), "-dpi", "96"]);
    command.args(["-displayfd", "1", "-auth", "/dev/stdin", "-nolisten", "tcp", "-noreset"]);
    // No screen saver.
    command.args(["-s", "0"]);
    command.stdin(process::memory_file(&authority(cookie))?).stdout(Stdio::piped());
    let mut process = Process::spawn(command, lifeline)?;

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
