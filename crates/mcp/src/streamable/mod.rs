//! MCP over Streamable HTTP, with a desktop for each agent.

mod channel;
mod desktops;
mod router;
mod sessions;

use std::{sync::Arc, time::Duration};

use axum::{
    body::{self, Body, Bytes, HttpBody},
    extract::{Request, State},
    http::{Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{MethodRouter, any},
};
use deskhand_core::{
    Driver, SessionFactory,
    pool::Pool,
    protocol::{
        limits::{self, TooLarge},
        mark_broken_text,
    },
};
use deskhand_http::{REQUEST_TIMEOUT, hang_up};
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use router::CallRouter;
use sessions::{McpSessions, PlainAnswer};
use tokio::time::timeout;

type Service<D> = StreamableHttpService<Arc<CallRouter<D>>, McpSessions<D>>;

/// The endpoint, for one path of an axum router. It lets anyone in, so guard that router.
///
/// It makes one session at once to learn which tools there are, and closes that unused.
pub async fn endpoint<D: Driver>(
    factory: Arc<SessionFactory<D>>,
    max_desktops: usize,
    idle_timeout: Duration,
) -> MethodRouter {
    // The guard checks hosts. Without event ids, no client expects to resume a stream.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_sse_retry(None)
        .with_json_response(true)
        .with_max_request_body_bytes(limits::MESSAGE)
        .with_cancellation_token(factory.closing().child_token());

    let sample = factory.make();
    let pool = Pool::new(factory, max_desktops, idle_timeout);
    let router = Arc::new(CallRouter::new(pool.clone(), &sample));
    sample.close().await;

    let service =
        Service::new(move || Ok(router.clone()), Arc::new(McpSessions::new(pool)), config);
    any(answer::<D>).with_state(Arc::new(service))
}

async fn answer<D: Driver>(State(service): State<Arc<Service<D>>>, request: Request) -> Response {
    if ![Method::POST, Method::DELETE].contains(request.method()) {
        let why = "this server sends nothing unasked; POST your messages";
        let refusal = hang_up(StatusCode::METHOD_NOT_ALLOWED, why);
        return ([(header::ALLOW, "POST, DELETE")], refusal).into_response();
    }
    let (mut head, body) = request.into_parts();
    let body = match timeout(REQUEST_TIMEOUT, read(body)).await {
        Ok(Ok(body)) => Body::from(body),
        Ok(Err(large)) => return hang_up(StatusCode::PAYLOAD_TOO_LARGE, large),
        Err(_) => return hang_up(StatusCode::REQUEST_TIMEOUT, "the body did not arrive"),
    };
    let plain = PlainAnswer::default();
    head.extensions.insert(plain.clone());
    let response = service.handle(Request::from_parts(head, body)).await;
    match plain.take().and_then(|answer| serde_json::to_vec(&answer).ok()) {
        Some(json) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
        None => response.into_response(),
    }
}

/// A body fails to arrive otherwise only when its client has gone, and hears no reason.
async fn read(body: Body) -> Result<Bytes, TooLarge> {
    if body.size_hint().lower() > limits::MESSAGE as u64 {
        return Err(TooLarge);
    }
    let body = body::to_bytes(body, limits::MESSAGE).await.or(Err(TooLarge))?;
    limits::check_message(&body)?;
    Ok(mark_broken_text(&body).into_owned().into())
}
