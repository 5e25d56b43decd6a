//! What namespaces leave open, closed by the kernel for a process and all that it starts.

#![allow(unsafe_code)]

use std::{io, ptr};

use libc::{c_long, c_ulong, sock_filter, sock_fprog, syscall};

/// The version of Landlock that can scope abstract sockets.
pub const SCOPING_VERSION: u32 = 6;
const ASK_VERSION: c_ulong = 1;
const SCOPE_ABSTRACT_SOCKETS: u64 = 1;

/// Two system calls are answered without being made.
const FILTER: [sock_filter; 6] = [
    rule(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
    // A sandbox counts System V segments its own way, so the display would take the number of one
    // for somebody else's. Toolkits do without them when this fails.
    rule(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, 1, libc::SYS_shmget as u32),
    rule(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
    // Under root, xterm sets its groups to what they are, and exits if it may not.
    rule(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, 1, libc::SYS_setgroups as u32),
    rule(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ERRNO),
    rule(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ALLOW),
];

const fn rule(code: u32, skip_unless: u8, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: skip_unless, k }
}

#[derive(Clone, Copy)]
pub struct Shield {
    /// Whether to put abstract sockets out of reach. Every X display has one, which admits the user.
    pub scopes: bool,
}

/// 0 where there is none.
pub fn landlock_version() -> u32 {
    // SAFETY: with this flag the kernel reads no memory.
    let version = unsafe {
        syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0usize, ASK_VERSION)
    };
    version.try_into().unwrap_or(0)
}

impl Shield {
    /// Applies to the calling thread. It only makes system calls, so it may follow a fork.
    pub fn raise(self) -> io::Result<()> {
        rustix::thread::set_no_new_privs(true)?;
        if self.scopes {
            // `landlock_ruleset_attr`: no rules for files, none for ports, and the scopes.
            let rules = [0, 0, SCOPE_ABSTRACT_SOCKETS];
            let create = libc::SYS_landlock_create_ruleset;
            // SAFETY: the kernel reads `rules`, whose size it is given.
            let set =
                check(unsafe { syscall(create, rules.as_ptr(), size_of_val(&rules), 0usize) })?;
            // SAFETY: no memory is involved. The descriptor closes on exec.
            check(unsafe { syscall(libc::SYS_landlock_restrict_self, set, 0usize) })?;
        }
        let mut rules = FILTER;
        let filter = sock_fprog { len: rules.len() as u16, filter: rules.as_mut_ptr() };
        let mode = c_ulong::from(libc::SECCOMP_SET_MODE_FILTER);
        // SAFETY: the kernel copies `filter` and the rules that it points to, which are both alive.
        check(unsafe { syscall(libc::SYS_seccomp, mode, 0usize, &raw const filter) }).map(drop)
    }
}

fn check(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
