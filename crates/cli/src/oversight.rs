//! The flags with which a person watches a desktop, or looks back on it.

use std::{net::SocketAddr, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, builder::BoolishValueParser};
use deskhand_core::backend::{Options, Registration};
use deskhand_view::{Oversight, Recorder, TypedText, View};

use crate::address;

#[derive(Args)]
#[command(next_help_heading = "Watching")]
pub struct OversightFlags {
    /// Serve the live view, to watch, approve and take over; `deskhand view` opens it
    #[arg(long, env = "DESKHAND_VIEW", value_parser = BoolishValueParser::new())]
    view: bool,

    /// Serve the live view at this port or IP:PORT, in place of a free port on loopback
    #[arg(long, env = "DESKHAND_VIEW_ADDRESS", value_name = "ADDR", value_parser = address::numeric)]
    view_address: Option<SocketAddr>,

    /// Serve each virtual desktop over VNC, view-only; `deskhand view` prints port and password
    #[arg(long, env = "DESKHAND_VNC", value_parser = BoolishValueParser::new())]
    vnc: bool,

    /// Record calls, decisions, timings and screenshots in this folder
    #[arg(long, env = "DESKHAND_RECORD", value_name = "DIR")]
    record: Option<PathBuf>,

    /// Record typed text too, which may hold passwords
    #[arg(long, env = "DESKHAND_RECORD_TEXT", value_parser = BoolishValueParser::new())]
    record_text: bool,
}

impl OversightFlags {
    pub fn apply(&self, backend: &Registration, options: &mut Options) -> Result<()> {
        ensure!(!self.vnc || backend.name == "virtual", "--vnc needs the virtual backend");
        ensure!(!self.record_text || self.record.is_some(), "--record-text needs --record DIR");
        options.vnc = self.vnc;
        Ok(())
    }

    pub fn start(self) -> Result<Oversight> {
        let text = if self.record_text { TypedText::Keep } else { TypedText::Omit };
        let recorder = self.record.map(|folder| {
            Recorder::start(&folder, text)
                .with_context(|| format!("cannot record to {}", folder.display()))
        });
        let view = self.view_address.or(self.view.then(|| address::loopback(0))).map(start_view);
        Ok(Oversight { recorder: recorder.transpose()?, view: view.transpose()? })
    }
}

fn start_view(address: SocketAddr) -> Result<View> {
    let view =
        View::start(address).with_context(|| format!("cannot serve the live view at {address}"))?;
    tracing::info!("the live view is at {}; `deskhand view` opens it", view.address());
    if !address.ip().is_loopback() {
        tracing::warn!("the live view is not encrypted: reach it over a network that you trust");
    }
    Ok(view)
}
