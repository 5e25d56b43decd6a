//! Which destinations are open to confined applications.

use std::{
    collections::BTreeSet,
    fs, io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use deskhand_core::backend::Service;
use netlink_packet_route::route::RouteType;

use super::{netlink::Netlink, resolver};

/// The most refusals that wait to be told.
const REMEMBERED: usize = 8;
/// Where clouds hand out a machine's credentials at an address that is not link-local.
const METADATA_SERVICES: [IpAddr; 4] = [
    IpAddr::V4(Ipv4Addr::new(100, 100, 100, 200)),
    IpAddr::V4(Ipv4Addr::new(168, 63, 129, 16)),
    IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254)),
    IpAddr::V6(Ipv6Addr::new(0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254)),
];

/// Other hosts are open. This machine, its containers and link-local addresses are closed, except for
/// the services that the user has allowed.
pub struct Policy(Mutex<State>);

struct State {
    routes: Netlink,
    allowed: BTreeSet<Service>,
    refused: BTreeSet<Service>,
}

#[derive(PartialEq)]
pub enum Verdict {
    /// The connection is made, to this address.
    Open(SocketAddr),
    /// The user could allow it.
    Closed(Service),
    /// There is no route, or it is a broadcast, which this machine's services would hear too.
    Unreachable,
}

impl Policy {
    pub fn new(allowed: impl IntoIterator<Item = Service>) -> io::Result<Self> {
        let allowed = allowed.into_iter().collect();
        Ok(Self(Mutex::new(State { routes: Netlink::open()?, allowed, refused: BTreeSet::new() })))
    }

    pub fn allow(&self, service: Service) {
        self.state().allowed.insert(service);
    }

    /// Whether `service` is there, and closed to applications.
    pub fn closes(&self, service: Service) -> bool {
        match service {
            Service { port: None, .. } => false,
            Service { address: Some(address), port: Some(port) } => {
                matches!(self.judge((address, port).into()), Verdict::Closed(_))
            }
            Service { address: None, port: Some(port) } => {
                !self.state().allows(None, port) && listening_ports().contains(&port)
            }
        }
    }

    pub(super) fn judge(&self, destination: SocketAddr) -> Verdict {
        if let Some(server) = resolver::server_behind(destination) {
            return Verdict::Open(server);
        }
        let (address, port) = (destination.ip().to_canonical(), destination.port());
        let state = self.state();
        // WSL2 can route loopback addresses as it does those of other hosts.
        let is_loopback = address.is_loopback() || address.is_unspecified();
        let is_open = match state.routes.route_to(address) {
            Ok(route) if is_loopback || route.kind == RouteType::Local => state.allows(None, port),
            Ok(route) if route.kind == RouteType::Unicast => {
                !is_beside_this_machine(address) && !stays_on_this_machine(&route.link)
            }
            _ => return Verdict::Unreachable,
        };
        if is_open || state.allows(Some(address), port) || resolver::is_server(destination) {
            return Verdict::Open((address, port).into());
        }
        Verdict::Closed(Service::at(address, Some(port)))
    }

    /// Whether every port of this machine is open, so that [`local_ports`](Self::local_ports)
    /// changes by itself.
    pub(super) fn opens_all_ports(&self) -> bool {
        self.state().allowed.contains(&Service { address: None, port: None })
    }

    /// The ports of this machine's localhost that applications reach through their own.
    pub(super) fn local_ports(&self) -> BTreeSet<u16> {
        let mut ports = if self.opens_all_ports() { listening_ports() } else { BTreeSet::new() };
        let state = self.state();
        ports.extend(state.allowed.iter().filter(|it| it.address.is_none()).flat_map(|it| it.port));
        ports
    }

    pub(super) fn note_refusal(&self, service: Service) {
        let refused = &mut self.state().refused;
        if refused.len() < REMEMBERED {
            refused.insert(service);
        }
    }

    /// The closed services that applications have tried since the last call.
    pub fn take_refusals(&self) -> Vec<Service> {
        let refused = std::mem::take(&mut self.state().refused);
        refused.into_iter().filter(|&service| self.closes(service)).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn allows(&self, address: Option<IpAddr>, port: u16) -> bool {
        [Some(port), None].into_iter().any(|port| self.allowed.contains(&Service { address, port }))
    }
}

/// Whether only this machine can reach `address`, which a service there may take for proof enough.
fn is_beside_this_machine(address: IpAddr) -> bool {
    let is_link_local = match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    };
    is_link_local || METADATA_SERVICES.contains(&address)
}

/// Whether `link` is a bridge to this machine's containers or guests, with no port to a network.
fn stays_on_this_machine(link: &str) -> bool {
    let links = Path::new("/sys/class/net");
    let Ok(ports) = fs::read_dir(links.join(link).join("brif")) else { return false };
    // Hardware has a device, and a bond or a VLAN has a link below it.
    let leads_out = |name: &str| name == "device" || name.starts_with("lower_");
    let files = ports.flatten().flat_map(|port| fs::read_dir(links.join(port.file_name())));
    !files.flatten().flatten().any(|file| leads_out(&file.file_name().to_string_lossy()))
}

/// The TCP ports on which something listens in the server's own network.
pub fn listening_ports() -> BTreeSet<u16> {
    const LISTENING: &str = "0A";
    let mut ports = BTreeSet::new();
    for table in ["/proc/net/tcp", "/proc/net/tcp6"] {
        for line in fs::read_to_string(table).unwrap_or_default().lines() {
            if let [_, local, _, LISTENING, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
                && let Some((_, port)) = local.split_once(':')
            {
                ports.extend(u16::from_str_radix(port, 16));
            }
        }
    }
    ports
}
