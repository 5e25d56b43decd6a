//! Name servers. The machine's are often on its localhost or at a link-local address, so
//! applications are given stand-ins, which lead to the real ones and to nothing else there.

use std::{
    fs,
    net::{Ipv4Addr, SocketAddr, ToSocketAddrs},
};

pub const CONFIGURATION: &str = "/etc/resolv.conf";
pub(super) const PORT: u16 = 53;
/// The C library uses no more than three. They lie beside the applications' own address.
const STAND_INS: [Ipv4Addr; 3] =
    [Ipv4Addr::new(192, 0, 0, 3), Ipv4Addr::new(192, 0, 0, 4), Ipv4Addr::new(192, 0, 0, 5)];

/// What applications find in [`CONFIGURATION`].
pub fn configuration() -> String {
    let real = fs::read_to_string(CONFIGURATION).unwrap_or_default();
    let stand_ins = STAND_INS.iter().take(servers(&real).len());
    let mut text: String = stand_ins.map(|address| format!("nameserver {address}\n")).collect();
    for line in real.lines().filter(|line| !line.starts_with("nameserver")) {
        text.extend([line, "\n"]);
    }
    text
}

/// The name server for which `destination` stands now: the machine may have changed networks.
pub(super) fn server_behind(destination: SocketAddr) -> Option<SocketAddr> {
    let index = STAND_INS.iter().position(|&it| destination == (it, PORT).into())?;
    let servers = current_servers();
    Some(servers[index % servers.len()])
}

/// Applications see the machine's own file once that has been replaced, which takes ours off it.
pub(super) fn is_server(destination: SocketAddr) -> bool {
    destination.port() == PORT && current_servers().contains(&destination)
}

fn current_servers() -> Vec<SocketAddr> {
    servers(&fs::read_to_string(CONFIGURATION).unwrap_or_default())
}

/// At least one: with none listed, the C library asks this machine.
fn servers(configuration: &str) -> Vec<SocketAddr> {
    let mut servers = Vec::new();
    for line in configuration.lines() {
        // Only the C library reads an address with the name of an interface, as in `fe80::1%wlan0`.
        if let ["nameserver", address, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
            && let Ok(mut found) = (address, PORT).to_socket_addrs()
        {
            servers.extend(found.next());
        }
    }
    if servers.is_empty() {
        servers.push((Ipv4Addr::LOCALHOST, PORT).into());
    }
    servers
}
