//! System calls that are answered without being made.

use std::{env::consts::ARCH, io};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// For a process and all that it starts. Programs for another architecture, such as wine's 32-bit
/// ones, are not filtered.
#[derive(Clone)]
pub struct Filter(Vec<BpfProgram>);

impl Filter {
    pub fn for_applications() -> io::Result<Self> {
        Ok(Self(vec![
            // The display takes no System V segment. Toolkits do without one when this fails.
            answering(libc::SYS_shmget, libc::ENOSYS)?,
            // Under root, xterm sets its groups to what they are, and exits if it may not.
            answering(libc::SYS_setgroups, 0)?,
        ]))
    }

    /// The display runs outside the sandbox, and would attach any segment of the user's that an
    /// application names. Shared memory that comes as a descriptor still works.
    pub fn for_display() -> io::Result<Self> {
        Ok(Self(vec![answering(libc::SYS_shmat, libc::EACCES)?]))
    }

    /// Applies to the calling thread. It only makes system calls, so it may follow a fork.
    pub fn apply(&self) -> io::Result<()> {
        for program in &self.0 {
            seccompiler::apply_filter(program).map_err(|_| io::Error::last_os_error())?;
        }
        Ok(())
    }
}

fn answering(call: libc::c_long, error: i32) -> io::Result<BpfProgram> {
    let compile = || {
        let (rules, answer) = ([(call, Vec::new())].into(), SeccompAction::Errno(error as u32));
        SeccompFilter::new(rules, SeccompAction::Allow, answer, ARCH.try_into()?)?.try_into()
    };
    let mut program: BpfProgram = compile().map_err(io::Error::other)?;
    // The library has a call from another architecture kill its process.
    for instruction in &mut program {
        if u32::from(instruction.code) == libc::BPF_RET
            && instruction.k == libc::SECCOMP_RET_KILL_PROCESS
        {
            instruction.k = libc::SECCOMP_RET_ALLOW;
        }
    }
    Ok(program)
}
