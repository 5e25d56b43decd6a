//! Network services that confined applications reach only when the user allows it.

use std::{fmt, net::IpAddr};

use url::{Host, Url};

/// One port, or all ports, of this machine or of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Service {
    /// `None` is this machine, at its loopback addresses and at all its others.
    pub address: Option<IpAddr>,
    /// `None` is every port.
    pub port: Option<u16>,
}

/// Why a text names no [`Service`].
#[derive(Debug, thiserror::Error)]
pub enum UnknownService {
    /// It has another form.
    #[error("it must be localhost, or a host and a port, such as localhost:3000")]
    Malformed,
    /// The name does not resolve.
    #[error("no address was found for that host")]
    Unresolved,
}

impl Service {
    /// A port of this machine.
    pub fn local(port: u16) -> Self {
        Self { address: None, port: Some(port) }
    }

    /// Reads `HOST`, `HOST:PORT`, `PORT` or a web address. A name is looked up, and may stand for
    /// several addresses.
    pub fn resolve(text: &str) -> Result<Vec<Self>, UnknownService> {
        let text = text.trim();
        if let Ok(port @ 1..) = text.trim_start_matches(':').parse()
            && !text.starts_with("::")
        {
            return Ok(vec![Self::local(port)]);
        }
        if let Ok(address) = text.parse() {
            return Ok(vec![Self::at(address, None)]);
        }
        if let Some(url) = web_address(text) {
            return Self::look_up(&url, url.port_or_known_default());
        }
        let url = Url::parse(&format!("http://{text}")).map_err(|_| UnknownService::Malformed)?;
        if url.path() != "/" || url.port().is_some() || text.ends_with(':') {
            return Err(UnknownService::Malformed);
        }
        Self::look_up(&url, None)
    }

    /// The service in a program's argument, such as `--app=http://localhost:3000/`, if its host is
    /// an address or `localhost`. No name is looked up.
    pub fn in_argument(argument: &str) -> Option<Self> {
        let url = web_address(option_value(argument))?;
        Self::literal(&url, url.port_or_known_default())
    }

    /// Like [`in_argument`](Self::in_argument), but a name is looked up.
    pub fn resolve_argument(argument: &str) -> Vec<Self> {
        let Some(url) = web_address(option_value(argument)) else { return Vec::new() };
        Self::look_up(&url, url.port_or_known_default()).unwrap_or_default()
    }

    /// Loopback addresses all mean this machine: a name for it resolves to any of them.
    pub fn at(address: IpAddr, port: Option<u16>) -> Self {
        let address = address.to_canonical();
        if address.is_loopback() || address.is_unspecified() {
            return Self { address: None, port };
        }
        Self { address: Some(address), port }
    }

    /// A sentence that tells how to open `services`, without its full stop.
    pub(crate) fn how_to_allow(services: &[Self]) -> String {
        format!("The user can start Deskhand with --allow-net {}", Self::list(services, ","))
    }

    pub(crate) fn list(services: &[Self], separator: &str) -> String {
        services.iter().map(Self::to_string).collect::<Vec<_>>().join(separator)
    }

    fn literal(url: &Url, port: Option<u16>) -> Option<Self> {
        match url.host()? {
            Host::Ipv4(address) => Some(Self::at(address.into(), port)),
            Host::Ipv6(address) => Some(Self::at(address.into(), port)),
            Host::Domain(name) if name.trim_end_matches('.').rsplit('.').next()? == "localhost" => {
                Some(Self { address: None, port })
            }
            Host::Domain(_) => None,
        }
    }

    fn look_up(url: &Url, port: Option<u16>) -> Result<Vec<Self>, UnknownService> {
        if let Some(service) = Self::literal(url, port) {
            return Ok(vec![service]);
        }
        let found = url.socket_addrs(|| None).map_err(|_| UnknownService::Unresolved)?;
        Ok(found.iter().map(|address| Self::at(address.ip(), port)).collect())
    }
}

fn option_value(argument: &str) -> &str {
    match argument.split_once('=') {
        Some((option, value)) if option.starts_with('-') => value,
        _ => argument,
    }
}

/// Browsers also take `HOST:PORT` with no scheme.
fn web_address(text: &str) -> Option<Url> {
    let text = text.trim();
    if text.contains("://") {
        let url = Url::parse(text).ok()?;
        return ["http", "https", "ws", "wss"].contains(&url.scheme()).then_some(url);
    }
    let (_, port) = text.split('/').next()?.rsplit_once(':')?;
    if !matches!(port.parse::<u16>(), Ok(1..)) {
        return None;
    }
    Url::parse(&format!("http://{text}")).ok()
}

/// As [`resolve`](Service::resolve) reads it.
impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.address {
            None => f.write_str("localhost")?,
            Some(IpAddr::V4(address)) => write!(f, "{address}")?,
            Some(IpAddr::V6(address)) => write!(f, "[{address}]")?,
        }
        match self.port {
            Some(port) => write!(f, ":{port}"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn services_are_read_as_people_write_them() {
        for (text, meant) in [
            (" LocalHost ", "localhost"),
            ("::1", "localhost"),
            ("3000", "localhost:3000"),
            (":3000", "localhost:3000"),
            ("localhost:80", "localhost:80"),
            ("127.0.0.1:3000", "localhost:3000"),
            ("[::1]:3000", "localhost:3000"),
            ("HTTPS://app.localhost/x", "localhost:443"),
            ("192.0.2.7", "192.0.2.7"),
            ("[2001:db8::1]:8", "[2001:db8::1]:8"),
        ] {
            assert_eq!(Service::resolve(text).unwrap()[0].to_string(), meant, "{text}");
        }
        for text in ["", "localhost:", "localhost:0", "localhost:70000", "10.0.0.0/8", "a b"] {
            assert!(matches!(Service::resolve(text), Err(UnknownService::Malformed)), "{text}");
        }
    }

    #[test]
    fn only_a_web_address_in_an_argument_names_a_service() {
        for text in ["http://0.0.0.0:8000/?a=b", "--app=http://0x7f.1:8000", "localhost:8000/a:1"] {
            assert_eq!(Service::in_argument(text), Some(Service::local(8000)), "{text}");
        }
        for text in ["8000", "localhost", "file://localhost/a", "http://localhost@example.org/"] {
            assert_eq!(Service::in_argument(text), None, "{text}");
        }
    }
}
