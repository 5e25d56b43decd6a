//! The desktops that a server has open, by handle: how many there may be, and when each ends.

use std::{
    collections::{HashMap, VecDeque},
    io, mem,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{sync::watch, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{calls::Session, factory::SessionFactory};
use crate::{Driver, Result, lock, secret};

/// Closed desktops whose end a late call can still be told of.
const REMEMBERED: usize = 4096;

/// Desktops that open on request, and close on request or when idle. Each has a `T` beside it, for
/// whatever a door keeps about one desktop.
pub struct Pool<D, T = ()> {
    factory: Arc<SessionFactory<D>>,
    max_desktops: usize,
    idle_timeout: Duration,
    table: Mutex<Table<D, T>>,
}

/// Why a pool opens no desktop.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// The pool's factory has been closed.
    #[error("the server is stopping")]
    Stopping,
    /// The open desktop is a person's own screen, of which there is only one.
    #[error("the real screen is in use")]
    RealScreenInUse,
    /// As many desktops are open as the pool allows, which is this many.
    #[error("{0} desktops are open, which is the limit")]
    Full(usize),
    /// The system gave no random bits for a handle.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Why a handle leads to no desktop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LeaseError {
    /// The pool never gave out this handle, or has forgotten it.
    #[error("no desktop has this handle")]
    Unknown,
    /// The desktop is closed, or is closing.
    #[error("the desktop was closed")]
    Closed(CloseReason, Applications),
}

/// Why a desktop was closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloseReason {
    /// [`Pool::close`] was called.
    Requested,
    /// It had no call for this long.
    Idle(Duration),
}

/// What became of a closed desktop's applications.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Applications {
    /// They have not all ended yet.
    Closing,
    /// They have ended, and lost nothing.
    Ended,
    /// They have ended with this [loss](Driver::lost_work).
    LostWork(&'static str),
}

struct Table<D, T> {
    /// A desktop keeps its place here until its processes have ended.
    open: HashMap<String, Arc<OpenDesktop<D, T>>>,
    /// The latest comes first.
    closed: VecDeque<ClosedDesktop>,
}

struct OpenDesktop<D, T> {
    session: Arc<Session<D>>,
    attachment: T,
    leases: watch::Sender<usize>,
    /// Revokes the leases that are out. It is replaced after use, since a close can be refused.
    revoke: Mutex<CancellationToken>,
    closing: CancellationToken,
    closed: CancellationToken,
}

struct ClosedDesktop {
    handle: String,
    reason: CloseReason,
    applications: Applications,
}

/// A desktop in use by one call. While there is a lease, the desktop is not idle.
pub struct Lease<D, T = ()> {
    desktop: Arc<OpenDesktop<D, T>>,
    revoked: CancellationToken,
}

impl<D: Driver, T: Default + Send + Sync + 'static> Pool<D, T> {
    /// An empty pool. On a person's own screen it opens one desktop, whatever `max_desktops` says.
    pub fn new(
        factory: Arc<SessionFactory<D>>,
        max_desktops: usize,
        idle_timeout: Duration,
    ) -> Arc<Self> {
        let table = Mutex::new(Table { open: HashMap::new(), closed: VecDeque::new() });
        Arc::new(Self { factory, max_desktops, idle_timeout, table })
    }

    /// A new desktop, not yet started, and its handle.
    pub fn open(self: &Arc<Self>) -> Result<(String, Lease<D, T>), OpenError> {
        let handle = secret::unguessable()?;
        let mut table = lock(&self.table);
        self.check_room(&table)?;
        let closing = CancellationToken::new();
        let desktop = Arc::new(OpenDesktop {
            session: self.factory.make(),
            attachment: T::default(),
            leases: watch::Sender::new(0),
            revoke: Mutex::new(closing.child_token()),
            closing,
            closed: CancellationToken::new(),
        });
        table.open.insert(handle.clone(), desktop.clone());
        let lease = Lease::of(&desktop);
        tokio::spawn(self.clone().close_when_due(handle.clone(), desktop));
        Ok((handle, lease))
    }

    /// The desktop that has `handle`, or what became of it.
    pub fn lease(&self, handle: &str) -> Result<Lease<D, T>, LeaseError> {
        let table = lock(&self.table);
        if let Some(desktop) = table.usable(handle) {
            return Ok(Lease::of(desktop));
        }
        match table.closed.iter().find(|closed| closed.handle == handle) {
            Some(closed) => Err(LeaseError::Closed(closed.reason, closed.applications)),
            None => Err(LeaseError::Unknown),
        }
    }

    /// Whether the desktop still takes up a place, which it does while it is closing too.
    pub fn is_open(&self, handle: &str) -> bool {
        lock(&self.table).open.contains_key(handle)
    }

    /// Revokes the desktop's leases and closes it. The future only tells when its place is free.
    pub fn close(&self, handle: &str) -> impl Future<Output = ()> + use<D, T> {
        let mut table = lock(&self.table);
        table.begin_closing(handle, CloseReason::Requested);
        let closed = table.open.get(handle).map(|desktop| desktop.closed.clone());
        async {
            if let Some(closed) = closed {
                closed.cancelled().await;
            }
        }
    }

    fn check_room(&self, table: &Table<D, T>) -> Result<(), OpenError> {
        if self.factory.closing().is_cancelled() {
            return Err(OpenError::Stopping);
        }
        if table.open.values().any(|desktop| desktop.session.driver().is_personal()) {
            return Err(OpenError::RealScreenInUse);
        }
        if table.open.len() >= self.max_desktops {
            return Err(OpenError::Full(self.max_desktops));
        }
        Ok(())
    }

    async fn close_when_due(self: Arc<Self>, handle: String, desktop: Arc<OpenDesktop<D, T>>) {
        let orderly_close = async {
            desktop.closing.run_until_cancelled(self.close_when_idle(&handle, &desktop)).await;
            // This waits for a person who is using the desktop. A server that stops does not.
            desktop.session.close().await;
        };
        self.factory.closing().run_until_cancelled(orderly_close).await;
        desktop.session.close_now().await;

        let mut table = lock(&self.table);
        table.open.remove(&handle);
        if let Some(closed) = table.closed.iter_mut().find(|closed| closed.handle == handle) {
            let loss = desktop.session.driver().lost_work();
            closed.applications = loss.map_or(Applications::Ended, Applications::LostWork);
        }
        desktop.closed.cancel();
    }

    async fn close_when_idle(&self, handle: &str, desktop: &OpenDesktop<D, T>) {
        let (mut leases, mut left) = (desktop.leases.subscribe(), self.idle_timeout);
        loop {
            _ = leases.wait_for(|&count| count == 0).await;
            if timeout(left, leases.changed()).await.is_ok() {
                leases.mark_changed();
            }
            // Leases are taken under this lock, so none can slip in.
            let mut table = lock(&self.table);
            let idle = match (leases.has_changed(), desktop.session.last_held()) {
                (Ok(false), Some(held)) => held.elapsed(),
                (Ok(false), None) => self.idle_timeout,
                _ => Duration::ZERO,
            };
            left = self.idle_timeout.saturating_sub(idle);
            if left.is_zero() {
                tracing::info!(name = desktop.session.desktop_name(), "closed as idle");
                return table.begin_closing(handle, CloseReason::Idle(self.idle_timeout));
            }
        }
    }
}

impl<D, T> Table<D, T> {
    fn usable(&self, handle: &str) -> Option<&Arc<OpenDesktop<D, T>>> {
        self.open.get(handle).filter(|desktop| !desktop.closing.is_cancelled())
    }

    fn begin_closing(&mut self, handle: &str, reason: CloseReason) {
        let Some(desktop) = self.usable(handle) else { return };
        desktop.closing.cancel();
        let (handle, applications) = (handle.into(), Applications::Closing);
        self.closed.truncate(REMEMBERED - 1);
        self.closed.push_front(ClosedDesktop { handle, reason, applications });
    }
}

impl<D: Driver, T> Lease<D, T> {
    fn of(desktop: &Arc<OpenDesktop<D, T>>) -> Self {
        desktop.leases.send_modify(|count| *count += 1);
        Self { desktop: desktop.clone(), revoked: lock(&desktop.revoke).clone() }
    }

    /// The session through which to call the desktop.
    pub fn session(&self) -> &Arc<Session<D>> {
        &self.desktop.session
    }

    /// What the door keeps about this desktop.
    pub fn attachment(&self) -> &T {
        &self.desktop.attachment
    }

    /// Completes when the desktop is being closed under this call, which should then be cancelled.
    pub async fn revoked(&self) {
        self.revoked.cancelled().await;
    }

    /// Revokes the leases that are out, waits for a person who is using the desktop, and asks its
    /// windows to close. It fails if closing the desktop now would lose work.
    pub async fn close_windows(&self) -> Result<()> {
        let next = self.desktop.closing.child_token();
        mem::replace(&mut *lock(&self.desktop.revoke), next).cancel();
        self.session().until_free().await;
        self.session().driver().close_windows().await
    }
}

impl<D, T> Drop for Lease<D, T> {
    fn drop(&mut self) {
        self.desktop.leases.send_modify(|count| *count -= 1);
    }
}
