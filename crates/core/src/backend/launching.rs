//! How applications are launched.

use std::{path::PathBuf, str::FromStr};

use deskhand_protocol::Launch;

use super::Service;

/// The settings of a backend that launches applications.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Launching {
    /// Applications that start with the desktop.
    pub at_start: Vec<Launch>,
    /// Whether applications are confined.
    pub sandbox: Sandbox,
    /// The user's folders that applications can read and write.
    pub shared: Vec<PathBuf>,
    /// The user's folders that they can only read.
    pub shared_read_only: Vec<PathBuf>,
    /// Whether they are cut off from the network.
    pub offline: bool,
    /// The services of this machine, or at link-local addresses, that they can reach.
    pub allowed: Vec<Service>,
    /// Their home folder, in place of a new one for each desktop.
    pub home: Option<PathBuf>,
}

/// Whether applications are confined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sandbox {
    /// They are, or else they do not start.
    #[default]
    On,
    /// They have a home, bus and environment of their own, and all the user's rights.
    Off,
}

impl FromStr for Sandbox {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "on" => Ok(Self::On),
            "off" => Ok(Self::Off),
            _ => Err("it must be on or off"),
        }
    }
}
