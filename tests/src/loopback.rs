//! What the rig's HTTP servers have in common.

use std::{
    io::{self, BufRead},
    net::{SocketAddr, TcpListener, TcpStream},
    sync::Arc,
    thread,
};

/// Listens on a free port, and answers each connection on a thread of its own while `site` lasts.
pub(crate) fn serve<T: Send + Sync + 'static>(
    site: &Arc<T>,
    answer: fn(&T, &TcpStream) -> io::Result<()>,
) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port");
    let (address, site) = (listener.local_addr().expect("an address"), Arc::downgrade(site));
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let Some(site) = site.upgrade() else { break };
            thread::spawn(move || answer(&site, &stream));
        }
    });
    address
}

/// The lines of a request before its body.
pub(crate) fn head(request: impl BufRead) -> impl Iterator<Item = String> {
    request.lines().map_while(Result::ok).take_while(|line| !line.is_empty())
}
