//! Accepting connections, within limits. `axum::serve` bounds neither their number nor their silence.

use std::{fmt::Display, io, time::Duration};

use axum::{
    Router,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::sleep,
};

/// Connections that are served at once. Further ones wait to be accepted.
pub const MAX_CONNECTIONS: usize = 2048;
/// How long a connection may go without a request, or its body. Clients drop their idle ones sooner.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(120);

/// Serves `routes` until the future is dropped, which also ends its connections.
pub async fn serve(listener: TcpListener, routes: Router) {
    // This turns the handlers into routes now, and not anew for each request.
    let routes = routes.with_state(());
    let mut connections = JoinSet::new();
    loop {
        while connections.try_join_next().is_some() {}
        if connections.len() == MAX_CONNECTIONS {
            connections.join_next().await;
        }
        match listener.accept().await {
            Ok((stream, _)) => _ = connections.spawn(serve_connection(stream, routes.clone())),
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::error!("cannot accept a connection: {error}");
                sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

/// When the client hangs up, hyper drops the answer that is under way, which stops its call.
async fn serve_connection(stream: TcpStream, routes: Router) {
    _ = stream.set_nodelay(true);
    _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(REQUEST_TIMEOUT)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes))
        .with_upgrades()
        .await;
}

/// A line of text that ends the connection, so that only welcome clients keep a place.
pub fn hang_up(status: StatusCode, text: impl Display) -> Response {
    (status, [(header::CONNECTION, "close")], format!("{text}\n")).into_response()
}
