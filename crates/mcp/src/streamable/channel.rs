//! One session's messages: many HTTP requests on one side, one rmcp transport on the other.

use std::{
    collections::{HashMap, hash_map::Entry},
    io,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll},
};

use deskhand_core::lock;
use futures_util::Stream;
use rmcp::{
    RoleServer,
    model::{
        CancelledNotification, CancelledNotificationParam, ClientJsonRpcMessage,
        ClientNotification, GetExtensions, GetMeta, ProgressToken, RequestId, ServerJsonRpcMessage,
        ServerNotification,
    },
    service::OriginatingRequestId,
    transport::Transport,
};
use tokio::sync::mpsc;

/// The way into a session's service. Each request in it holds a connection, which bounds them.
#[derive(Clone)]
pub struct SessionChannel {
    inbox: mpsc::UnboundedSender<ClientJsonRpcMessage>,
    waiting: OpenRequests,
}

/// The requests that are not answered yet.
type OpenRequests = Arc<Mutex<HashMap<RequestId, OpenRequest>>>;

struct OpenRequest {
    progress: Option<ProgressToken>,
    messages: mpsc::UnboundedSender<ServerJsonRpcMessage>,
}

/// The service's end of a [`SessionChannel`].
pub struct SessionTransport {
    inbox: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
    waiting: OpenRequests,
}

/// What the service says about one request. Dropping it early cancels the request.
pub struct AnswerStream {
    channel: SessionChannel,
    id: RequestId,
    messages: mpsc::UnboundedReceiver<ServerJsonRpcMessage>,
}

impl SessionChannel {
    pub fn new() -> (Self, SessionTransport) {
        let ((sender, inbox), waiting) = (mpsc::unbounded_channel(), OpenRequests::default());
        (Self { inbox: sender, waiting: waiting.clone() }, SessionTransport { inbox, waiting })
    }

    /// Whether every request has been answered.
    pub fn is_idle(&self) -> bool {
        lock(&self.waiting).is_empty()
    }

    pub fn ask(self, message: ClientJsonRpcMessage) -> io::Result<AnswerStream> {
        let ClientJsonRpcMessage::Request(request) = &message else {
            return Err(io::ErrorKind::InvalidInput.into());
        };
        let (id, progress) = (request.id.clone(), request.request.get_meta().get_progress_token());
        let (sender, messages) = mpsc::unbounded_channel();
        match lock(&self.waiting).entry(id.clone()) {
            Entry::Occupied(_) => return Err(io::Error::other("this request id is in use")),
            Entry::Vacant(place) => place.insert(OpenRequest { progress, messages: sender }),
        };
        self.tell(message)?;
        Ok(AnswerStream { channel: self, id, messages })
    }

    pub fn tell(&self, message: ClientJsonRpcMessage) -> io::Result<()> {
        // A cancelled request gets no answer, so its stream ends here.
        if let ClientJsonRpcMessage::Notification(note) = &message
            && let ClientNotification::CancelledNotification(cancelled) = &note.notification
            && let Some(id) = &cancelled.params.request_id
        {
            lock(&self.waiting).remove(id);
        }
        self.inbox.send(message).map_err(|_| io::ErrorKind::NotFound.into())
    }

    pub fn cancel_all(&self) {
        let unanswered: Vec<_> = lock(&self.waiting).keys().cloned().collect();
        unanswered.into_iter().for_each(|id| self.cancel(id));
    }

    fn cancel(&self, id: RequestId) {
        let cancelled = CancelledNotification::new(CancelledNotificationParam::new(Some(id), None));
        _ = self.tell(ClientJsonRpcMessage::notification(cancelled.into()));
    }
}

impl Stream for AnswerStream {
    type Item = ServerJsonRpcMessage;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.messages.poll_recv(cx)
    }
}

impl Drop for AnswerStream {
    fn drop(&mut self) {
        if !self.messages.is_closed() {
            self.channel.cancel(self.id.clone());
        }
    }
}

impl SessionTransport {
    /// Puts `message` on the stream of the request that it concerns.
    fn deliver(&self, message: ServerJsonRpcMessage) -> Option<()> {
        let mut waiting = lock(&self.waiting);
        let stream = match &message {
            ServerJsonRpcMessage::Response(response) => waiting.remove(&response.id)?.messages,
            ServerJsonRpcMessage::Error(error) => waiting.remove(error.id.as_ref()?)?.messages,
            ServerJsonRpcMessage::Request(question) => {
                let OriginatingRequestId(id) = question.request.extensions().get()?;
                waiting.get(id)?.messages.clone()
            }
            ServerJsonRpcMessage::Notification(note) => {
                let ServerNotification::ProgressNotification(report) = &note.notification else {
                    return None;
                };
                let token = Some(&report.params.progress_token);
                waiting.values().find(|it| it.progress.as_ref() == token)?.messages.clone()
            }
        };
        stream.send(message).ok()
    }
}

impl Transport<RoleServer> for SessionTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + 'static {
        std::future::ready(self.deliver(message).ok_or(io::ErrorKind::BrokenPipe.into()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.inbox.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
