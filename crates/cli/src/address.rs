//! Addresses to listen at, as users write them.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

pub fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

/// A port of loopback, or an IP address and a port.
pub fn numeric(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(&text);
    let address = port.parse().map(loopback).or_else(|_| text.parse());
    address.map_err(|_| "it must be a port, or an IP address and a port, such as 0.0.0.0:7800")
}

/// The same, or a host's name and a port.
pub fn resolved(text: &str) -> Result<SocketAddr, &'static str> {
    let by_name = || text.trim().to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    let address = numeric(text).ok().or_else(by_name);
    address.ok_or("it must be a port, or a host and a port, such as 0.0.0.0:8000")
}
