//! The sessions of clients that open with `initialize`.
//!
//! rmcp's own manager keeps what it has sent, screenshots included, for clients that reconnect, and
//! lets a call run on when its client has gone. Here nothing is kept, and a call lasts as long as
//! the stream that carries its answer.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use deskhand_core::secret;
use futures_util::{Stream, StreamExt, stream};
use hyper::http::request::Parts;
use rmcp::{
    model::{ClientJsonRpcMessage, GetExtensions, ServerJsonRpcMessage},
    transport::streamable_http_server::session::{ServerSseMessage, SessionId, SessionManager},
};
use tokio::time::timeout;

use super::{
    desktops::Desktops,
    line::{Answer, Line, Wire},
    router::Seat,
};
use crate::lock;

/// Past this many, the longest unused session that holds no desktop is forgotten.
const MAX_SESSIONS: usize = 1024;
/// A later answer is streamed, with comments that keep proxies from giving up at one minute.
const PLAIN_WITHIN: Duration = Duration::from_secs(40);

/// An extension of an HTTP request, in which its answer is left if that is all there is to send.
/// rmcp would make it an event, and the Python SDK refuses events over 1 MiB.
#[derive(Clone, Default)]
pub struct Plain(Arc<Mutex<Option<ServerJsonRpcMessage>>>);

impl Plain {
    pub fn take(&self) -> Option<ServerJsonRpcMessage> {
        lock(&self.0).take()
    }

    fn of(message: &ClientJsonRpcMessage) -> Option<Self> {
        let ClientJsonRpcMessage::Request(request) = message else { return None };
        request.request.extensions().get::<Parts>()?.extensions.get().cloned()
    }
}

pub struct Sessions {
    desktops: Arc<Desktops>,
    open: Mutex<HashMap<SessionId, Session>>,
}

struct Session {
    line: Line,
    seat: Seat,
    used: Instant,
}

impl Sessions {
    pub fn new(desktops: Arc<Desktops>) -> Self {
        Self { desktops, open: Mutex::default() }
    }

    fn find(&self, id: &SessionId) -> io::Result<(Line, Seat)> {
        let mut open = lock(&self.open);
        let session = open.get_mut(id).ok_or(io::ErrorKind::NotFound)?;
        session.used = Instant::now();
        Ok((session.line.clone(), session.seat.clone()))
    }

    fn ask(&self, id: &SessionId, mut message: ClientJsonRpcMessage) -> io::Result<Answer> {
        let (line, seat) = self.find(id)?;
        message.insert_extension(seat);
        line.ask(message)
    }

    fn is_dispensable(&self, session: &Session) -> bool {
        session.line.is_quiet()
            && session.seat.own().is_none_or(|handle| !self.desktops.is_open(&handle))
    }
}

impl SessionManager for Sessions {
    type Error = io::Error;
    type Transport = Wire;

    async fn create_session(&self) -> io::Result<(SessionId, Wire)> {
        let mut open = lock(&self.open);
        if open.len() >= MAX_SESSIONS {
            let dispensable = open.iter().filter(|(_, session)| self.is_dispensable(session));
            let oldest = dispensable.min_by_key(|(_, it)| it.used).map(|(id, _)| id.clone());
            open.remove(&oldest.ok_or_else(|| io::Error::other("every session is in use"))?);
        }
        let (id, (line, wire)) = (SessionId::from(secret::unguessable()?), Line::new());
        open.insert(id.clone(), Session { line, seat: Seat::default(), used: Instant::now() });
        Ok((id, wire))
    }

    async fn initialize_session(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> io::Result<ServerJsonRpcMessage> {
        self.ask(id, message)?.next().await.ok_or(io::ErrorKind::NotFound.into())
    }

    async fn has_session(&self, id: &SessionId) -> io::Result<bool> {
        Ok(lock(&self.open).contains_key(id))
    }

    fn is_session_gone(&self, error: &io::Error) -> bool {
        error.kind() == io::ErrorKind::NotFound
    }

    async fn close_session(&self, id: &SessionId) -> io::Result<()> {
        let Some(Session { line, seat, .. }) = lock(&self.open).remove(id) else { return Ok(()) };
        line.cancel_all();
        if let Some(handle) = seat.leave() {
            self.desktops.close(&handle).await;
        }
        Ok(())
    }

    async fn create_stream(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> io::Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static> {
        let plain = Plain::of(&message);
        let mut answer = self.ask(id, message)?;
        let mut first = timeout(PLAIN_WITHIN, answer.next()).await.ok().flatten();
        if let Some(plain) = plain {
            *lock(&plain.0) = first.take_if(|first| {
                matches!(first, ServerJsonRpcMessage::Response(_) | ServerJsonRpcMessage::Error(_))
            });
        }
        Ok(stream::iter(first).chain(answer).map(ServerSseMessage::from_message))
    }

    async fn accept_message(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> io::Result<()> {
        self.find(id)?.0.tell(message)
    }

    async fn create_standalone_stream(
        &self,
        _: &SessionId,
    ) -> io::Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static> {
        Ok(stream::empty())
    }

    async fn resume(
        &self,
        _: &SessionId,
        _: String,
    ) -> io::Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static> {
        Ok(stream::empty())
    }
}
