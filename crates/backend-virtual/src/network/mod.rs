//! The network of one desktop's confined applications.
//!
//! They share a network namespace, which gives them a localhost of their own and keeps the machine's
//! abstract sockets out of reach. Its one link leads to a second namespace, the gateway, and no
//! further. A thread of the server sees what arrives there, makes each connection that is allowed
//! from the server's own network, and copies the bytes. The kernel does all the TCP.
//!
//! ```text
//! application -> eth0 | gateway -> relay (policy) -> the machine's network
//!             -> lo   -> another application, or a listener for an allowed port of the machine
//! ```

mod links;
mod localhost;
mod namespaces;
mod netlink;
mod packets;
mod policy;
mod relay;
pub mod resolver;
mod sockets;

use std::{
    io,
    sync::Arc,
    thread::{self, JoinHandle},
};

use deskhand_core::backend::Service;
use localhost::Localhost;
pub use namespaces::Namespaces;
pub use policy::Policy;
use relay::Relay;
use rustix::process::{Resource, getrlimit, setrlimit};
use sockets::SocketMaker;
use tokio::runtime::{Builder, Handle};
use tokio_util::sync::CancellationToken;

/// Each connection takes two descriptors, and the usual limit is 1,024. Children inherit the limit
/// and some walk every possible descriptor, so it is raised no further.
const OPEN_FILES: u64 = 16_384;

/// The way from a desktop's namespaces to the machine's network. It is cut when this is dropped.
pub struct Network {
    localhost: Arc<Localhost>,
    runtime: Handle,
    stop: CancellationToken,
    thread: Option<JoinHandle<()>>,
}

impl Network {
    pub fn start(namespaces: &Namespaces, policy: Arc<Policy>) -> io::Result<Self> {
        allow_open_files()?;
        let sockets = Arc::new(SocketMaker::start(namespaces)?);
        links::connect(&sockets, namespaces)?;
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let (handle, stop) = (runtime.handle().clone(), CancellationToken::new());
        let localhost = {
            let _entered = runtime.enter();
            Relay::start(sockets.clone(), policy.clone())?;
            Localhost::start(sockets, policy)?
        };
        let stopped = stop.clone().cancelled_owned();
        let thread = thread::Builder::new().name("network".into());
        let thread = Some(thread.spawn(move || runtime.block_on(stopped))?);
        Ok(Self { localhost, runtime: handle, stop, thread })
    }

    /// Catches up with the policy, and with the ports on which the machine listens.
    pub fn refresh(&self) {
        let _entered = self.runtime.enter();
        self.localhost.refresh();
    }

    /// Whether `service` means a server that runs on the desktop itself.
    pub fn has_own(&self, service: Service) -> bool {
        matches!(service, Service { address: None, port: Some(port) } if self.localhost.is_taken(port))
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        self.stop.cancel();
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

fn allow_open_files() -> io::Result<()> {
    let mut files = getrlimit(Resource::Nofile);
    let allowed = files.maximum.unwrap_or(OPEN_FILES).min(OPEN_FILES);
    files.current = files.current.map(|current| current.max(allowed));
    Ok(setrlimit(Resource::Nofile, files)?)
}
