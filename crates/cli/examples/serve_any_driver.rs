//! Serves a hooked driver over MCP, with the live view and a recording. The driver is either one of
//! the program's own (`board`) or the built-in desktop (`virtual`), and nothing else differs.
//!
//! `cargo run -p deskhand --example serve_any_driver -- board recordings`
//!
//! It serves HTTP if `DESKHAND_TOKEN` is set, and otherwise standard input and output.

use std::{env, error::Error, path::Path, sync::Mutex, time::Duration};

use deskhand::{
    Context, Desktop, Driver, ErrorKind, Gate, Reply, Result, Server, Session, ToolError,
    backend::{Helper, Options, Registration},
    http::Settings,
    lock,
    picture::{Encoder, Frame, Image, Limits, Size},
    protocol::{Click, Press},
    toolset::Hooked,
    view::{Oversight, Recorder, TypedText, View},
};
use tokio::net::TcpListener;

const SIZE: Size = Size::new(320, 200);

/// A white board on which each click leaves a black dot, and any key wipes it clean.
#[derive(Default)]
struct Board {
    dots: Mutex<Vec<(u32, u32)>>,
}

impl Driver for Board {
    async fn screenshot(&self, _: &Context) -> Result<Image> {
        let mut bgrx = vec![0xff; (SIZE.width * SIZE.height * 4) as usize];
        for (x, y) in lock(&self.dots).iter() {
            bgrx[(y * SIZE.width + x) as usize * 4..][..3].fill(0);
        }
        let frame = Frame { size: SIZE, bgrx: &bgrx, damage: None, pointer: None };
        Ok(Encoder::new(Limits::default(), SIZE).screenshot(&frame)?.image)
    }

    async fn left_click(&self, _: &Context, click: Click) -> Result<Reply> {
        let at = click.at.ok_or_else(|| ToolError::new("a click here needs a point"))?;
        match (u32::try_from(at.x), u32::try_from(at.y)) {
            (Ok(x), Ok(y)) if x < SIZE.width && y < SIZE.height => lock(&self.dots).push((x, y)),
            _ => return Err(ToolError::new("that point is off the board")),
        }
        Ok(None)
    }

    async fn key(&self, _: &Context, _: Press) -> Result<Reply> {
        lock(&self.dots).clear();
        Ok(None)
    }

    /// Anything slow heeds the call's cancellation, so that Pause and Stop can cut it short.
    async fn wait(&self, cx: &Context, duration: Duration) -> Result<Reply> {
        match cx.cancellation().run_until_cancelled(tokio::time::sleep(duration)).await {
            Some(()) => Ok(None),
            None => Err(ToolError::of(ErrorKind::Cancelled, "the wait ended early")),
        }
    }

    async fn close(&self) {
        eprintln!("Closed a board with {} dots.", lock(&self.dots).len());
    }
}

async fn serve<D: Driver>(
    new_driver: impl Fn() -> D + Send + Sync + 'static,
    recordings: &Path,
) -> Result<(), Box<dyn Error>> {
    let oversight = Oversight {
        view: Some(View::start("127.0.0.1:0".parse()?)?),
        recorder: Some(Recorder::start(recordings, TypedText::Omit)?),
    };
    let server = Server::new(move || {
        let hooked = Hooked::new(new_driver(), |driver, cx, action| async move {
            eprintln!("The hook saw {}.", action.tool());
            driver.execute(&cx, action).await
        });
        oversight.attach(Session::new(hooked, Gate::default()))
    });
    let serving = async {
        let Ok(token) = env::var("DESKHAND_TOKEN") else { return Ok(server.serve_stdio().await?) };
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        eprintln!("Serving MCP at http://{}/mcp", listener.local_addr()?);
        server.serve_http(listener, Settings::new(token.parse()?)).await;
        Ok(())
    };
    let result = tokio::select! {
        biased;
        _ = tokio::signal::ctrl_c() => Ok(()),
        result = serving => result,
    };
    server.close().await;
    result
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    Helper::run_if_asked();
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [driver, recordings] = &arguments[..] else {
        return Err("give `board` or a backend's name, and a folder for the recordings".into());
    };
    if driver == "board" {
        return serve(Board::default, recordings.as_ref()).await;
    }
    let backend = Registration::find(driver)?;
    serve(move || Desktop::new(backend, Options::default()), recordings.as_ref()).await
}
