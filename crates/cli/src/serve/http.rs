//! `deskhand serve --http`.

use std::{env, net::SocketAddr, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::Args;
use deskhand_server::http::{Host, MAX_CONNECTIONS, Settings, Token};
use tokio::net::TcpListener;

use crate::{address, process};

/// With room for applications and the live view.
const FILES_A_DESKTOP: usize = 32;
/// The shortest token that may face a network.
const STRONG_TOKEN: usize = 16;

#[derive(Args)]
#[command(next_help_heading = "HTTP")]
pub struct HttpFlags {
    /// Serve at /mcp on this port of loopback, or on HOST:PORT. Clients send the bearer token in
    /// DESKHAND_TOKEN; if that is not set, one is generated and shown once
    #[arg(long, env = "DESKHAND_HTTP", value_name = "ADDR", value_parser = address::resolved)]
    http: Option<SocketAddr>,

    /// Names by which clients reach the server, beyond localhost and IP addresses
    #[arg(long, env = "DESKHAND_ALLOW_HOST", value_name = "NAME,...", value_delimiter = ',')]
    allow_host: Vec<Host>,

    /// How many desktops may be open at once
    #[arg(long, env = "DESKHAND_MAX_DESKTOPS", value_name = "N", default_value = "32")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=512))]
    max_desktops: u16,

    /// How long a desktop stays open without a call, such as 90s or 2h; 0 for no limit
    #[arg(long, env = "DESKHAND_IDLE_TIMEOUT", value_name = "TIME", default_value = "30m")]
    #[arg(value_parser = Settings::parse_idle_timeout)]
    idle_timeout: Duration,
}

impl HttpFlags {
    /// Refuses what `listen` would, except a port that is in use: a server may be running there.
    pub fn check(&self) -> Result<()> {
        if let Some(address) = self.http {
            given_token(address.ip().is_loopback())?;
        }
        Ok(())
    }

    /// `None` without `--http`.
    pub async fn listen(self) -> Result<Option<(TcpListener, Settings)>> {
        let Some(address) = self.http else { return Ok(None) };
        let is_private = address.ip().is_loopback();
        let given = given_token(is_private)?;
        let listener = TcpListener::bind(address).await;
        let listener = listener.with_context(|| format!("cannot listen at {address}"))?;

        let mut settings = Settings::new(given.clone().map_or_else(Token::generate, Ok)?);
        settings.hosts = self.allow_host;
        settings.max_desktops = self.max_desktops.into();
        settings.idle_timeout = self.idle_timeout;
        // An unconfined application could otherwise read the token from /proc.
        process::guard_memory()?;
        let files = MAX_CONNECTIONS + FILES_A_DESKTOP * (settings.max_desktops + 1);
        process::allow_open_files(files as u64)?;

        eprintln!("Serving MCP at http://{}/mcp", listener.local_addr()?);
        if given.is_none() {
            eprintln!(
                "Clients must send, as a header: Authorization: Bearer {}",
                settings.token.reveal()
            );
        }
        if !is_private {
            tracing::warn!(
                "HTTP is not encrypted: beyond a network that you trust, put TLS in front"
            );
        }
        Ok(Some((listener, settings)))
    }
}

/// It has no flag, since any user can read a command line.
fn given_token(is_private: bool) -> Result<Option<Token>> {
    let text = env::var_os("DESKHAND_TOKEN").unwrap_or_default().to_string_lossy().into_owned();
    if text.trim().is_empty() {
        return Ok(None);
    }
    let token: Token = text.parse().context("DESKHAND_TOKEN is not valid")?;
    ensure!(
        is_private || token.reveal().len() >= STRONG_TOKEN,
        "beyond loopback, DESKHAND_TOKEN needs at least {STRONG_TOKEN} characters; \
         `openssl rand -hex 16` makes one"
    );
    Ok(Some(token))
}
