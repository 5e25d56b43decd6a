//! The view's two routes: the page, which holds nothing, and its socket, which needs the token.

use std::{
    io,
    net::{IpAddr, TcpListener},
    sync::Arc,
};

use axum::{
    Router,
    extract::{State, WebSocketUpgrade},
    http::{HeaderMap, StatusCode, header, uri::Authority},
    response::{Html, IntoResponse, Response},
    routing::get,
    serve::ListenerExt,
};
use deskhand_core::secret;
use tokio::sync::watch;

use super::{Board, visit};
use crate::page::Page;

/// The largest message from a page: a paste as long as `type` takes, however it is escaped.
const LARGEST_MESSAGE: usize = 1 << 20;

pub struct Site {
    pub board: watch::Sender<Board>,
    pub token: String,
    bound: IpAddr,
}

impl Site {
    pub fn new(bound: IpAddr, board: watch::Sender<Board>) -> io::Result<Self> {
        Ok(Self { board, token: secret::unguessable()?, bound })
    }

    pub async fn serve(self, listener: TcpListener) -> io::Result<()> {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let routes = Router::new().route("/", get(page)).route("/socket", get(socket));
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        axum::serve(listener, routes.with_state(Arc::new(self))).await
    }

    /// The `Host`, unless it is a name that a web site could have pointed at this machine. Any
    /// port will do, since tunnels and containers map them.
    fn host<'a>(&self, headers: &'a HeaderMap) -> Option<&'a str> {
        let host = headers.get(header::HOST)?.to_str().ok()?;
        let name = host.parse::<Authority>().ok()?.host().to_owned();
        let ours = match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => ip.is_loopback() || !self.bound.is_loopback(),
            Err(_) => name.eq_ignore_ascii_case("localhost"),
        };
        ours.then_some(host)
    }
}

async fn page(State(site): State<Arc<Site>>, headers: HeaderMap) -> Response {
    if site.host(&headers).is_none() {
        return refusal();
    }
    let Page { html, policy } = Page::live();
    let policy = format!("{policy}; frame-ancestors 'none'");
    let headers = [
        ("content-security-policy", policy.as_str()),
        ("cache-control", "no-store"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ];
    (headers, Html(html)).into_response()
}

async fn socket(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let origin = headers.get(header::ORIGIN).and_then(|origin| origin.to_str().ok());
    let origin = origin.and_then(|origin| Some(origin.split_once("://")?.1));
    if site.host(&headers).is_none_or(|host| Some(host) != origin) {
        return refusal();
    }
    let upgrade = upgrade.max_message_size(LARGEST_MESSAGE).max_frame_size(LARGEST_MESSAGE);
    upgrade.read_buffer_size(4096).on_upgrade(move |socket| visit::receive(site, socket))
}

fn refusal() -> Response {
    let why = "The live view answers only its own page, at localhost or at its IP address.\n";
    (StatusCode::FORBIDDEN, why).into_response()
}
