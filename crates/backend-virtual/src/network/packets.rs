//! Watching the packets that arrive in a namespace, and answering them from the gateway.

use std::{
    io,
    net::{IpAddr, SocketAddr},
};

use etherparse::{
    IpHeaders, NetSlice, PacketBuilder, PacketBuilderStep, SlicedPacket, TransportSlice,
};
use libc::{
    BPF_ABS, BPF_B, BPF_IMM, BPF_IND, BPF_JA, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_LDX, BPF_MSH,
    BPF_RET,
};
use socket2::{Domain, SockFilter, Socket, Type};
use tokio::net::UdpSocket;

use super::{
    links::{self, MARK},
    sockets::{Side, SocketMaker},
};

const SYN: u32 = 2;
const RST: u32 = 4;
const HOPS: u8 = 64;
pub const LARGEST: usize = 1 << 16;
/// Room for a burst of datagrams, where the system allows that much.
const QUEUE: usize = 4 << 20;

/// Who sent a packet, and to whom.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ends {
    pub from: SocketAddr,
    pub to: SocketAddr,
}

pub enum Packet {
    /// The start of a TCP connection, with its sequence number.
    Opening(u32),
    /// The answer to one, where nothing listens.
    Refusal,
    Datagram(Vec<u8>),
}

pub struct Watcher {
    /// A packet socket, which is read in the same way.
    socket: UdpSocket,
    buffer: Vec<u8>,
}

impl Watcher {
    /// It sees openings and datagrams at the gateway, and refusals among the applications.
    pub fn open(sockets: &SocketMaker, side: Side) -> io::Result<Self> {
        let every_protocol = (libc::ETH_P_ALL as u16).to_be().into();
        let socket = sockets.make(side, Domain::PACKET, Type::DGRAM, every_protocol)?;
        socket.attach_filter(&filter(side))?;
        socket.set_recv_buffer_size(QUEUE)?;
        Ok(Self { socket: UdpSocket::from_std(socket.into())?, buffer: vec![0; LARGEST] })
    }

    pub async fn next(&mut self) -> io::Result<(Ends, Packet)> {
        loop {
            let length = self.socket.recv(&mut self.buffer).await?;
            if let Some(packet) = parse(&self.buffer[..length]) {
                return Ok(packet);
            }
        }
    }
}

/// Keeps the bulk of TCP in the kernel. A jump counts the instructions that it skips.
fn filter(side: Side) -> [SockFilter; 15] {
    let step = |code: u32, yes, no, value| SockFilter::new(code as u16, yes, no, value);
    let (flag, on_udp) = if side == Side::Gateway { (SYN, 3) } else { (RST, 4) };
    let direction = (libc::SKF_AD_OFF + libc::SKF_AD_PKTTYPE) as u32;
    [
        step(BPF_LD | BPF_ABS, 0, 0, direction),
        step(BPF_JMP | BPF_JEQ, 0, 12, libc::PACKET_HOST.into()),
        // By the version of IP, the header's length goes into X and the protocol into A.
        step(BPF_LD | BPF_B | BPF_ABS, 0, 0, 0),
        step(BPF_JMP | BPF_JSET, 3, 0, 0x20),
        step(BPF_LDX | BPF_B | BPF_MSH, 0, 0, 0),
        step(BPF_LD | BPF_B | BPF_ABS, 0, 0, 9),
        step(BPF_JMP | BPF_JA, 0, 0, 2),
        step(BPF_LDX | BPF_IMM, 0, 0, 40),
        step(BPF_LD | BPF_B | BPF_ABS, 0, 0, 6),
        step(BPF_JMP | BPF_JEQ, on_udp, 0, libc::IPPROTO_UDP as u32),
        step(BPF_JMP | BPF_JEQ, 0, 3, libc::IPPROTO_TCP as u32),
        step(BPF_LD | BPF_B | BPF_IND, 0, 0, 13),
        step(BPF_JMP | BPF_JSET, 0, 1, flag),
        step(BPF_RET, 0, 0, u32::MAX),
        step(BPF_RET, 0, 0, 0),
    ]
}

fn parse(bytes: &[u8]) -> Option<(Ends, Packet)> {
    let sliced = SlicedPacket::from_ip(bytes).ok()?;
    let (from, to): (IpAddr, IpAddr) = match sliced.net? {
        NetSlice::Ipv4(ip) => {
            (ip.header().source_addr().into(), ip.header().destination_addr().into())
        }
        NetSlice::Ipv6(ip) => {
            (ip.header().source_addr().into(), ip.header().destination_addr().into())
        }
        NetSlice::Arp(_) => return None,
    };
    let (from_port, to_port, packet) = match sliced.transport? {
        TransportSlice::Udp(udp) => {
            (udp.source_port(), udp.destination_port(), Packet::Datagram(udp.payload().into()))
        }
        TransportSlice::Tcp(tcp) if tcp.syn() && !tcp.ack() => {
            (tcp.source_port(), tcp.destination_port(), Packet::Opening(tcp.sequence_number()))
        }
        TransportSlice::Tcp(tcp) if tcp.rst() && tcp.ack() && tcp.sequence_number() == 0 => {
            (tcp.source_port(), tcp.destination_port(), Packet::Refusal)
        }
        _ => return None,
    };
    Some((Ends { from: (from, from_port).into(), to: (to, to_port).into() }, packet))
}

/// Answers an application in the name of the host that it wrote to. As on any network, an answer
/// may be lost.
pub struct Answerer {
    v4: Socket,
    v6: Option<Socket>,
}

impl Answerer {
    pub fn open(sockets: &SocketMaker) -> io::Result<Self> {
        let open = |domain| {
            let socket = sockets.make(Side::Gateway, domain, Type::RAW, libc::IPPROTO_RAW)?;
            socket.set_mark(MARK)?;
            io::Result::Ok(socket)
        };
        let v6 = if links::has_ipv6() { Some(open(Domain::IPV6)?) } else { None };
        Ok(Self { v4: open(Domain::IPV4)?, v6 })
    }

    /// Refuses the connection that opened with `sequence`.
    pub fn refuse(&self, ends: Ends, sequence: u32) {
        let reset = answer(ends).tcp(ends.to.port(), ends.from.port(), 0, 0).rst();
        let mut packet = Vec::new();
        if reset.ack(sequence.wrapping_add(1)).write(&mut packet, &[]).is_ok() {
            self.send(ends, &packet);
        }
    }

    pub fn datagram(&self, ends: Ends, payload: &[u8]) {
        let mut packet = Vec::new();
        if answer(ends).udp(ends.to.port(), ends.from.port()).write(&mut packet, payload).is_ok() {
            self.send(ends, &packet);
        }
    }

    fn send(&self, ends: Ends, packet: &[u8]) {
        let socket = if ends.from.is_ipv4() { Some(&self.v4) } else { self.v6.as_ref() };
        if let Some(socket) = socket {
            _ = socket.send_to(packet, &SocketAddr::new(ends.from.ip(), 0).into());
        }
    }
}

fn answer(ends: Ends) -> PacketBuilderStep<IpHeaders> {
    match (ends.to.ip(), ends.from.ip()) {
        (IpAddr::V4(from), IpAddr::V4(to)) => PacketBuilder::ipv4(from.octets(), to.octets(), HOPS),
        (IpAddr::V6(from), IpAddr::V6(to)) => PacketBuilder::ipv6(from.octets(), to.octets(), HOPS),
        _ => unreachable!("both ends come from one packet"),
    }
}
