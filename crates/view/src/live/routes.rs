//! The view's two routes: the page, which holds nothing, and its socket, which needs the token.

use std::sync::Arc;

use axum::{
    Router,
    extract::{State, WebSocketUpgrade},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use deskhand_http::refuse_other_sites;

use super::connection::{self, ViewState};
use crate::page::Page;

/// The largest message from a page: a paste as long as `type` takes, however it is escaped.
const LARGEST_MESSAGE: usize = 1 << 20;
const REFUSAL: &str = "The live view answers only its own page, at localhost or at its IP address.";

pub fn routes(view: ViewState) -> Router {
    let routes = Router::new().route("/", get(page)).route("/socket", get(socket));
    refuse_other_sites(routes.with_state(Arc::new(view)), Vec::new(), |_| REFUSAL)
}

async fn page() -> Response {
    let Page { html, policy } = Page::live();
    let policy = format!("{policy}; frame-ancestors 'none'");
    let headers = [
        ("content-security-policy", policy.as_str()),
        ("cache-control", "no-store"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ];
    (headers, Html(html)).into_response()
}

async fn socket(State(view): State<Arc<ViewState>>, upgrade: WebSocketUpgrade) -> Response {
    let upgrade = upgrade.max_message_size(LARGEST_MESSAGE).max_frame_size(LARGEST_MESSAGE);
    upgrade.read_buffer_size(4096).on_upgrade(move |socket| connection::serve(view, socket))
}
