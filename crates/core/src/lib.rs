//! The middle of Deskhand. Whichever door a call came in by, it travels one way:
//!
//! ```text
//! Action -> Session (order, hold, Gate) -> Driver (Desktop) -> Backend -> the system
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
mod live;
mod lock;
pub mod notice;
mod outcome;
pub mod person;
pub mod private;
pub mod secret;
mod session;
mod settle;
pub mod system_programs;
pub mod toolset;

pub use context::Context;
pub use deskhand_keys as keys;
pub use deskhand_picture as picture;
pub use deskhand_protocol as protocol;
pub use desktop::Desktop;
pub use driver::{Driver, Reply, dispatch};
pub use error::{ErrorKind, Result, ToolError};
pub use futures_util::future::BoxFuture;
pub use gate::{Approver, Confirm, Gate, Question};
pub use live::{LiveCapture, LiveDesktop, PersonInput};
pub use lock::lock;
pub use outcome::Outcome;
pub use session::{
    Attempt, Decision, HoldListener, HoldStatus, Mode, Observer, PersonHold, Session,
    SessionFactory, Ticket, pool,
};
pub use tokio_util::sync::CancellationToken;
