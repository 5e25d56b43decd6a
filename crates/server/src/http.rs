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

use std::{sync::Arc, time::Duration};

use axum::{Router, http::StatusCode, routing::any};
use deskhand_core::{Driver, SessionFactory};
use deskhand_http::{ForeignHeader, hang_up, refuse_other_sites, require_token};
pub use deskhand_http::{Host, Invalid, MAX_CONNECTIONS, Token};
use deskhand_mcp::streamable;

/// Who may connect, and how many desktops they get for how long.
#[derive(Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The bearer token that every request to `/mcp` must carry.
    pub token: Token,
    /// Names that `Host` and `Origin` may give. `localhost` and IP addresses are always a `Host`.
    pub hosts: Vec<Host>,
    /// Desktops that may be open at once. A person's own screen has one, whatever this says.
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

pub(crate) async fn routes<D: Driver>(
    factory: Arc<SessionFactory<D>>,
    settings: Settings,
) -> Router {
    let Settings { token, hosts, max_desktops, idle_timeout } = settings;
    let endpoint = streamable::endpoint(factory, max_desktops, idle_timeout).await;
    let mcp = Router::new().route("/mcp", endpoint.clone()).route("/mcp/", endpoint);
    let health = any(async || hang_up(StatusCode::OK, "ok"));
    refuse_other_sites(require_token(mcp, token), hosts, explain)
        .route("/healthz", health.clone())
        .route("/healthz/", health)
        .fallback(async || hang_up(StatusCode::NOT_FOUND, "MCP is served at /mcp"))
}

fn explain(header: ForeignHeader) -> &'static str {
    match header {
        ForeignHeader::Host => "this Host is not allowed; name it in the server's --allow-host",
        ForeignHeader::Origin => {
            "this Origin is not allowed; name its host in the server's --allow-host"
        }
    }
}
