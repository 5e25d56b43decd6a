//! `deskhand serve`.

mod http;

use anyhow::Result;
use clap::Args;
use deskhand_server::Server;
pub use http::HttpFlags;

use crate::{flags::DesktopFlags, signals::stop_requested};

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    desktop: DesktopFlags,

    #[command(flatten)]
    http: HttpFlags,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let setup = self.desktop.setup()?;
        let server = Server::new(move || setup.session());
        let serving = async {
            match self.http.listen().await? {
                Some((listener, settings)) => server.serve_http(listener, settings).await,
                None => server.serve_stdio().await?,
            }
            Ok(())
        };
        let result = tokio::select! {
            biased;
            () = stop_requested()? => Ok(()),
            result = serving => result,
        };
        server.close().await;
        result
    }
}
