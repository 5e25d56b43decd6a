//! Deskhand's MCP server. It only translates: MCP calls become actions for a [`Session`], and
//! outcomes become MCP results. Backends are linked by cargo feature.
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

mod confirm;
mod handler;
pub mod http;
mod instructions;
mod results;
mod stdio;

use std::{
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

#[cfg(feature = "host")]
use deskhand_backend_host as _;
#[cfg(feature = "virtual")]
use deskhand_backend_virtual as _;
use deskhand_core::{CancellationToken, Desktop, Driver, Session};
use futures_util::future::join_all;
pub use handler::Handler;
use tokio::net::TcpListener;

/// Serves desktops to MCP clients. Its clones are the same server.
#[derive(Clone)]
pub struct Server {
    new_session: Arc<dyn Fn() -> Session<Desktop> + Send + Sync>,
    sessions: Arc<Mutex<Vec<Weak<Session<Desktop>>>>>,
    closing: CancellationToken,
}

impl Server {
    /// A server that gives each client a session from `new_session`.
    pub fn new(new_session: impl Fn() -> Session<Desktop> + Send + Sync + 'static) -> Self {
        let (sessions, closing) = Default::default();
        Self { new_session: Arc::new(new_session), sessions, closing }
    }

    /// An rmcp handler with a desktop of its own, for a transport of your choice.
    pub fn handler(&self) -> Handler {
        let session = Arc::new((self.new_session)());
        let mut sessions = lock(&self.sessions);
        sessions.retain(|session| session.strong_count() > 0);
        sessions.push(Arc::downgrade(&session));
        Handler::new(session)
    }

    /// Serves one client on standard input and output, until its input ends or it has gone.
    pub async fn serve_stdio(&self) -> io::Result<()> {
        stdio::serve(self.handler()).await
    }

    /// Serves Streamable HTTP at `/mcp`, with a desktop for each agent, until it is closed.
    pub async fn serve_http(&self, listener: TcpListener, settings: http::Settings) {
        self.closing.run_until_cancelled(http::serve(self, listener, settings)).await;
    }

    /// Stops what is running and closes every desktop.
    pub async fn close(&self) {
        self.closing.cancel();
        let sessions: Vec<_> = lock(&self.sessions).iter().filter_map(Weak::upgrade).collect();
        join_all(sessions.iter().map(|session| session.driver().close())).await;
    }
}

/// No holder of these locks can leave its data half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
