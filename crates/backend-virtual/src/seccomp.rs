//! System calls that are answered without being made.

#![allow(unsafe_code)]

use std::{env::consts::ARCH, io, os::unix::process::CommandExt, path::Path, process::Command};

use libc::{EACCES, ENOSYS, c_long};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// On x86-64, every call also has a number with this bit, for programs with 32-bit pointers.
const X32_BIT: c_long = 0x4000_0000;

/// For a process and all that it starts.
#[derive(Clone)]
pub struct Filter(Vec<BpfProgram>);

impl Filter {
    pub fn for_applications() -> io::Result<Self> {
        let missing = [
            // The display takes no System V segment. Toolkits do without one when this fails.
            libc::SYS_shmget,
            // The kernel's keyrings hold the user's tickets and disk keys.
            libc::SYS_add_key,
            libc::SYS_keyctl,
            libc::SYS_request_key,
            // It makes sockets behind this filter's back.
            libc::SYS_io_uring_setup,
        ];
        let mut programs = vec![
            answering(&missing, None, ENOSYS)?,
            // Such a socket reaches a virtual machine's host, whatever the network namespace.
            answering(&[libc::SYS_socket], Some(libc::AF_VSOCK), libc::EAFNOSUPPORT)?,
            // Under root, xterm sets its groups to what they are, and exits if it may not.
            answering(&[libc::SYS_setgroups], None, 0)?,
        ];
        // The kind of a 32-bit program's socket cannot be seen. So such programs, as wine has them,
        // run only where there is no host to reach.
        if !Path::new("/dev/vsock").exists() {
            programs.iter_mut().for_each(let_other_architectures_pass);
        }
        Ok(Self(programs))
    }

    /// The display runs outside the sandbox. For any client it would attach a System V segment of
    /// the user's, or connect to what the client calls a font server.
    pub fn for_display() -> io::Result<Self> {
        Ok(Self(vec![answering(&[libc::SYS_shmat, libc::SYS_connect], None, EACCES)?]))
    }

    /// The window manager offers to kill the process that a frozen window names. A confined
    /// application can name any, and even an honest one counts processes its own way.
    pub fn for_window_manager() -> io::Result<Self> {
        Ok(Self(vec![answering(&[libc::SYS_kill], None, libc::EPERM)?]))
    }

    /// Applies to the calling thread. It only makes system calls, so it may follow a fork.
    pub fn apply(&self) -> io::Result<()> {
        for program in &self.0 {
            seccompiler::apply_filter(program).map_err(|_| io::Error::last_os_error())?;
        }
        Ok(())
    }

    pub fn apply_to(self, command: &mut Command) {
        // SAFETY: `apply` makes system calls and nothing else.
        unsafe { command.pre_exec(move || self.apply()) };
    }
}

/// Leaves the user's session keyring, for a new one. It may follow a fork.
pub fn leave_keyring() {
    // SAFETY: with no name, the kernel reads no memory. It fails only where there are no keyrings.
    unsafe { libc::syscall(libc::SYS_keyctl, libc::KEYCTL_JOIN_SESSION_KEYRING, 0usize) };
}

/// Answers `calls` with `error`; with a `first_argument`, only those that have it.
fn answering(calls: &[c_long], first_argument: Option<i32>, error: i32) -> io::Result<BpfProgram> {
    let compile = || {
        let mut rules = Vec::new();
        if let Some(value) = first_argument {
            let (length, equal) = (SeccompCmpArgLen::Dword, SeccompCmpOp::Eq);
            let condition = SeccompCondition::new(0, length, equal, value as u64)?;
            rules.push(SeccompRule::new(vec![condition])?);
        }
        let numbers = calls.iter().flat_map(|&call| [call, call | X32_BIT]);
        let rules = numbers.map(|number| (number, rules.clone())).collect();
        let answer = SeccompAction::Errno(error as u32);
        SeccompFilter::new(rules, SeccompAction::Allow, answer, ARCH.try_into()?)?.try_into()
    };
    compile().map_err(io::Error::other)
}

/// The library has a call from another architecture kill its process.
fn let_other_architectures_pass(program: &mut BpfProgram) {
    for instruction in program {
        let returns = u32::from(instruction.code) == libc::BPF_RET;
        if returns && instruction.k == libc::SECCOMP_RET_KILL_PROCESS {
            instruction.k = libc::SECCOMP_RET_ALLOW;
        }
    }
}
