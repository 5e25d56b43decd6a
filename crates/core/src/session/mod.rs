//! Everything between a door and a driver: the order of calls, a person's hold on them, those who
//! observe them, and the pool of desktops that a server keeps open.

mod calls;
mod factory;
mod hold;
mod observer;
pub mod pool;
mod queue;

pub use calls::Session;
pub use factory::SessionFactory;
pub use hold::{HoldListener, HoldStatus, Mode, PersonHold};
pub use observer::{Attempt, Decision, Observer};
pub use queue::Ticket;
