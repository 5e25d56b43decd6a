//! Drives the built `deskhand` binary from outside, against real applications.
//!
//! The tests, the demo and the benchmark share this rig. It panics when something is wrong, waits
//! for conditions and never for a fixed time, and ends each process that it started when the
//! process's owner is dropped.
//!
//! ```no_run
//! let mut session = rig::Setup::new().start();
//! let probe = rig::Probe::open(session.display());
//! session.click(300, 200);
//! probe.expect(&["press 1 at 300,200", "release 1 at 300,200"]);
//! ```

mod accessibility;
pub mod api;
mod apps;
mod bridge;
mod clipboard;
mod display;
mod hidden;
pub mod http;
mod lines;
pub mod load;
mod loopback;
mod mcp;
pub mod pages;
mod person;
pub mod process;
pub mod project;
pub mod question;
mod reply;
pub mod samples;
mod session;
pub mod viewer;
mod wait;
mod web;
pub mod website;

pub use accessibility::AccessibilityBus;
pub use apps::{
    App, Browser, Editor, Engine, Form, InputMethod, Probe, Tab, Terminal, TextField, Toolkit,
};
pub use bridge::Bridge;
pub use clipboard::Selection;
pub use display::{Display, Layout, OwnDisplay, Rect};
pub use hidden::Hidden;
pub use lines::Lines;
pub use mcp::{Answer, Client, Era, Pending};
pub use person::{Person, Witness};
pub use process::Process;
pub use reply::{Picture, Reply};
pub use serde_json::{Value, json};
pub use session::{Backend, Session, Setup};
pub use wait::{PATIENCE, poll, wait_eq, wait_for, wait_until};
