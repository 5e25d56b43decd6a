//! Processes that are a copy of this one. A library has no program of its own to start.

#![allow(unsafe_code)]

use std::{
    ffi::CStr,
    io,
    mem::MaybeUninit,
    os::fd::RawFd,
    panic::{self, AssertUnwindSafe},
    ptr,
};

use rustix::process::{self, Pid, WaitOptions};

/// Descriptors from here on stay open on a system that refuses `close_range`.
const FALLBACK_END: u32 = 16_384;

/// Runs `body` in a copy of this process, which has no descriptors but `kept` and does not hear
/// the signals that stop a server. What `body` returns is the copy's exit status.
///
/// # Safety
///
/// The copy has only the calling thread, so `body` must take no lock that another thread may hold,
/// and must use no descriptor that is not in `kept`.
pub unsafe fn fork(name: &CStr, kept: &[RawFd], body: impl FnOnce() -> i32) -> io::Result<Pid> {
    let mut kept = kept.to_vec();
    kept.sort_unstable();
    // SAFETY: the copy makes system calls, runs `body`, for which the caller answers, and exits.
    let child = unsafe { libc::fork() };
    if child < 0 {
        return Err(io::Error::last_os_error());
    }
    if let Some(child) = Pid::from_raw(child) {
        return Ok(child);
    }
    block_only(&signals(&[libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGPIPE]));
    // A client that kills the server's process group must not reach it.
    _ = process::setsid();
    _ = rustix::thread::set_name(name);
    // SAFETY: the caller answers for `body`, and nothing else runs here.
    unsafe { close_all_but(&kept) };
    exit(panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or(101))
}

/// Waits for a copy to end, and gives its exit status unless a signal ended it.
pub fn wait(child: Pid) -> Option<i32> {
    let ended = rustix::io::retry_on_intr(|| process::waitpid(Some(child), WaitOptions::empty()));
    ended.ok()??.1.exit_status()
}

/// Ends a copy without running any of the server's clean-up.
pub fn exit(status: i32) -> ! {
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Has this process end after `seconds`, whatever it is doing then.
pub fn end_after(seconds: u32) {
    // SAFETY: the default action is no function, and neither call touches memory.
    unsafe {
        libc::signal(libc::SIGALRM, libc::SIG_DFL);
        libc::alarm(seconds);
    }
}

/// # Safety
///
/// Nothing may use another descriptor than those in `kept`, which are sorted, ever again.
pub unsafe fn close_all_but(kept: &[RawFd]) {
    let mut first = 0;
    for end in kept.iter().map(|&descriptor| descriptor as u32).chain([u32::MAX]) {
        // SAFETY: the caller has given these descriptors up.
        unsafe {
            if first < end && libc::syscall(libc::SYS_close_range, first, end - 1, 0) < 0 {
                (first..end.min(FALLBACK_END)).for_each(|it| _ = libc::close(it as RawFd));
            }
        }
        first = end.saturating_add(1);
    }
}

/// Keeps the descriptors that this process has inherited from the program that it runs next. It may
/// follow a fork.
pub fn pass_on_only_standard_streams() {
    // SAFETY: both calls set a flag, and close nothing yet. The first needs Linux 5.11.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) < 0 {
            for descriptor in 3..FALLBACK_END {
                libc::fcntl(descriptor as RawFd, libc::F_SETFD, libc::FD_CLOEXEC);
            }
        }
    }
}

pub fn signals(numbers: &[libc::c_int]) -> libc::sigset_t {
    let mut set = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set before anything else uses it.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        numbers.iter().for_each(|&number| _ = libc::sigaddset(set.as_mut_ptr(), number));
        set.assume_init()
    }
}

/// Blocks these signals and no others.
pub fn block_only(set: &libc::sigset_t) {
    // SAFETY: the set is initialised, and the old one is not asked for.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, set, ptr::null_mut()) };
}
