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
mod results;
mod stdio;

use std::{
    io,
    sync::{Arc, Mutex, PoisonError, Weak},
};

#[cfg(feature = "host")]
use deskhand_backend_host as _;
#[cfg(feature = "virtual")]
use deskhand_backend_virtual as _;
use deskhand_core::{Desktop, Session};
pub use handler::Handler;

/// Serves desktops to MCP clients.
pub struct Server {
    new_session: Box<dyn Fn() -> Session<Desktop> + Send + Sync>,
    sessions: Mutex<Vec<Weak<Session<Desktop>>>>,
}

impl Server {
    /// A server that gives each client a session from `new_session`.
    pub fn new(new_session: impl Fn() -> Session<Desktop> + Send + Sync + 'static) -> Self {
        Self { new_session: Box::new(new_session), sessions: Mutex::default() }
    }

    /// An rmcp handler with a desktop of its own, for a transport of your choice.
    pub fn handler(&self) -> Handler {
        let session = Arc::new((self.new_session)());
        let mut sessions = self.sessions.lock().unwrap_or_else(PoisonError::into_inner);
        sessions.retain(|session| session.strong_count() > 0);
        sessions.push(Arc::downgrade(&session));
        Handler::new(session)
    }

    /// Serves one client on standard input and output, until its input ends.
    pub async fn serve_stdio(&self) -> io::Result<()> {
        stdio::serve(self.handler()).await
    }

    /// Stops what is running and closes every desktop.
    pub async fn close(&self) {
        let sessions =
            std::mem::take(&mut *self.sessions.lock().unwrap_or_else(PoisonError::into_inner));
        for session in sessions.iter().filter_map(Weak::upgrade) {
            deskhand_core::Driver::close(session.driver()).await;
        }
    }
}
