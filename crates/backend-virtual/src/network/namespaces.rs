//! The namespaces that a desktop's applications share: users, network and files.

use std::{fs::File, io, os::fd::AsFd};

use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

/// They last as long as this does, or a process is in them.
pub struct Namespaces {
    user: File,
    pub(super) network: File,
    mounts: File,
}

impl Namespaces {
    /// Those that `process` is in.
    pub fn of(process: u32) -> io::Result<Self> {
        let open = |kind| File::open(format!("/proc/{process}/ns/{kind}"));
        Ok(Self { user: open("user")?, network: open("net")?, mounts: open("mnt")? })
    }

    /// Moves this process, which must have one thread, into them. It may follow a fork.
    pub fn enter(&self) -> io::Result<()> {
        self.enter_network()?;
        Ok(move_into_link_name_space(self.mounts.as_fd(), Some(LinkNameSpaceType::Mount))?)
    }

    /// The same, but it goes on seeing the machine's files.
    pub(super) fn enter_network(&self) -> io::Result<()> {
        move_into_link_name_space(self.user.as_fd(), Some(LinkNameSpaceType::User))?;
        Ok(move_into_link_name_space(self.network.as_fd(), Some(LinkNameSpaceType::Network))?)
    }

    pub(super) fn files(&self) -> [&File; 2] {
        [&self.user, &self.network]
    }
}
