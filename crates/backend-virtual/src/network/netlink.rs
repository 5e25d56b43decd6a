//! Requests to the kernel about links, addresses and routes.

use std::{
    io::{self, Read},
    net::IpAddr,
};

use netlink_packet_core::{NLM_F_ACK, NLM_F_CREATE, NLM_F_REQUEST, NetlinkMessage, NetlinkPayload};
use netlink_packet_route::{
    AddressFamily, RouteNetlinkMessage,
    route::{RouteAttribute, RouteMessage, RouteType},
};
use rustix::net::netdevice::index_to_name;
use socket2::{Domain, Socket, Type};

use super::sockets::{Side, SocketMaker};

/// The kernel has answered a request by the time that it is sent, so nothing here waits.
pub struct Netlink(Socket);

pub struct Route {
    pub kind: RouteType,
    /// The name of the link by which it leaves.
    pub link: String,
}

impl Netlink {
    /// For the server's own network.
    pub fn open() -> io::Result<Self> {
        Socket::new(libc::AF_NETLINK.into(), Type::RAW.nonblocking(), None).map(Self)
    }

    pub fn open_in(sockets: &SocketMaker, side: Side) -> io::Result<Self> {
        sockets.make(side, Domain::from(libc::AF_NETLINK), Type::RAW, libc::NETLINK_ROUTE).map(Self)
    }

    pub fn apply(&self, change: RouteNetlinkMessage) -> io::Result<()> {
        self.request(change, NLM_F_ACK | NLM_F_CREATE).map(drop)
    }

    /// The route that a packet for `address` takes.
    pub fn route_to(&self, address: IpAddr) -> io::Result<Route> {
        let mut question = RouteMessage::default();
        question.header.address_family = family_of(address);
        question.header.destination_prefix_length = bits_of(address);
        question.attributes.push(RouteAttribute::Destination(address.into()));
        match self.request(RouteNetlinkMessage::GetRoute(question), 0)? {
            Some(RouteNetlinkMessage::NewRoute(route)) => {
                let link = route.attributes.iter().find_map(|attribute| match attribute {
                    RouteAttribute::Oif(index) => index_to_name(&self.0, *index).ok(),
                    _ => None,
                });
                Ok(Route { kind: route.header.kind, link: link.unwrap_or_default() })
            }
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    fn request(
        &self,
        request: RouteNetlinkMessage,
        flags: u16,
    ) -> io::Result<Option<RouteNetlinkMessage>> {
        let mut message = NetlinkMessage::from(request);
        message.header.flags = NLM_F_REQUEST | flags;
        message.finalize();
        let mut buffer = [0; 4096];
        message.serialize(&mut buffer);
        self.0.send(&buffer[..message.buffer_len()])?;

        let length = (&self.0).read(&mut buffer)?;
        let answer = NetlinkMessage::deserialize(&buffer[..length]).map_err(io::Error::other)?;
        match answer.payload {
            NetlinkPayload::Error(error) if error.code.is_some() => Err(error.to_io()),
            NetlinkPayload::InnerMessage(answer) => Ok(Some(answer)),
            _ => Ok(None),
        }
    }
}

pub fn family_of(address: IpAddr) -> AddressFamily {
    if address.is_ipv4() { AddressFamily::Inet } else { AddressFamily::Inet6 }
}

pub fn bits_of(address: IpAddr) -> u8 {
    if address.is_ipv4() { 32 } else { 128 }
}
