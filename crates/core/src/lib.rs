//! The middle of Deskhand. Whichever door a call came in by, it travels one way:
//!
//! ```text
//! Action -> Session (order, Gate) -> Driver (Desktop) -> Backend -> the system
//! ```
//!
//! Implement [`Driver`] to serve members in your own way, or [`backend::Backend`] to get all of
//! them, with scaling, pacing and settling, from a few primitives.

pub mod backend;
mod context;
mod desktop;
mod driver;
mod error;
pub mod exposure;
mod gate;
pub mod lines;
pub mod notice;
mod observer;
mod outcome;
pub mod person;
pub mod private;
mod queue;
pub mod secret;
mod session;
mod settle;
pub mod system_programs;
pub mod toolset;

pub use context::Context;
pub use deskhand_keys as keys;
pub use deskhand_picture as picture;
pub use deskhand_protocol as protocol;
pub use desktop::{Desktop, Eyes, Hands, Screen};
pub use driver::{Driver, Reply, dispatch};
pub use error::{ErrorKind, Result, ToolError};
pub use futures_util::future::BoxFuture;
pub use gate::{Approver, Confirm, Gate, Question};
pub use observer::{Attempt, Brake, Decision, Observer};
pub use outcome::Outcome;
pub use queue::Ticket;
pub use session::Session;
pub use tokio_util::sync::CancellationToken;
