//! Keeping web pages of other sites out, by the headers `Host` and `Origin`.

use std::{net::IpAddr, str::FromStr, sync::Arc};

use axum::{
    Router,
    extract::Request,
    http::{HeaderMap, StatusCode, Uri, header},
    middleware::{self, Next},
};

use crate::{Invalid, hang_up};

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

/// The header that shows a request to be another site's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForeignHeader {
    /// `Host` is a name that a stranger's DNS could have pointed at this machine.
    Host,
    /// `Origin` names a page that this server did not send.
    Origin,
}

/// Answers 403, in the words of `explain`, to what a web page of another site could send to any of
/// `routes`, directly or by rebinding its own name.
///
/// `Host` must be `localhost`, an IP address or one of `allowed`. Any port will do, since tunnels and
/// containers map them. An `Origin` must be that same host and port, or have a host in `allowed`.
pub fn refuse_other_sites(
    routes: Router,
    allowed: Vec<Host>,
    explain: fn(ForeignHeader) -> &'static str,
) -> Router {
    let allowed = Arc::<[Host]>::from(allowed);
    routes.route_layer(middleware::from_fn(move |request: Request, next: Next| {
        let verdict = check(request.headers(), &allowed);
        async move {
            match verdict {
                Ok(()) => next.run(request).await,
                Err(header) => hang_up(StatusCode::FORBIDDEN, explain(header)),
            }
        }
    }))
}

fn check(headers: &HeaderMap, allowed: &[Host]) -> Result<(), ForeignHeader> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    if !host.parse::<Host>().is_ok_and(|host| host.is_fixed() || allowed.contains(&host)) {
        return Err(ForeignHeader::Host);
    }
    let Some(origin) = text(header::ORIGIN) else { return Ok(()) };
    let is_ours = origin.split_once("://").is_some_and(|(_, site)| site.eq_ignore_ascii_case(host));
    if is_ours || origin.parse().is_ok_and(|origin| allowed.contains(&origin)) {
        Ok(())
    } else {
        Err(ForeignHeader::Origin)
    }
}
