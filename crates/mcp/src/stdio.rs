//! MCP on standard input and output, with bounded lines and calls in the order of arrival.

use std::{io, sync::Arc, time::Duration};

use deskhand_core::{CancellationToken, Driver, Session, lines, protocol::limits::TooLarge};
use rmcp::{
    ErrorData, RoleServer, ServiceExt,
    model::{ClientJsonRpcMessage, ClientRequest, RequestId, ServerJsonRpcMessage, ServerResult},
    service::ServerInitializeError,
    transport::Transport,
};
use serde::Deserialize;
use serde_json::Value;
use tokio::{
    sync::mpsc,
    time::{Instant, timeout, timeout_at},
};

use crate::{Handler, handler::Arrival};

/// How long calls may go on once a client has closed its end.
const GRACE: Duration = Duration::from_secs(5);

struct Stdio<D> {
    input: mpsc::Receiver<Result<Vec<u8>, TooLarge>>,
    output: lines::Writer,
    session: Arc<Session<D>>,
    /// Cancels every call; each is still answered.
    stop: CancellationToken,
    stage: Stage,
}

/// MCP has a client close its end to stop the server, but a script's end is only its last line.
/// What tells them apart is that a script never waits to hear anything.
#[derive(Clone, Copy)]
enum Stage {
    /// No call has succeeded yet, and nothing has been asked.
    Opening,
    Conversing,
    /// The input ended while opening: every call runs to its end.
    Script,
    /// The input ended otherwise: calls that are not done by then are stopped.
    Leaving(Instant),
}

/// Serves one client until its input ends or it has gone, then closes its desktop.
pub async fn serve<D: Driver>(handler: Handler<D>) -> io::Result<()> {
    let (output, session) = (lines::Writer::start(), handler.session.clone());
    let stop = CancellationToken::new();
    let transport = Stdio {
        input: lines::read(),
        output: output.clone(),
        session: session.clone(),
        stop: stop.clone(),
        stage: Stage::Opening,
    };
    let serving = async {
        match handler.serve_with_ct(transport, stop).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    };
    let result = tokio::select! {
        result = serving => result,
        () = lines::reader_gone() => Ok(()),
    };
    session.close_now().await;
    _ = timeout(Duration::from_secs(2), output.flush()).await;
    result
}

impl<D: Driver> Stdio<D> {
    /// Sees out the calls that came before the end of input. rmcp drops and repeats this wait.
    async fn wind_down(&mut self) {
        self.stage = match self.stage {
            Stage::Opening => Stage::Script,
            Stage::Conversing => Stage::Leaving(Instant::now() + GRACE),
            ended => ended,
        };
        let Stage::Leaving(deadline) = self.stage else { return self.session.close().await };
        if timeout_at(deadline, self.session.close()).await.is_err() {
            self.stop.cancel();
        }
    }
}

impl<D: Driver> Transport<RoleServer> for Stdio<D> {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + 'static {
        let asks = matches!(message, ServerJsonRpcMessage::Request(_));
        self.stage = match self.stage {
            Stage::Opening if asks || is_success(&message) => Stage::Conversing,
            // A script cannot answer.
            Stage::Script if asks => Stage::Leaving(Instant::now()),
            stage => stage,
        };
        let output = self.output.clone();
        async move { output.write(serde_json::to_vec(&message)?).await }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        // A client that does not read its answers is not read from either.
        while self.output.has_room().await {
            let Some(line) = self.input.recv().await else {
                self.wind_down().await;
                break;
            };
            match parse(line) {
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
        if let Stage::Script = self.stage {
            self.output.flush().await;
        }
        Ok(())
    }
}

fn is_success(message: &ServerJsonRpcMessage) -> bool {
    let ServerJsonRpcMessage::Response(response) = message else { return false };
    matches!(&response.result, ServerResult::CallToolResult(call) if call.is_error != Some(true))
}

/// A message's id. The rest is skipped, so a value that is too deep or too large does not hide it.
#[derive(Deserialize)]
struct Envelope {
    id: RequestId,
}

/// The refusal quotes nothing of the line, which may hold typed text.
fn parse(
    line: Result<Vec<u8>, TooLarge>,
) -> Result<ClientJsonRpcMessage, Box<ServerJsonRpcMessage>> {
    let refuse = |error, id| Box::new(ServerJsonRpcMessage::error(error, id));
    let line =
        line.map_err(|long| refuse(ErrorData::invalid_request(long.to_string(), None), None))?;
    serde_json::from_slice(&line).map_err(|_| {
        let id = serde_json::from_slice::<Envelope>(&line).ok().map(|envelope| envelope.id);
        let error = match serde_json::from_slice::<Value>(&line) {
            Ok(_) => ErrorData::invalid_request("this is not a valid MCP message", None),
            Err(error) => ErrorData::parse_error(error.to_string(), None),
        };
        refuse(error, id)
    })
}
