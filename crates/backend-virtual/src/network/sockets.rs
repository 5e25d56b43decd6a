//! Sockets in the desktop's two network namespaces.
//!
//! A socket belongs to the namespace in which it was made, and a process with threads cannot enter
//! these. So a copy of this process stays in them, and makes sockets on request.

#![allow(unsafe_code)]

use std::{
    io::{self, IoSlice, IoSliceMut},
    mem::MaybeUninit,
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::net::UnixStream,
    },
    sync::{Mutex, PoisonError},
    time::Duration,
};

use rustix::{
    fs::{Mode, OFlags, open},
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
    },
    process::{Pid, Signal, kill_process},
    thread::{LinkNameSpaceType, UnshareFlags, move_into_link_name_space, unshare_unsafe},
};
use socket2::{Domain, Protocol, Socket, Type};

use super::Namespaces;
use crate::fork;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);

/// One of the two namespaces.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Applications,
    Gateway,
}

/// The side, then the three arguments of `socket`.
type Request = [[u8; 4]; 4];

pub struct SocketMaker {
    channel: Mutex<UnixStream>,
    process: Pid,
}

impl SocketMaker {
    /// Also makes the gateway's namespace.
    pub fn start(namespaces: &Namespaces) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(ANSWER_TIMEOUT))?;
        let [user, network] = namespaces.files();
        let kept = [user.as_raw_fd(), network.as_raw_fd(), theirs.as_raw_fd()];
        // SAFETY: `serve` makes system calls and nothing else, on the descriptors that are kept.
        let process = unsafe { fork::fork(c"sockets", &kept, || serve(&theirs, namespaces))? };
        Ok(Self { channel: Mutex::new(ours), process })
    }

    /// A socket that does not block.
    pub fn make(
        &self,
        side: Side,
        domain: Domain,
        kind: Type,
        protocol: i32,
    ) -> io::Result<Socket> {
        let request: Request =
            [side as i32, domain.into(), kind.nonblocking().into(), protocol].map(i32::to_ne_bytes);
        let channel = self.channel.lock().unwrap_or_else(PoisonError::into_inner);
        rustix::net::send(&*channel, request.as_flattened(), SendFlags::NOSIGNAL)?;

        let mut error = [0; 4];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        rustix::io::retry_on_intr(|| {
            let flags = RecvFlags::CMSG_CLOEXEC;
            recvmsg(&*channel, &mut [IoSliceMut::new(&mut error)], &mut attached, flags)
        })?;
        if let Some(RecvAncillaryMessage::ScmRights(mut descriptors)) = attached.drain().next()
            && let Some(descriptor) = descriptors.next()
        {
            return Ok(descriptor.into());
        }
        match i32::from_ne_bytes(error) {
            0 => Err(io::Error::other("no socket arrived")),
            error => Err(io::Error::from_raw_os_error(error)),
        }
    }
}

impl Drop for SocketMaker {
    fn drop(&mut self) {
        _ = kill_process(self.process, Signal::KILL);
        fork::wait(self.process);
    }
}

/// Answers requests until the server has gone.
fn serve(channel: &UnixStream, namespaces: &Namespaces) -> i32 {
    let gateway = namespaces.enter_network().and_then(|()| make_gateway()).map_err(number_of);
    let mut request = Request::default();
    while rustix::io::read(channel, request.as_flattened_mut()) == Ok(size_of::<Request>()) {
        let made = match &gateway {
            Ok(gateway) => make(request, namespaces, gateway).map_err(number_of),
            Err(error) => Err(*error),
        };
        let descriptors = made.as_ref().ok().map(Socket::as_fd);
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(descriptors.as_slice()));
        let error = made.as_ref().err().unwrap_or(&0).to_ne_bytes();
        _ = sendmsg(channel, &[IoSlice::new(&error)], &mut attached, SendFlags::NOSIGNAL);
    }
    0
}

fn make_gateway() -> io::Result<OwnedFd> {
    // SAFETY: only a table of descriptors is unsafe to unshare.
    unsafe { unshare_unsafe(UnshareFlags::NEWNET)? };
    // The machine's setting is inherited, and would drop packets to which there is no open way back.
    for setting in
        [c"/proc/sys/net/ipv4/conf/all/rp_filter", c"/proc/sys/net/ipv4/conf/default/rp_filter"]
    {
        rustix::io::write(open(setting, OFlags::WRONLY, Mode::empty())?, b"0")?;
    }
    Ok(open(c"/proc/self/ns/net", OFlags::RDONLY, Mode::empty())?)
}

fn make(request: Request, namespaces: &Namespaces, gateway: &OwnedFd) -> io::Result<Socket> {
    let [side, domain, kind, protocol] = request.map(i32::from_ne_bytes);
    let namespace =
        if side == Side::Gateway as i32 { gateway.as_fd() } else { namespaces.network.as_fd() };
    move_into_link_name_space(namespace, Some(LinkNameSpaceType::Network))?;
    Socket::new(domain.into(), kind.into(), Some(Protocol::from(protocol)))
}

fn number_of(error: io::Error) -> i32 {
    error.raw_os_error().unwrap_or(libc::EIO)
}
