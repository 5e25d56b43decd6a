//! Who may come in: the bearer token, `Host` and `Origin`.

use std::{fmt, io, net::IpAddr, str::FromStr};

use deskhand_core::secret;
use hyper::{HeaderMap, Uri, header};

/// Why some text is no [`Token`], [`Host`] or time. It does not repeat the text.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub(super) &'static str);

/// The secret that lets a client in. `Debug` does not show it.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// A new random token.
    pub fn generate() -> io::Result<Self> {
        secret::unguessable().map(Self)
    }

    /// The token itself.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    pub(super) fn is_in(&self, headers: &HeaderMap) -> bool {
        let value = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        value.and_then(|value| value.split_once(' ')).is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && secret::matches(token.trim(), &self.0)
        })
    }
}

/// Space around it does not count: a token often comes from a file that ends in a newline.
impl FromStr for Token {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let token = text.trim();
        if !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()) {
            Ok(Self(token.into()))
        } else {
            Err(Invalid("a token is printable ASCII with no spaces"))
        }
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

/// A machine's name. It parses from `name`, `name:port` or a URL, and keeps only the name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host(String);

impl FromStr for Host {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let uri = text.trim().parse::<Uri>().ok();
        let name = uri.as_ref().and_then(Uri::host).filter(|name| !name.contains('*'));
        let name = name.ok_or(Invalid("it must be a whole host name, such as desk.example.org"))?;
        Ok(Self(name.trim_matches(['[', ']', '.']).to_ascii_lowercase()))
    }
}

impl Host {
    /// Whether no stranger's DNS can make this name lead here.
    fn is_fixed(&self) -> bool {
        self.0 == "localhost" || self.0.parse::<IpAddr>().is_ok()
    }
}

/// Refuses what a web page of another site could send, directly or by rebinding its own name.
pub fn check_site(headers: &HeaderMap, allowed: &[Host]) -> Result<(), &'static str> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    if !host.parse::<Host>().is_ok_and(|host| host.is_fixed() || allowed.contains(&host)) {
        return Err("this Host is not allowed; name it in the server's --allow-host");
    }
    let Some(origin) = text(header::ORIGIN) else { return Ok(()) };
    let is_ours = origin.split_once("://").is_some_and(|(_, site)| site.eq_ignore_ascii_case(host));
    if is_ours || origin.parse().is_ok_and(|origin| allowed.contains(&origin)) {
        Ok(())
    } else {
        Err("this Origin is not allowed; name its host in the server's --allow-host")
    }
}
