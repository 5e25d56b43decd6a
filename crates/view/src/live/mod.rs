//! `--view`: a page on which a person watches every desktop, answers questions and takes over.

mod capture;
mod connection;
mod control;
mod invitation;
mod list;
mod observer;
mod routes;
mod shown;
mod timeline;

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener},
    sync::Arc,
    thread,
};

use connection::ViewState;
use deskhand_core::{CancellationToken, Driver, PersonHold, Session, notice::Notice};
pub use invitation::Invitation;
use list::DesktopList;
use observer::ViewObserver;
use shown::ShownDesktop;

use crate::screen::ObservedScreen;

/// The live view's server. It has a thread of its own, so no viewer can delay an agent, and it
/// ends when dropped.
pub struct View {
    address: SocketAddr,
    list: Arc<DesktopList>,
    /// It outlasts each desktop there, so that opening another undoes no order of the person's.
    real_screen: PersonHold,
    closing: CancellationToken,
    _notice: Notice,
}

impl View {
    /// Listens at `address`, and lets [`Invitation::to_all`] find it.
    pub fn start(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let address = reachable(listener.local_addr()?);
        let (list, closing) = (Arc::<DesktopList>::default(), CancellationToken::new());
        let routes = routes::routes(ViewState::new(list.clone())?);
        let serving = closing.clone().run_until_cancelled_owned(async {
            deskhand_http::serve(tokio::net::TcpListener::from_std(listener)?, routes).await;
            io::Result::Ok(())
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        thread::Builder::new().name("view".into()).spawn(move || {
            if let Some(Err(error)) = runtime.block_on(serving) {
                tracing::error!("the live view has ended: {error}");
            }
        })?;
        let _notice = Notice::post(invitation::NOTICE, &address.to_string())?;
        Ok(Self { address, list, real_screen: PersonHold::default(), closing, _notice })
    }

    /// Where it can be reached from this machine. That is no secret: it opens nothing by itself.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The view's buttons work the session's hold, so a session without one is given one.
    pub(crate) fn attach<D: Driver>(
        &self,
        session: Session<D>,
        screen: Arc<ObservedScreen>,
    ) -> Session<D> {
        let personal = session.driver().is_personal();
        let hold = match session.hold() {
            Some(hold) => hold.clone(),
            None if personal => self.real_screen.clone(),
            None => PersonHold::default(),
        };
        let desktop = ShownDesktop::new(screen, hold.clone(), personal, self.list.changes.clone());
        session.held_by(hold).observed_by(Arc::new(ViewObserver::new(desktop, self.list.clone())))
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.closing.cancel();
    }
}

/// A listener on every interface is reached from this machine on loopback.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        let (v4, v6) = (Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into());
        address.set_ip(if address.is_ipv4() { v4 } else { v6 });
    }
    address
}
