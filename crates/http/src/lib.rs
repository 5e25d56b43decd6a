//! The one HTTP stack under Deskhand's MCP endpoint and its live view.
//!
//! A door builds an axum [`Router`](axum::Router), guards it with [`refuse_other_sites`] and perhaps
//! [`require_token`], and hands it to [`serve`].

mod connections;
mod invalid;
mod site;
mod token;

pub use connections::{MAX_CONNECTIONS, REQUEST_TIMEOUT, hang_up, serve};
pub use invalid::Invalid;
pub use site::{ForeignHeader, Host, refuse_other_sites};
pub use token::{Token, require_token};
