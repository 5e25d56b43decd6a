//! `--view`: a page on which a person watches every desktop, answers questions and takes over.

mod desk;
mod eyes;
mod hands;
mod http;
mod invitation;
mod overseer;
mod visit;

use std::{
    collections::BTreeMap,
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener},
    sync::Arc,
    thread,
};

use desk::{Desk, State};
use deskhand_core::{CancellationToken, Desktop, Driver, Observer, Session, notice::Notice};
pub use invitation::Invitation;
use overseer::Overseer;
use tokio::sync::watch;

use crate::recorder::Recording;

/// The kind of the notice that gives a view's address.
const NOTICE: &str = "view";

/// What there is to show, and to how many. Its channel also announces every change of a desk.
#[derive(Default)]
struct Board {
    desks: BTreeMap<u64, Arc<Desk>>,
    /// The number of the last desk that was shown.
    last: u64,
    pages: usize,
}

/// The live view's server. It has a thread of its own, so no viewer can delay an agent, and it
/// ends when dropped.
pub struct View {
    address: SocketAddr,
    board: watch::Sender<Board>,
    /// It outlasts each desktop there, so that opening another undoes no order of the person's.
    real_screen: watch::Sender<State>,
    closing: CancellationToken,
    _notice: Notice,
}

impl View {
    /// Listens at `address`, and lets [`Invitation::to_all`] find it.
    pub fn start(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let mut address = listener.local_addr()?;
        let (board, closing) = (watch::Sender::default(), CancellationToken::new());
        let site = http::Site::new(address.ip(), board.clone())?;
        if address.ip().is_unspecified() {
            let (v4, v6) = (Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into());
            address.set_ip(if address.is_ipv4() { v4 } else { v6 });
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let serving = closing.clone().run_until_cancelled_owned(site.serve(listener));
        thread::Builder::new().name("view".into()).spawn(move || {
            if let Some(Err(error)) = runtime.block_on(serving) {
                tracing::error!("the live view has ended: {error}");
            }
        })?;
        let _notice = Notice::post(NOTICE, &address.to_string())?;
        Ok(Self { address, board, real_screen: watch::Sender::default(), closing, _notice })
    }

    /// Where it can be reached from this machine. That is no secret: it opens nothing by itself.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) fn overseer(
        &self,
        session: &Session<Desktop>,
        recording: Option<&Arc<Recording>>,
    ) -> Arc<dyn Observer> {
        let recording = recording.map(Arc::downgrade).unwrap_or_default();
        let desktop = session.driver();
        let state =
            if desktop.is_personal() { self.real_screen.clone() } else { Default::default() };
        let desk = Desk::new(desktop, state, self.board.clone(), recording);
        Arc::new(Overseer::new(desk, session.tools()))
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.closing.cancel();
        // A desk and the board hold each other.
        self.board.send_modify(|board| board.desks.clear());
    }
}
