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

use axum::http::request::Parts;
use deskhand_core::{Driver, lock, secret};
use futures_util::{Stream, StreamExt, stream};
use rmcp::{
    model::{ClientJsonRpcMessage, GetExtensions, ServerJsonRpcMessage},
    transport::streamable_http_server::session::{ServerSseMessage, SessionId, SessionManager},
};
use tokio::time::timeout;

use super::{
    channel::{AnswerStream, SessionChannel, SessionTransport},
    desktops::{DefaultDesktop, Desktops},
};

/// Past this many, the longest unused session that holds no desktop is forgotten.
const MAX_SESSIONS: usize = 1024;
/// A later answer is streamed, with comments that keep proxies from giving up at one minute.
const PLAIN_WITHIN: Duration = Duration::from_secs(40);

/// An extension of an HTTP request, in which its answer is left if that is all there is to send.
/// rmcp would make it an event, and the Python SDK refuses events over 1 MiB.
#[derive(Clone, Default)]
pub struct PlainAnswer(Arc<Mutex<Option<ServerJsonRpcMessage>>>);

impl PlainAnswer {
    pub fn take(&self) -> Option<ServerJsonRpcMessage> {
        lock(&self.0).take()
    }

    fn of(message: &ClientJsonRpcMessage) -> Option<Self> {
        let ClientJsonRpcMessage::Request(request) = message else { return None };
        request.request.extensions().get::<Parts>()?.extensions.get().cloned()
    }
}

pub struct McpSessions<D> {
    desktops: Desktops<D>,
    open: Mutex<HashMap<SessionId, McpSession>>,
}

struct McpSession {
    channel: SessionChannel,
    desktop: DefaultDesktop,
    used: Instant,
}

impl<D: Driver> McpSessions<D> {
    pub fn new(desktops: Desktops<D>) -> Self {
        Self { desktops, open: Mutex::default() }
    }

    fn find(&self, id: &SessionId) -> io::Result<(SessionChannel, DefaultDesktop)> {
        let mut open = lock(&self.open);
        let session = open.get_mut(id).ok_or(io::ErrorKind::NotFound)?;
        session.used = Instant::now();
        Ok((session.channel.clone(), session.desktop.clone()))
    }

    fn ask(&self, id: &SessionId, mut message: ClientJsonRpcMessage) -> io::Result<AnswerStream> {
        let (channel, desktop) = self.find(id)?;
        message.insert_extension(desktop);
        channel.ask(message)
    }

    fn is_dispensable(&self, session: &McpSession) -> bool {
        session.channel.is_idle()
            && session.desktop.handle().is_none_or(|handle| !self.desktops.is_open(&handle))
    }
}

impl<D: Driver> SessionManager for McpSessions<D> {
    type Error = io::Error;
    type Transport = SessionTransport;

    async fn create_session(&self) -> io::Result<(SessionId, SessionTransport)> {
        let mut open = lock(&self.open);
        if open.len() >= MAX_SESSIONS {
            let dispensable = open.iter().filter(|(_, session)| self.is_dispensable(session));
            let oldest = dispensable.min_by_key(|(_, it)| it.used).map(|(id, _)| id.clone());
            open.remove(&oldest.ok_or_else(|| io::Error::other("every session is in use"))?);
        }
        let (id, (channel, transport)) =
            (SessionId::from(secret::unguessable()?), SessionChannel::new());
        open.insert(
            id.clone(),
            McpSession { channel, desktop: DefaultDesktop::default(), used: Instant::now() },
        );
        Ok((id, transport))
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
        let Some(McpSession { channel, desktop, .. }) = lock(&self.open).remove(id) else {
            return Ok(());
        };
        channel.cancel_all();
        if let Some(handle) = desktop.give_up() {
            self.desktops.close(&handle).await;
        }
        Ok(())
    }

    async fn create_stream(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> io::Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static> {
        let plain = PlainAnswer::of(&message);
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
