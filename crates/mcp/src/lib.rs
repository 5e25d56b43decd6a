//! MCP for Deskhand. It only translates: calls become actions for a
//! [`Session`](deskhand_core::Session), and outcomes become results.
//!
//! A [`Handler`] serves one session, on [`stdio`] or any other rmcp transport. [`streamable`] serves
//! a pool of them over HTTP. Most programs use these through `deskhand_server::Server`.

mod confirm;
mod handler;
mod instructions;
mod results;
pub mod stdio;
pub mod streamable;

pub use handler::Handler;
