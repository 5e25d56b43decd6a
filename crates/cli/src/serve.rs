//! `deskhand serve`.

use anyhow::Result;
use clap::Args;
use deskhand_server::Server;

use crate::{flags::DesktopFlags, signals::stop_requested};

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    desktop: DesktopFlags,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let setup = self.desktop.setup()?;
        let server = Server::new(move || setup.session());
        let result = tokio::select! {
            biased;
            () = stop_requested()? => Ok(()),
            result = server.serve_stdio() => result,
        };
        server.close().await;
        Ok(result?)
    }
}
