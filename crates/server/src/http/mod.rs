//! MCP over Streamable HTTP, with a desktop for each agent.
//!
//! ```no_run
//! use deskhand_server::{Server, http::{Settings, Token}};
//!
//! # async fn example(server: Server) -> std::io::Result<()> {
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:8000").await?;
//! let token = Token::generate()?;
//! eprintln!("Authorization: Bearer {}", token.reveal());
//! server.serve_http(listener, Settings::new(token)).await;
//! # Ok(())
//! # }
//! ```

mod access;
mod desktops;
mod line;
mod router;
mod sessions;

use std::{convert::Infallible, io, sync::Arc, time::Duration};

pub use access::{Host, Invalid, Token};
use deskhand_core::protocol::{
    limits::{self, TooLarge},
    mark_broken_text,
};
use http_body_util::{BodyExt, Full, Limited, combinators::BoxBody};
use hyper::{
    Method, Request, StatusCode,
    body::{Body, Bytes, Incoming},
    header::{self, HeaderName, HeaderValue},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use router::Router;
use sessions::{Plain, Sessions};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};

use crate::Server;

/// Connections that are served at once. Further ones wait to be accepted.
pub const MAX_CONNECTIONS: usize = 2048;
/// How long a connection may go without a request, or its body. Clients drop their idle ones sooner.
const SILENCE: Duration = Duration::from_secs(120);

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

/// Who may connect, and how many desktops they get for how long.
#[derive(Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The bearer token that every request to `/mcp` must carry.
    pub token: Token,
    /// Names that `Host` and `Origin` may give. `localhost` and IP addresses are always a `Host`.
    pub hosts: Vec<Host>,
    /// Desktops that may be open at once. An exclusive backend has one, whatever this says.
    pub max_desktops: usize,
    /// How long a desktop stays open without a call.
    pub idle_timeout: Duration,
}

impl Settings {
    /// Up to 32 desktops, each closed after 30 idle minutes.
    pub fn new(token: Token) -> Self {
        Self { token, hosts: Vec::new(), max_desktops: 32, idle_timeout: Duration::from_mins(30) }
    }

    /// Reads a time such as `90s` or `2h`. A bare number is in seconds, and 0 is no limit.
    pub fn parse_idle_timeout(text: &str) -> Result<Duration, Invalid> {
        let text = text.trim().to_ascii_lowercase();
        let unit = if text.parse::<f64>().is_ok() { "s" } else { "" };
        match humantime::parse_duration(&(text + unit)) {
            Ok(Duration::ZERO) => Ok(Duration::MAX),
            time => time.or(Err(Invalid("it must be a time such as 90s, 30m or 2h"))),
        }
    }
}

struct Door {
    settings: Settings,
    mcp: StreamableHttpService<Router, Sessions>,
}

pub(crate) async fn serve(server: &Server, listener: TcpListener, settings: Settings) {
    let router = Router::new(server, &settings);
    let sessions = Arc::new(Sessions::new(router.desktops()));
    // `access` checks hosts. Without event ids, no client expects to resume a stream.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_sse_retry(None)
        .with_json_response(true)
        .with_max_request_body_bytes(limits::MESSAGE)
        .with_cancellation_token(server.closing.child_token());
    let mcp = StreamableHttpService::new(move || Ok(router.clone()), sessions, config);
    let door = Arc::new(Door { settings, mcp });

    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => {
                let (door, closing) = (door.clone(), server.closing.clone());
                tokio::spawn(async move {
                    closing.run_until_cancelled(door.converse(stream)).await;
                    drop(place);
                });
            }
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::error!("cannot accept a connection: {error}");
                sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

impl Door {
    /// When the client hangs up, hyper drops the answer that is under way, which stops its call.
    async fn converse(&self, stream: TcpStream) {
        _ = stream.set_nodelay(true);
        let service = service_fn(async |request| Ok::<_, Infallible>(self.answer(request).await));
        _ = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(SILENCE)
            .serve_connection(TokioIo::new(stream), service)
            .await;
    }

    async fn answer(&self, request: Request<Incoming>) -> Response {
        match request.uri().path().trim_end_matches('/') {
            "/mcp" => {}
            "/healthz" => return hang_up(StatusCode::OK, "ok"),
            _ => return hang_up(StatusCode::NOT_FOUND, "MCP is served at /mcp"),
        }
        if let Err(why) = access::check_site(request.headers(), &self.settings.hosts) {
            return hang_up(StatusCode::FORBIDDEN, why);
        }
        if !self.settings.token.is_in(request.headers()) {
            let why = "send the server's token in the header `Authorization: Bearer TOKEN`";
            return with(
                header::WWW_AUTHENTICATE,
                "Bearer",
                hang_up(StatusCode::UNAUTHORIZED, why),
            );
        }
        if ![Method::POST, Method::DELETE].contains(request.method()) {
            let why = "this server sends nothing unasked; POST your messages";
            let refusal = hang_up(StatusCode::METHOD_NOT_ALLOWED, why);
            return with(header::ALLOW, "POST, DELETE", refusal);
        }
        let (mut head, body) = request.into_parts();
        let body = match timeout(SILENCE, read(body)).await {
            Ok(Ok(body)) => Full::new(body),
            Ok(Err(large)) => return hang_up(StatusCode::PAYLOAD_TOO_LARGE, large),
            Err(_) => return hang_up(StatusCode::REQUEST_TIMEOUT, "the body did not arrive"),
        };
        let plain = Plain::default();
        head.extensions.insert(plain.clone());
        let response = self.mcp.handle(Request::from_parts(head, body)).await;
        match plain.take().and_then(|answer| serde_json::to_vec(&answer).ok()) {
            Some(json) => whole("application/json", json),
            None => response,
        }
    }
}

/// A body fails to arrive otherwise only when its client has gone, and hears no reason.
async fn read(body: Incoming) -> Result<Bytes, TooLarge> {
    if body.size_hint().lower() > limits::MESSAGE as u64 {
        return Err(TooLarge);
    }
    let body = Limited::new(body, limits::MESSAGE).collect().await.or(Err(TooLarge))?.to_bytes();
    limits::check_message(&body).map(|()| mark_broken_text(&body).into_owned().into())
}

/// A line of text that ends the connection, so that only MCP clients keep a place.
fn hang_up(status: StatusCode, text: impl std::fmt::Display) -> Response {
    let mut response = whole("text/plain", format!("{text}\n"));
    *response.status_mut() = status;
    with(header::CONNECTION, "close", response)
}

fn whole(media_type: &'static str, body: impl Into<Bytes>) -> Response {
    with(header::CONTENT_TYPE, media_type, Response::new(Full::new(body.into()).boxed()))
}

fn with(name: HeaderName, value: &'static str, mut response: Response) -> Response {
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}
