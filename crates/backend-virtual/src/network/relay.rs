//! Connections and datagrams from the applications to other hosts.

use std::{
    collections::{HashMap, HashSet},
    io,
    net::SocketAddr,
    sync::Arc,
    time::Duration,
};

use socket2::{Domain, SockRef, Socket, Type};
use tokio::{
    io::copy_bidirectional_with_sizes,
    net::{TcpSocket, TcpStream, UdpSocket},
    sync::Notify,
    task::JoinSet,
    time::sleep,
};

use super::{
    links::MARK,
    packets::{self, Answerer, Ends, Packet, Watcher},
    policy::{Policy, Verdict},
    resolver,
    sockets::{Side, SocketMaker},
};

/// The most that one desktop has open of each kind. A browser keeps up to 256 connections.
pub const MOST_OPEN: usize = 1024;
const COPY_BUFFER: usize = 32 << 10;
/// How long replies can come after the last datagram. Each look-up of a name has a new socket.
const DATAGRAM_TIMEOUT: Duration = Duration::from_secs(120);
const LOOK_UP_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Relay {
    sockets: Arc<SocketMaker>,
    policy: Arc<Policy>,
    answerer: Answerer,
}

/// The socket that stands in for one of an application's, towards one destination.
struct Sender {
    socket: UdpSocket,
    has_sent: Notify,
}

impl Sender {
    fn open(address: SocketAddr) -> io::Result<Arc<Self>> {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM.nonblocking(), None)?;
        socket.connect(&address.into())?;
        Ok(Arc::new(Self { socket: UdpSocket::from_std(socket.into())?, has_sent: Notify::new() }))
    }

    /// A datagram for which the kernel has no room is lost, as on any network.
    fn send(&self, payload: &[u8]) {
        _ = SockRef::from(&self.socket).send(payload);
        self.has_sent.notify_one();
    }
}

impl Relay {
    /// It runs as long as the current runtime does.
    pub fn start(sockets: Arc<SocketMaker>, policy: Arc<Policy>) -> io::Result<()> {
        let watcher = Watcher::open(&sockets, Side::Gateway)?;
        let relay = Arc::new(Self { answerer: Answerer::open(&sockets)?, sockets, policy });
        tokio::spawn(async {
            if let Err(error) = relay.run(watcher).await {
                tracing::error!("the applications have lost the network: {error}");
            }
        });
        Ok(())
    }

    async fn run(self: Arc<Self>, mut watcher: Watcher) -> io::Result<()> {
        let mut connections = HashSet::new();
        let mut senders = HashMap::new();
        let (mut connection_tasks, mut datagram_tasks) = (JoinSet::new(), JoinSet::new());
        loop {
            tokio::select! {
                            biased;
                            Some(ended) = connection_tasks.join_next() => {
             connections.remove(&ended?);
            }
                            Some(ended) = datagram_tasks.join_next() => {
             senders.remove(&ended?);
            }
                            next = watcher.next() => match next? {
                                // An application repeats an opening that has no answer yet.
                                (ends, Packet::Opening(sequence)) => {
                                    if connections.len() < MOST_OPEN && connections.insert(ends) {
                                        connection_tasks.spawn(self.clone().connection(ends, sequence));
                                    }
                                }
                                (ends, Packet::Datagram(payload)) => {
                                    if senders.len() < MOST_OPEN
                            && !senders.contains_key(&ends)
                            && let Verdict::Open(address) = self.policy.judge(ends.to)
                            && let Ok(sender) = Sender::open(address)
                        {
                            senders.insert(ends, sender.clone());
                            datagram_tasks.spawn(self.clone().pass_replies(ends, sender));
                        }
                        if let Some(sender) = senders.get(&ends) {
                            sender.send(&payload);
                        }
                    }
                    (_, Packet::Refusal) => {}
                            },
                        }
        }
    }

    /// The application's connection is accepted only once the real one has been.
    async fn connection(self: Arc<Self>, ends: Ends, sequence: u32) -> Ends {
        let outside = match self.policy.judge(ends.to) {
            Verdict::Open(address) => TcpStream::connect(address).await.ok(),
            Verdict::Closed(service) => {
                self.policy.note_refusal(service);
                None
            }
            Verdict::Unreachable => None,
        };
        match outside {
            None => self.answerer.refuse(ends, sequence),
            Some(outside) => {
                if let Ok(inside) = self.accept(ends).await {
                    join(inside, outside).await;
                }
            }
        }
        ends
    }

    /// Connects back to the application from the address that it is calling. TCP makes one
    /// connection of two that cross, so no listener is needed, which would also take other callers.
    async fn accept(&self, ends: Ends) -> io::Result<TcpStream> {
        let domain = Domain::for_address(ends.to);
        let socket = self.sockets.make(Side::Gateway, domain, Type::STREAM, 0)?;
        if ends.to.is_ipv4() {
            socket.set_ip_transparent_v4(true)?;
        } else {
            socket.set_ip_transparent_v6(true)?;
        }
        socket.set_mark(MARK)?;
        socket.set_reuse_address(true)?;
        socket.bind(&ends.to.into())?;
        TcpSocket::from_std_stream(socket.into()).connect(ends.from).await
    }

    async fn pass_replies(self: Arc<Self>, ends: Ends, sender: Arc<Sender>) -> Ends {
        let is_look_up = ends.to.port() == resolver::PORT;
        let limit = if is_look_up { LOOK_UP_TIMEOUT } else { DATAGRAM_TIMEOUT };
        let mut reply = Vec::with_capacity(packets::LARGEST);
        loop {
            reply.clear();
            tokio::select! {
                () = sleep(limit) => return ends,
                () = sender.has_sent.notified() => {}
                // An error is about one datagram, which is lost.
                received = sender.socket.recv_buf(&mut reply) => {
                    if received.is_ok() {
                        self.answerer.datagram(ends, &reply);
                    }
                }
            }
        }
    }
}

/// Copies between two connections until both have ended.
pub async fn join(mut inside: TcpStream, mut outside: TcpStream) {
    // Each sender has already chosen when to send.
    _ = inside.set_nodelay(true);
    _ = outside.set_nodelay(true);
    let copied = copy_bidirectional_with_sizes(&mut inside, &mut outside, COPY_BUFFER, COPY_BUFFER);
    if copied.await.is_err() {
        reset(inside);
        reset(outside);
    }
}

/// Ends a connection so that a download which was cut short does not pass for a whole one.
pub fn reset(stream: TcpStream) {
    _ = SockRef::from(&stream).set_linger(Some(Duration::ZERO));
}
