//! The open desktops, by handle: how many there may be, and when each ends.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
    time::Duration,
};

use deskhand_core::{CancellationToken, Driver, ErrorKind, Result, ToolError, secret};
use tokio::{sync::watch, time::timeout};

use crate::{Handler, Server, lock};

/// Closed desktops whose end a late call can still be told of.
const REMEMBERED: usize = 4096;

pub struct Desktops {
    server: Server,
    limit: Limit,
    idle_timeout: Duration,
    table: Mutex<Table>,
}

/// How many desktops may be open.
#[derive(Clone, Copy)]
pub enum Limit {
    /// There is only one screen.
    Exclusive,
    AtMost(usize),
}

#[derive(Default)]
struct Table {
    /// A desktop keeps its place here until its processes have ended.
    open: HashMap<String, Arc<Desk>>,
    ends: VecDeque<Closed>,
}

struct Closed {
    handle: String,
    end: End,
    /// What became of its applications, once they have ended.
    outcome: Option<&'static str>,
}

#[derive(Clone, Copy)]
enum End {
    Asked,
    Idle,
}

struct Desk {
    handler: Handler,
    calls: watch::Sender<usize>,
    /// Stops the calls that have begun. It is replaced after use, since a close can be refused.
    stop_calls: Mutex<CancellationToken>,
    closing: CancellationToken,
    closed: CancellationToken,
}

/// A desktop in use by one call. While there is one, the desktop is not idle.
pub struct Lease {
    desk: Arc<Desk>,
    revoked: CancellationToken,
}

impl Desktops {
    pub fn new(server: Server, limit: Limit, idle_timeout: Duration) -> Self {
        Self { server, limit, idle_timeout, table: Mutex::default() }
    }

    /// A new desktop, not yet started, and its handle.
    pub fn open(self: &Arc<Self>) -> Result<(String, Lease)> {
        let handle = secret::unguessable()?;
        let mut table = lock(&self.table);
        self.check_room(table.open.len())?;
        let closing = CancellationToken::new();
        let desk = Arc::new(Desk {
            handler: self.server.handler(),
            calls: watch::Sender::new(0),
            stop_calls: Mutex::new(closing.child_token()),
            closing,
            closed: CancellationToken::new(),
        });
        table.open.insert(handle.clone(), desk.clone());
        let lease = Lease::of(&desk);
        tokio::spawn(self.clone().keep(handle.clone(), desk));
        Ok((handle, lease))
    }

    /// The desktop that has `handle`, or what became of it.
    pub fn lease(&self, handle: &str) -> Result<Lease> {
        let table = lock(&self.table);
        if let Some(desk) = table.open.get(handle).filter(|desk| !desk.closing.is_cancelled()) {
            return Ok(Lease::of(desk));
        }
        let Some(closed) = table.ends.iter().find(|closed| closed.handle == handle) else {
            let why = "no desktop has this handle: it is mistyped, or the server was restarted";
            return Err(ToolError::of(ErrorKind::Invalid, why));
        };
        let how = match closed.end {
            End::Asked => "on request".into(),
            End::Idle => {
                format!("after {} without a call", humantime::format_duration(self.idle_timeout))
            }
        };
        let outcome = closed.outcome.unwrap_or("its applications are closing");
        let why = format!("the desktop was closed {how}, so nothing was done; {outcome}");
        Err(ToolError::of(ErrorKind::Closed, why))
    }

    pub fn is_open(&self, handle: &str) -> bool {
        lock(&self.table).open.contains_key(handle)
    }

    /// Stops the desktop's calls and closes it. The future tells when its place is free.
    pub fn close(&self, handle: &str) -> impl Future<Output = ()> + use<> {
        let mut table = lock(&self.table);
        table.end(handle, End::Asked);
        let closed = table.open.get(handle).map(|desk| desk.closed.clone());
        async {
            if let Some(closed) = closed {
                closed.cancelled().await;
            }
        }
    }

    fn check_room(&self, open: usize) -> Result<()> {
        let why = match self.limit {
            _ if self.server.closing.is_cancelled() => "the server is stopping".into(),
            Limit::Exclusive if open > 0 => "this server has one real screen, and it is in use; \
                it is free again when that desktop is closed or goes idle"
                .into(),
            Limit::AtMost(limit) if open >= limit => format!(
                "the server has all the desktops open that --max-desktops allows ({limit}); close \
                 one of yours with computer_desktop, or try again later"
            ),
            _ => return Ok(()),
        };
        Err(ToolError::new(why))
    }

    /// Sees one desktop to its end.
    async fn keep(self: Arc<Self>, handle: String, desk: Arc<Desk>) {
        let life = async {
            desk.closing.run_until_cancelled(self.end_when_idle(&handle, &desk)).await;
            // This waits for a person who is using the desktop. A server that stops does not.
            desk.handler.session.close().await;
        };
        self.server.closing.run_until_cancelled(life).await;
        desk.handler.session.driver().close().await;
        let mut table = lock(&self.table);
        table.open.remove(&handle);
        if let Some(closed) = table.ends.iter_mut().find(|closed| closed.handle == handle) {
            let kept = "its applications have ended, and the files that they saved are kept";
            closed.outcome = Some(desk.handler.session.driver().loss().unwrap_or(kept));
        }
        desk.closed.cancel();
    }

    async fn end_when_idle(&self, handle: &str, desk: &Desk) {
        let (mut calls, mut left) = (desk.calls.subscribe(), self.idle_timeout);
        loop {
            _ = calls.wait_for(|&calls| calls == 0).await;
            _ = timeout(left, calls.changed()).await.map(|_| calls.mark_changed());
            // Leases are taken under this lock, so none can slip in.
            let mut table = lock(&self.table);
            let idle = match (calls.has_changed(), desk.handler.session.last_held()) {
                (Ok(false), Some(held)) => held.elapsed(),
                (Ok(false), None) => self.idle_timeout,
                _ => Duration::ZERO,
            };
            left = self.idle_timeout.saturating_sub(idle);
            if left.is_zero() {
                tracing::info!(name = desk.handler.session.driver().name(), "closed as idle");
                return table.end(handle, End::Idle);
            }
        }
    }
}

impl Table {
    fn end(&mut self, handle: &str, end: End) {
        if let Some(desk) = self.open.get(handle).filter(|desk| !desk.closing.is_cancelled()) {
            desk.closing.cancel();
            self.ends.truncate(REMEMBERED - 1);
            self.ends.push_front(Closed { handle: handle.into(), end, outcome: None });
        }
    }
}

impl Lease {
    fn of(desk: &Arc<Desk>) -> Self {
        desk.calls.send_modify(|calls| *calls += 1);
        Self { desk: desk.clone(), revoked: lock(&desk.stop_calls).clone() }
    }

    pub fn handler(&self) -> &Handler {
        &self.desk.handler
    }

    /// Completes when the desktop is closed under this call.
    pub async fn revoked(&self) {
        self.revoked.cancelled().await;
    }

    pub fn stop_other_calls(&self) {
        std::mem::replace(&mut *lock(&self.desk.stop_calls), self.desk.closing.child_token())
            .cancel();
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.desk.calls.send_modify(|calls| *calls -= 1);
    }
}
