//! A process that stands between us and an application, to end all that the application starts.
//!
//! No signal reaches every grandchild, and after SIGKILL we can do nothing ourselves. So the child
//! forks: one half becomes the application, and the other adopts its orphans and waits for the end
//! of the lifeline. It is a copy of a threaded process, so it only makes system calls: it must not
//! allocate, lock or return.

#![allow(unsafe_code)]

use std::{
    fs,
    io::{self, PipeReader, Read},
    os::{
        fd::{AsRawFd, BorrowedFd, RawFd},
        unix::process::{CommandExt, ExitStatusExt},
    },
    process::{Child, Command, ExitStatus},
    time::{Duration, Instant},
};

use deskhand_core::{Result, ToolError};
use rustix::{
    fs::{Mode, OFlags, open},
    io::{Errno, ioctl_fionbio},
    process::{self, Pid, Signal, WaitOptions},
};

use crate::{fork, lifeline::Lifeline};

/// How long applications may take to tidy up after SIGTERM.
pub const GRACE: Duration = Duration::from_secs(2);
const RETRY_MILLISECONDS: i32 = 5;
/// The bytes of an application's standard error that are kept. With the status they fit one write.
const TAIL: usize = 4000;

/// Everything under it ends when it is dropped, and when its lifeline ends.
pub struct Keeper(Child);

/// What a keeper tells of its application.
pub struct Report {
    pipe: PipeReader,
    /// The status, then the end of what the application wrote to standard error.
    received: Vec<u8>,
}

pub struct Exit {
    pub status: ExitStatus,
    /// It is untrusted.
    pub last_output: String,
}

/// What the keeper's half keeps open.
#[derive(Clone, Copy)]
struct Descriptors {
    lifeline: RawFd,
    report: RawFd,
    output: RawFd,
}

impl Keeper {
    /// `confine` runs in the application's half, and may only make system calls.
    pub fn spawn(
        mut command: Command,
        lifeline: &Lifeline,
        confine: impl Fn() -> io::Result<()> + Send + Sync + 'static,
    ) -> Result<(Self, Report)> {
        let ((pipe, reporter), (output, standard_error)) = (io::pipe()?, io::pipe()?);
        for end in [&pipe, &output] {
            ioctl_fionbio(end, true).map_err(io::Error::from)?;
        }
        let descriptors = Descriptors {
            lifeline: lifeline.reading_end(),
            report: reporter.as_raw_fd(),
            output: output.as_raw_fd(),
        };
        // SAFETY: `split` and `confine` make system calls and nothing else.
        unsafe { command.pre_exec(move || split(descriptors).and_then(|()| confine())) };
        let failed = |error| ToolError::new(format!("the program could not be started: {error}"));
        let child = command.stderr(standard_error).process_group(0).spawn().map_err(failed)?;
        Ok((Self(child), Report { pipe, received: Vec::new() }))
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn children(&self) -> Vec<u32> {
        let list = fs::read_to_string(format!("/proc/{0}/task/{0}/children", self.id()));
        list.unwrap_or_default().split_whitespace().flat_map(str::parse).collect()
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.0.try_wait(), Ok(None))
    }

    pub fn ask_to_end(&mut self) {
        if !self.has_ended() {
            _ = process::kill_process(Pid::from_child(&self.0), Signal::TERM);
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.ask_to_end();
        _ = self.0.wait();
    }
}

impl Report {
    /// `None` while the application runs, or has succeeded and left others running.
    pub fn exit(&mut self) -> Option<Exit> {
        let all_have_ended = self.pipe.read_to_end(&mut self.received).is_ok();
        let (status, output) = self.received.split_first_chunk()?;
        let status = ExitStatus::from_raw(i32::from_ne_bytes(*status));
        if status.success() && !all_have_ended {
            return None;
        }
        Some(Exit { status, last_output: String::from_utf8_lossy(output).into() })
    }
}

/// Returns in the application's half only.
fn split(descriptors: Descriptors) -> io::Result<()> {
    fork::block_only(&fork::signals(&[libc::SIGTERM, libc::SIGCHLD, libc::SIGPIPE, libc::SIGHUP]));
    process::set_child_subreaper(Some(process::getpid()))?;
    // SAFETY: this process has one thread, and both halves go on with system calls only.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        0 => {
            fork::block_only(&fork::signals(&[]));
            // With no terminal, it cannot type into the user's.
            Ok(process::setsid().map(drop)?)
        }
        application => keep(application, descriptors),
    }
}

fn keep(application: libc::pid_t, descriptors: Descriptors) -> ! {
    _ = rustix::thread::set_name(c"keeper");
    let Descriptors { lifeline, report, output } = descriptors;
    let mut kept = [lifeline, report, output];
    kept.sort_unstable();
    let awaited = fork::signals(&[libc::SIGTERM, libc::SIGCHLD]);
    // SAFETY: nothing in this half uses another descriptor again, and the set is initialised.
    let signals = unsafe {
        fork::close_all_but(&kept);
        libc::signalfd(-1, &awaited, libc::SFD_NONBLOCK)
    };
    let mut watched =
        [signals, lifeline, output].map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
    let mut tail = Tail { bytes: [0; 4 + 2 * TAIL], length: 0 };
    let mut ending = None;
    while reap(application, &mut tail, descriptors) {
        let timeout = if ending.is_some() { RETRY_MILLISECONDS } else { -1 };
        // SAFETY: the kernel is given the array's own length.
        unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as libc::nfds_t, timeout) };
        let [_, line, printed] = &mut watched;
        if (took_sigterm(signals) || line.revents != 0) && ending.is_none() {
            ending = Some((Instant::now(), [0; 64]));
            line.fd = -1;
        }
        if printed.revents != 0 && tail.read(output) == Ok(0) {
            printed.fd = -1;
        }
        if let Some((since, asked)) = &mut ending {
            for_each_child(|child| end(child, since.elapsed() > GRACE, asked));
        }
    }
    fork::exit(0)
}

/// Room for a status, then the last bytes that were read.
struct Tail {
    bytes: [u8; 4 + 2 * TAIL],
    length: usize,
}

impl Tail {
    fn read(&mut self, from: RawFd) -> rustix::io::Result<usize> {
        let text = &mut self.bytes[4..];
        let count = rustix::io::read(borrow(from), &mut text[self.length..])?;
        let end = self.length + count;
        self.length = end.min(TAIL);
        text.copy_within(end - self.length..end, 0);
        Ok(count)
    }

    fn report(&mut self, status: i32, descriptors: Descriptors) {
        // This empties a full pipe, and still ends if a survivor keeps writing.
        for _ in 0..32 {
            _ = self.read(descriptors.output);
        }
        self.bytes[..4].copy_from_slice(&status.to_ne_bytes());
        _ = rustix::io::write(borrow(descriptors.report), &self.bytes[..4 + self.length]);
    }
}

fn borrow(descriptor: RawFd) -> BorrowedFd<'static> {
    // SAFETY: the keeper's half never closes a descriptor that it has kept or opened.
    unsafe { BorrowedFd::borrow_raw(descriptor) }
}

fn took_sigterm(signals: RawFd) -> bool {
    let mut signal = [0; size_of::<libc::signalfd_siginfo>()];
    rustix::io::read(borrow(signals), &mut signal[..]).is_ok()
        && signal.starts_with(&libc::SIGTERM.to_ne_bytes())
}

/// Asks the group of `child` to end, once; or, when that has not helped, kills the child, whose own
/// children then become ours.
fn end(child: Pid, by_force: bool, asked: &mut [i32]) {
    if by_force {
        _ = process::kill_process(child, Signal::KILL);
    } else if let Ok(group) = process::getpgid(Some(child))
        && !asked.contains(&group.as_raw_pid())
        && let Some(free) = asked.iter_mut().find(|slot| **slot == 0)
    {
        *free = group.as_raw_pid();
        _ = process::kill_process_group(group, Signal::TERM);
    }
}

/// Collects the children that have ended, and says whether any is left.
fn reap(application: libc::pid_t, tail: &mut Tail, descriptors: Descriptors) -> bool {
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some((child, status))) if child.as_raw_pid() == application => {
                tail.report(status.as_raw(), descriptors);
            }
            Ok(Some(_)) | Err(Errno::INTR) => {}
            result => return result.is_ok(),
        }
    }
}

/// Those that do not fit the buffer come up in a later call.
fn for_each_child(mut visit: impl FnMut(Pid)) {
    let mut buffer = [0; 4096];
    let file = open(c"/proc/thread-self/children", OFlags::RDONLY, Mode::empty());
    let length = file.and_then(|file| rustix::io::read(file, &mut buffer[..])).unwrap_or(0);
    let words = str::from_utf8(&buffer[..length]).unwrap_or_default().split_inclusive(' ');
    let ids = words.filter_map(|word| word.strip_suffix(' ')?.parse().ok());
    ids.filter_map(Pid::from_raw).for_each(&mut visit);
}
