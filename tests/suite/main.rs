//! The built `deskhand` binary, tested from outside against real applications.
//!
//! Each module is one topic. The tests in `desktop` run once for each backend.

#![allow(clippy::duplicate_mod, reason = "`desktop` is compiled once for each backend")]

mod apps;
mod bad_calls;
mod broken_text;
mod clients;
mod embedding;
mod end_of_input;
mod faults;
mod gate;
mod host;
mod http;
mod lifecycle;
mod limits;
mod official_client;
#[path = "desktop/mod.rs"]
mod on_host;
#[path = "desktop/mod.rs"]
mod on_virtual;
mod packaging;
mod protocol;
mod setup;
mod toolset;
mod view;
mod witnesses;
