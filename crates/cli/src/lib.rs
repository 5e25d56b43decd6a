//! A desktop for an AI agent, as a library. Depend on this crate alone: it gathers Deskhand's other
//! crates, and links the backends that its cargo features `virtual` and `host` select.
//!
//! A [`Driver`] carries out actions. [`Desktop`] is the built-in one, and you can write your own or
//! put [a hook](toolset::Hooked) around one. A [`Session`] puts any driver behind a [`Gate`], and
//! then every other part works with it:
//!
//! | To | Use |
//! |---|---|
//! | serve it over MCP, on stdio or HTTP | [`Server`] |
//! | answer the `tool_use` blocks of Anthropic's API | [`toolset::Toolset`] |
//! | have Claude do a task on it | [`agent::Agent`] |
//! | watch it and record it | [`view::Oversight`] |
//! | pause it or stop it from your own program | [`PersonHold`] |
//!
//! ```no_run
//! use deskhand::{
//!     Desktop, Gate, Server, Session,
//!     backend::{Helper, Options, Registration},
//! };
//!
//! #[tokio::main(flavor = "current_thread")]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     // The backends start this program again for their helper processes.
//!     Helper::run_if_asked();
//!     let backend = Registration::find("virtual")?;
//!     let server = Server::new(move || {
//!         Session::new(Desktop::new(backend, Options::default()), Gate::default())
//!     });
//!     server.serve_stdio().await?;
//!     server.close().await;
//!     Ok(())
//! }
//! ```

pub use deskhand_agent as agent;
pub use deskhand_core::*;
pub use deskhand_server::{Handler, Server, http};
pub use deskhand_view as view;
