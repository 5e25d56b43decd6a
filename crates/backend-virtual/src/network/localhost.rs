//! The applications' localhost. It is their own, except for the ports that lead to the machine's.

use std::{
    collections::BTreeMap,
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use deskhand_core::backend::Service;
use socket2::{Domain, Socket, Type};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    task::AbortHandle,
    time::sleep,
};

use super::{
    links,
    packets::{Packet, Watcher},
    policy::Policy,
    relay::{self, MOST_OPEN},
    sockets::{Side, SocketMaker},
};

/// How often the machine's ports are looked at while all of them are allowed.
const REFRESH_INTERVAL: Duration = Duration::from_millis(500);
/// The pause after a connection could not be accepted, as when descriptors have run out.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);
const BACKLOG: i32 = 1024;

pub struct Localhost {
    sockets: Arc<SocketMaker>,
    policy: Arc<Policy>,
    /// The task that listens on each port that leads to the machine.
    forwarded: Mutex<BTreeMap<u16, AbortHandle>>,
    free_connections: Arc<Semaphore>,
}

impl Localhost {
    /// Its tasks run as long as the current runtime does.
    pub fn start(sockets: Arc<SocketMaker>, policy: Arc<Policy>) -> io::Result<Arc<Self>> {
        tokio::spawn(note_refusals(Watcher::open(&sockets, Side::Applications)?, policy.clone()));
        let free_connections = Arc::new(Semaphore::new(MOST_OPEN));
        let this =
            Arc::new(Self { sockets, policy, forwarded: Mutex::default(), free_connections });
        this.refresh();
        if this.policy.opens_all_ports() {
            let this = this.clone();
            tokio::spawn(async move {
                loop {
                    sleep(REFRESH_INTERVAL).await;
                    this.refresh();
                }
            });
        }
        Ok(this)
    }

    /// Listens on the ports that are allowed, and on no others. An application that listens on one
    /// of them keeps it.
    pub fn refresh(&self) {
        let mut forwarded = self.forwarded.lock().unwrap_or_else(PoisonError::into_inner);
        let wanted = self.policy.local_ports();
        for (_, task) in forwarded.extract_if(.., |port, _| !wanted.contains(port)) {
            task.abort();
        }
        for port in wanted {
            if !forwarded.contains_key(&port)
                && let Ok(listener) = self.listen(port)
            {
                let task = tokio::spawn(forward(listener, self.free_connections.clone()));
                forwarded.insert(port, task.abort_handle());
            }
        }
    }

    pub fn is_taken(&self, port: u16) -> bool {
        self.bind(port).is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse)
    }

    fn listen(&self, port: u16) -> io::Result<TcpListener> {
        let socket = self.bind(port)?;
        socket.listen(BACKLOG)?;
        TcpListener::from_std(socket.into())
    }

    /// At every address: localhost has many, in both families.
    fn bind(&self, port: u16) -> io::Result<Socket> {
        let any: IpAddr = if links::has_ipv6() {
            Ipv6Addr::UNSPECIFIED.into()
        } else {
            Ipv4Addr::UNSPECIFIED.into()
        };
        let address = SocketAddr::new(any, port);
        let domain = Domain::for_address(address);
        let socket = self.sockets.make(Side::Applications, domain, Type::STREAM, 0)?;
        socket.set_reuse_address(true)?;
        socket.bind(&address.into())?;
        Ok(socket)
    }
}

async fn note_refusals(mut watcher: Watcher, policy: Arc<Policy>) {
    while let Ok((ends, packet)) = watcher.next().await {
        if matches!(packet, Packet::Refusal) && ends.from.ip().is_loopback() {
            policy.note_refusal(Service::local(ends.from.port()));
        }
    }
}

async fn forward(listener: TcpListener, free_connections: Arc<Semaphore>) {
    while let Ok(permit) = free_connections.clone().acquire_owned().await {
        let Ok((inside, _)) = listener.accept().await else {
            sleep(ACCEPT_RETRY).await;
            continue;
        };
        tokio::spawn(async move {
            match connect_outside(&inside).await {
                Ok(outside) => relay::join(inside, outside).await,
                Err(_) => relay::reset(inside),
            }
            drop(permit);
        });
    }
}

/// The application has been answered and will try no other address, so the others are tried for it.
async fn connect_outside(inside: &TcpStream) -> io::Result<TcpStream> {
    let called = inside.local_addr()?;
    let addresses =
        [called.ip().to_canonical(), Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    let loopback = addresses.into_iter().filter(IpAddr::is_loopback);
    let candidates: Vec<_> = loopback.map(|it| SocketAddr::new(it, called.port())).collect();
    TcpStream::connect(&candidates[..]).await
}
