//! Making sessions on demand, and closing them all at the end.

use std::sync::{Arc, Mutex, Weak};

use futures_util::future::join_all;
use tokio_util::sync::CancellationToken;

use super::calls::Session;
use crate::{Driver, lock};

/// Makes a session for each client, and remembers them so that none outlives the program.
pub struct SessionFactory<D> {
    new_session: Box<dyn Fn() -> Session<D> + Send + Sync>,
    sessions: Mutex<Vec<Weak<Session<D>>>>,
    closing: CancellationToken,
}

impl<D: Driver> SessionFactory<D> {
    /// A factory that gets its sessions from `new_session`.
    pub fn new(new_session: impl Fn() -> Session<D> + Send + Sync + 'static) -> Self {
        Self {
            new_session: Box::new(new_session),
            sessions: Mutex::default(),
            closing: CancellationToken::new(),
        }
    }

    /// A new session. The factory does not keep it alive.
    pub fn make(&self) -> Arc<Session<D>> {
        let session = Arc::new((self.new_session)());
        let mut sessions = lock(&self.sessions);
        sessions.retain(|session| session.strong_count() > 0);
        sessions.push(Arc::downgrade(&session));
        session
    }

    /// Cancelled when [`close_all`](Self::close_all) begins, so that the doors stop too.
    pub fn closing(&self) -> &CancellationToken {
        &self.closing
    }

    /// Stops what is running and closes every session, without waiting for a person.
    pub async fn close_all(&self) {
        self.closing.cancel();
        let sessions: Vec<_> = lock(&self.sessions).iter().filter_map(Weak::upgrade).collect();
        join_all(sessions.iter().map(|session| session.close_now())).await;
    }
}
