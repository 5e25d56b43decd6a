//! The link between the applications and the gateway, and the routes at both ends.
//!
//! The gateway takes every address for its own, but only sockets with [`MARK`] have a route back. So
//! its kernel cannot refuse a connection, and the application waits until the relay has decided.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    os::fd::AsRawFd,
};

use netlink_packet_route::{
    RouteNetlinkMessage::{NewAddress, NewLink, NewRoute, NewRule, SetLink},
    address::{AddressAttribute, AddressHeaderFlags, AddressMessage},
    link::{InfoData, InfoKind, InfoVeth, LinkAttribute, LinkFlags, LinkInfo, LinkMessage},
    route::{RouteAttribute, RouteHeader, RouteMessage, RouteProtocol, RouteScope, RouteType},
    rule::{RuleAction, RuleAttribute, RuleMessage},
};
use socket2::{Domain, Type};

use super::{
    Namespaces,
    netlink::{Netlink, bits_of, family_of},
    sockets::{Side, SocketMaker},
};

pub const MARK: u32 = 1;
/// The applications' addresses, which hide no real host: the one that RFC 7335 sets aside for use
/// within a machine, and a unique local one.
const OWN_V4: Ipv4Addr = Ipv4Addr::new(192, 0, 0, 2);
const OWN_V6: Ipv6Addr = Ipv6Addr::new(0xfd6e, 0x93c1, 0x5a27, 0, 0, 0, 0, 2);

const LOOPBACK_INDEX: u32 = 1;
/// Of each end. It is clear of the tunnel devices that some kernels put into every namespace.
const LINK_INDEX: u32 = 100;
const GATEWAY_NAME: &str = "gateway";
/// With one hardware address at both ends, neither has to look for the other.
const HARDWARE_ADDRESS: [u8; 6] = [2, 0, 0, 0, 0, 1];
/// So large that no datagram of a real network's size is split.
const MTU: u32 = 65_520;
const INCOMING_TABLE: u8 = 100;
const OUTGOING_TABLE: u8 = 101;

pub fn connect(sockets: &SocketMaker, namespaces: &Namespaces) -> io::Result<()> {
    let applications = Netlink::open_in(sockets, Side::Applications)?;
    let gateway = Netlink::open_in(sockets, Side::Gateway)?;

    let mut far_end = link_end("eth0");
    far_end.attributes.push(LinkAttribute::NetNsFd(namespaces.network.as_raw_fd()));
    let mut pair = link_end(GATEWAY_NAME);
    pair.attributes.push(LinkAttribute::LinkInfo(vec![
        LinkInfo::Kind(InfoKind::Veth),
        LinkInfo::Data(InfoData::Veth(InfoVeth::Peer(far_end))),
    ]));
    gateway.apply(NewLink(pair))?;
    gateway.apply(SetLink(switched_on(LOOPBACK_INDEX, LinkFlags::Up)))?;
    for side in [&gateway, &applications] {
        side.apply(SetLink(switched_on(LINK_INDEX, LinkFlags::Up | LinkFlags::Noarp)))?;
    }

    add_routes(&applications, &gateway, OWN_V4.into())?;
    if has_ipv6() {
        add_routes(&applications, &gateway, OWN_V6.into())?;
    }
    Ok(())
}

/// A kernel can be started without it.
pub fn has_ipv6() -> bool {
    socket2::Socket::new(Domain::IPV6, Type::DGRAM, None).is_ok()
}

fn add_routes(applications: &Netlink, gateway: &Netlink, own: IpAddr) -> io::Result<()> {
    let mut address = AddressMessage::default();
    address.header.family = family_of(own);
    address.header.prefix_len = bits_of(own);
    address.header.flags = AddressHeaderFlags::Nodad;
    address.header.index = LINK_INDEX;
    address.attributes.push(AddressAttribute::Local(own));
    applications.apply(NewAddress(address))?;
    let main = RouteHeader::RT_TABLE_MAIN;
    applications.apply(NewRoute(default_route(own, main, RouteType::Unicast)))?;

    for (packets, table, kind) in [
        (RuleAttribute::Iifname(GATEWAY_NAME.into()), INCOMING_TABLE, RouteType::Local),
        (RuleAttribute::FwMark(MARK), OUTGOING_TABLE, RouteType::Unicast),
    ] {
        gateway.apply(NewRoute(default_route(own, table, kind)))?;
        let mut rule = RuleMessage::default();
        rule.header.family = family_of(own);
        rule.header.action = RuleAction::ToTable;
        rule.header.table = table;
        rule.attributes.push(packets);
        gateway.apply(NewRule(rule))?;
    }
    Ok(())
}

fn link_end(name: &str) -> LinkMessage {
    let mut link = LinkMessage::default();
    link.header.index = LINK_INDEX;
    link.attributes = vec![
        LinkAttribute::IfName(name.into()),
        LinkAttribute::Address(HARDWARE_ADDRESS.into()),
        LinkAttribute::Mtu(MTU),
        // Otherwise datagrams that were sent in one call would arrive as one.
        LinkAttribute::GsoMaxSegs(1),
    ];
    link
}

fn switched_on(index: u32, flags: LinkFlags) -> LinkMessage {
    let mut link = LinkMessage::default();
    link.header.index = index;
    link.header.flags = flags;
    link.header.change_mask = flags;
    link
}

/// In the family of `own`.
fn default_route(own: IpAddr, table: u8, kind: RouteType) -> RouteMessage {
    let is_local = kind == RouteType::Local;
    let mut route = RouteMessage::default();
    route.header.address_family = family_of(own);
    route.header.table = table;
    route.header.kind = kind;
    route.header.protocol = RouteProtocol::Static;
    route.header.scope = if is_local { RouteScope::Host } else { RouteScope::Link };
    route.attributes.push(RouteAttribute::Oif(if is_local { LOOPBACK_INDEX } else { LINK_INDEX }));
    route
}
