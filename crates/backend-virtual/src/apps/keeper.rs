//! A process that stands between us and an application, to end all that the application starts.
//!
//! The signal that ties a child to its desktop reaches no grandchild, and after SIGKILL we can do
//! nothing ourselves. So the child forks: one half becomes the application, and the other adopts its
//! orphans and waits for that signal. It is a copy of a threaded process, so it only makes system
//! calls: it must not allocate, lock or return.

#![allow(unsafe_code)]

use std::{
    io::{self, PipeReader, Read},
    mem::MaybeUninit,
    os::{
        fd::{AsRawFd, RawFd},
        unix::process::{CommandExt, ExitStatusExt},
    },
    process::{Child, Command, ExitStatus},
    ptr,
    time::{Duration, Instant},
};

use deskhand_core::{Result, ToolError, backend::Progress};
use rustix::{
    fs::{Mode, OFlags, open},
    io::Errno,
    process::{self, Pid, Signal, WaitOptions},
};

use super::shield::Shield;
use crate::process::tie_to;

/// How long applications may take to tidy up.
const GRACE: Duration = Duration::from_millis(700);
const RETRY: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 5_000_000 };
/// Where the keeper has the pipe on which it reports the application's status.
const REPORT: RawFd = 0;

/// Everything under it ends when it is dropped, and when the thread that started it ends.
pub struct Keeper {
    child: Child,
    report: PipeReader,
    status: Option<ExitStatus>,
}

impl Keeper {
    pub fn spawn(mut command: Command, shield: Option<Shield>) -> Result<Self> {
        let ((report, reporter), parent) = (io::pipe()?, process::getpid());
        rustix::io::ioctl_fionbio(&report, true).map_err(io::Error::from)?;
        let split = move || {
            split(parent, reporter.as_raw_fd())?;
            shield.map_or(Ok(()), Shield::raise)
        };
        // SAFETY: `split` and `raise` make system calls and nothing else.
        unsafe { command.pre_exec(split) };
        let failed = |error| ToolError::new(format!("the program could not be started: {error}"));
        Ok(Self { child: command.process_group(0).spawn().map_err(failed)?, report, status: None })
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    pub fn progress(&mut self) -> Progress {
        let (ended, mut status) = (self.has_ended(), [0; 4]);
        if self.report.read_exact(&mut status).is_ok() {
            self.status = Some(ExitStatus::from_raw(i32::from_ne_bytes(status)));
        }
        self.status.filter(|it| ended || !it.success()).map_or(Progress::Running, Progress::Ended)
    }

    pub fn ask_to_end(&mut self) {
        if !self.has_ended() {
            _ = process::kill_process(Pid::from_child(&self.child), Signal::TERM);
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.ask_to_end();
        _ = self.child.wait();
    }
}

/// Returns in the application's half only.
fn split(parent: Pid, reporter: RawFd) -> io::Result<()> {
    block(&signals(&[libc::SIGTERM, libc::SIGCHLD, libc::SIGPIPE, libc::SIGHUP]));
    tie_to(parent)?;
    process::set_child_subreaper(Some(process::getpid()))?;
    // SAFETY: this process has one thread, and both halves go on with system calls only.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        0 => {
            block(&signals(&[]));
            // With no terminal, it cannot type into the user's.
            Ok(process::setsid().map(drop)?)
        }
        application => keep(application, reporter),
    }
}

fn keep(application: libc::pid_t, reporter: RawFd) -> ! {
    _ = rustix::thread::set_name(c"keeper");
    // SAFETY: nothing in this half uses another descriptor again. Those of the server must close.
    unsafe {
        libc::dup2(reporter, REPORT);
        if libc::syscall(libc::SYS_close_range, 1, u32::MAX, 0) < 0 {
            (1..4096).for_each(|descriptor| _ = libc::close(descriptor));
        }
    }
    let (awaited, mut ending) = (signals(&[libc::SIGTERM, libc::SIGCHLD]), None);
    while reap(application) {
        let timeout = if ending.is_some() { &RETRY } else { ptr::null() };
        // SAFETY: the set is initialised, and the other two pointers are valid or null.
        let signal = unsafe { libc::sigtimedwait(&awaited, ptr::null_mut(), timeout) };
        if signal == libc::SIGTERM && ending.is_none() {
            ending = Some((Instant::now(), [0; 64]));
        }
        if let Some((since, asked)) = &mut ending {
            for_each_child(|child| end(child, since.elapsed() > GRACE, asked));
        }
    }
    // SAFETY: it ends the process without running any of the server's clean-up.
    unsafe { libc::_exit(0) }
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
fn reap(application: libc::pid_t) -> bool {
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some((child, status))) if child.as_raw_pid() == application => {
                let status = status.as_raw().to_ne_bytes();
                // SAFETY: it reads `status`, whose length it is given.
                unsafe { libc::write(REPORT, status.as_ptr().cast(), status.len()) };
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

fn signals(numbers: &[libc::c_int]) -> libc::sigset_t {
    let mut set = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set before anything else uses it.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        numbers.iter().for_each(|&number| _ = libc::sigaddset(set.as_mut_ptr(), number));
        set.assume_init()
    }
}

/// Blocks these signals and no others.
fn block(set: &libc::sigset_t) {
    // SAFETY: the set is initialised, and the old one is not asked for.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, set, ptr::null_mut()) };
}
