//! MCP on standard input and output, with bounded lines and calls in the order of arrival.

use std::{io, sync::Arc, time::Duration};

use deskhand_core::{Desktop, Session, lines};
use rmcp::{
    ErrorData, RoleServer, ServiceExt,
    model::{ClientJsonRpcMessage, ClientRequest, ServerJsonRpcMessage},
    service::ServerInitializeError,
    transport::Transport,
};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::{Handler, handler::Arrival};

struct Stdio {
    input: mpsc::Receiver<Result<Vec<u8>, lines::TooLong>>,
    output: lines::Writer,
    session: Arc<Session<Desktop>>,
}

pub async fn serve(handler: Handler) -> io::Result<()> {
    let (output, session) = (lines::Writer::start(), handler.session.clone());
    let transport =
        Stdio { input: lines::read(), output: output.clone(), session: session.clone() };
    let result = match handler.serve(transport).await {
        Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    };
    deskhand_core::Driver::close(session.driver()).await;
    _ = tokio::time::timeout(Duration::from_secs(2), output.flush()).await;
    result
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + 'static {
        let output = self.output.clone();
        async move { output.write(serde_json::to_vec(&message)?).await }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        // A client that does not read its answers is not read from either.
        while self.output.has_room().await {
            match parse(self.input.recv().await?) {
                Ok(mut message) => {
                    if let ClientJsonRpcMessage::Request(request) = &mut message
                        && let ClientRequest::CallToolRequest(call) = &mut request.request
                    {
                        call.extensions.insert(Arrival::new(&self.session));
                    }
                    return Some(message);
                }
                Err(refusal) => self.send(*refusal).await.ok()?,
            }
        }
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The refusal quotes nothing of the line, which may hold typed text.
fn parse(
    line: Result<Vec<u8>, lines::TooLong>,
) -> Result<ClientJsonRpcMessage, Box<ServerJsonRpcMessage>> {
    let refuse = |error, id| Box::new(ServerJsonRpcMessage::error(error, id));
    let line =
        line.map_err(|long| refuse(ErrorData::invalid_request(long.to_string(), None), None))?;
    serde_json::from_slice(&line).map_err(|_| match serde_json::from_slice::<Value>(&line) {
        Ok(mut json) => {
            let id = json.get_mut("id").and_then(|id| serde_json::from_value(id.take()).ok());
            refuse(ErrorData::invalid_request("this is not a valid MCP message", None), id)
        }
        Err(error) => refuse(ErrorData::parse_error(error.to_string(), None), None),
    })
}
