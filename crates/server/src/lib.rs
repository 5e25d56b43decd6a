//! Deskhand's MCP server. It composes the MCP dialect, the HTTP stack and the backends, which are
//! linked by cargo feature. It serves a [`Session`] on any [`Driver`].
//!
//! ```no_run
//! use deskhand_core::{Desktop, Gate, Session, backend::{Options, Registration}};
//! use deskhand_server::Server;
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let backend = Registration::find("virtual")?;
//! let server = Server::new(move || Session::new(Desktop::new(backend, Options::default()), Gate::default()));
//! server.serve_stdio().await?;
//! server.close().await;
//! # Ok(())
//! # }
//! ```

pub mod http;

use std::{io, sync::Arc};

#[cfg(feature = "host")]
use deskhand_backend_host as _;
#[cfg(feature = "virtual")]
use deskhand_backend_virtual as _;
use deskhand_core::{Desktop, Driver, Session, SessionFactory};
pub use deskhand_mcp::Handler;
use tokio::net::TcpListener;

/// Serves desktops to MCP clients. Its clones are the same server.
pub struct Server<D = Desktop> {
    factory: Arc<SessionFactory<D>>,
}

impl<D: Driver> Server<D> {
    /// A server that gives each client a session from `new_session`, which must not block. Slow
    /// preparation belongs in [`Driver::open`] or in the driver's first call.
    pub fn new(new_session: impl Fn() -> Session<D> + Send + Sync + 'static) -> Self {
        Self { factory: Arc::new(SessionFactory::new(new_session)) }
    }

    /// An rmcp handler with a desktop of its own, for a transport of your choice.
    pub fn handler(&self) -> Handler<D> {
        Handler::new(self.factory.make())
    }

    /// Serves one client on standard input and output, until its input ends or it has gone.
    pub async fn serve_stdio(&self) -> io::Result<()> {
        deskhand_mcp::stdio::serve(self.handler()).await
    }

    /// Serves Streamable HTTP at `/mcp`, with a desktop for each agent, until it is closed. It
    /// first makes one session to learn which tools there are, and closes that unused.
    pub async fn serve_http(&self, listener: TcpListener, settings: http::Settings) {
        let routes = http::routes(self.factory.clone(), settings).await;
        self.factory.closing().run_until_cancelled(deskhand_http::serve(listener, routes)).await;
    }

    /// Stops what is running and closes every desktop.
    pub async fn close(&self) {
        self.factory.close_all().await;
    }
}

impl<D> Clone for Server<D> {
    fn clone(&self) -> Self {
        Self { factory: self.factory.clone() }
    }
}
