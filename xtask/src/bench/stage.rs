//! Deskhand and its peers, all attached to one display.

use std::{fs, path::PathBuf, process::Command};

use rig::{Client, Display, Era, Picture, Reply, Session, Setup, Value, json, project};
use tempfile::TempDir;

/// The contenders, in the order of [`Stage::contenders`].
pub const NAMES: [&str; 3] = ["Deskhand", "linux-x11-harness", "cua-driver"];
pub const PEER_REQUIREMENTS: &str = "xtask/peers.txt";

/// The Python environment that holds the peers.
pub fn peers_folder() -> PathBuf {
    project::target().join("peers")
}

/// The same three actions, in each server's own words.
pub trait Contender {
    fn screenshot(&mut self) -> Reply;
    fn click(&mut self, x: u32, y: u32) -> Reply;
    fn type_text(&mut self, text: &str) -> Reply;

    /// Decodes a screenshot. This is never timed.
    fn picture(&self, screenshot: Reply) -> Picture {
        screenshot.ok().picture()
    }
}

/// A desktop that Deskhand started with its default settings, and the peers attached to it.
pub struct Stage {
    harness: Harness,
    cua: Cua,
    session: Session,
}

impl Stage {
    pub fn start(width: u32, height: u32) -> (Self, Display) {
        Self::around(Setup::new().size(width, height).start())
    }

    /// The same on the desktop of any session.
    pub fn around(mut session: Session) -> (Self, Display) {
        // Only Deskhand draws the pointer. In the corner it covers next to nothing.
        let (right, bottom) = Session::screenshot(&mut session).size();
        session.ok("mouse_move", json!({"x": right - 1, "y": bottom - 1}));
        let display = Display::connect(session.display().name());
        (Self { harness: Harness::attach(&display), cua: Cua::attach(&display), session }, display)
    }

    pub fn deskhand(&mut self) -> &mut Session {
        &mut self.session
    }

    pub fn contenders(&mut self) -> [&mut dyn Contender; 3] {
        [&mut self.session, &mut self.harness, &mut self.cua]
    }
}

impl Contender for Session {
    fn screenshot(&mut self) -> Reply {
        self.client.call("computer_screenshot", json!({}))
    }

    fn click(&mut self, x: u32, y: u32) -> Reply {
        self.client.call("computer_left_click", json!({"x": x, "y": y}))
    }

    fn type_text(&mut self, text: &str) -> Reply {
        self.client.call("computer_type", json!({"text": text}))
    }
}

/// A peer's own executable, without the Python launcher that its package puts in front.
fn peer(name: &str, display: &Display, home: &TempDir) -> Command {
    let mut versions = fs::read_dir(peers_folder().join("lib")).expect("the peers are installed");
    let packages = versions.next().expect("a Python version").unwrap().path().join("site-packages");
    let mut command = display.command(packages.join(name.replace('-', "_")).join("bin").join(name));
    command.envs(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"].map(|variable| (variable, home.path())));
    command.env("LANG", "C.UTF-8").current_dir(home);
    command
}

struct Harness {
    client: Client,
    /// The daemon that the client started outlives it, and needs this command.
    stop: Command,
    display: String,
    root: u32,
    _home: TempDir,
}

impl Harness {
    fn attach(display: &Display) -> Self {
        let home = TempDir::new().expect("a temporary folder");
        let [mut serve, stop] = ["mcp", "stop"].map(|subcommand| {
            let mut command = peer(NAMES[1], display, &home);
            command.args([subcommand, "--socket"]).arg(home.path().join("socket"));
            command
        });
        let client = Client::start(&mut serve, Era::Handshake, None);
        let (root, display) = (display.root(), display.name().to_owned());
        let mut harness = Self { client, stop, display, root, _home: home };
        harness.call("lxh_display_attach", json!({})).ok();
        harness
    }

    fn call(&mut self, tool: &str, mut arguments: Value) -> Reply {
        arguments["display_id"] = self.display.as_str().into();
        attempt(&mut self.client, tool, arguments)
    }
}

impl Contender for Harness {
    fn screenshot(&mut self) -> Reply {
        self.call("lxh_capture_window", json!({"window_id": self.root}))
    }

    fn click(&mut self, x: u32, y: u32) -> Reply {
        self.call("lxh_input_click", json!({"x": x, "y": y}))
    }

    fn type_text(&mut self, text: &str) -> Reply {
        self.call("lxh_input_type", json!({"text": text}))
    }

    /// The image comes as JSON in a text block.
    fn picture(&self, screenshot: Reply) -> Picture {
        let mut image: Value = screenshot.ok().text().parse().expect("JSON");
        let block = json!({"type": "image", "mimeType": "image/png", "data": image["data"].take()});
        Reply(json!({"content": [block]})).picture()
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        if !self.stop.output().is_ok_and(|output| output.status.success()) {
            eprintln!("the daemon of {} did not stop", NAMES[1]);
        }
    }
}

pub struct Cua {
    client: Client,
    _home: TempDir,
}

impl Cua {
    fn attach(display: &Display) -> Self {
        Self::with_bus(display, None)
    }

    /// With the address of a session bus, it can read applications.
    pub fn with_bus(display: &Display, bus: Option<&str>) -> Self {
        let home = TempDir::new().expect("a temporary folder");
        let mut command = peer(NAMES[2], display, &home);
        command.envs(bus.map(|address| ("DBUS_SESSION_BUS_ADDRESS", address)));
        command.args(["mcp", "--no-overlay"]);
        command.env("CUA_DRIVER_RS_TELEMETRY_ENABLED", "false");
        command.env("CUA_DRIVER_RS_UPDATE_CHECK", "false");
        let mut cua =
            Self { client: Client::start(&mut command, Era::Handshake, None), _home: home };
        cua.screenshot().ok();
        cua
    }

    /// The focused window as text.
    pub fn read(&mut self, display: &Display) -> Reply {
        let window = display.active_window().expect("a focused window");
        let arguments =
            json!({"pid": display.owner(window), "window_id": window, "include_screenshot": false});
        attempt(&mut self.client, "get_window_state", arguments)
    }

    fn act(&mut self, tool: &str, mut arguments: Value) -> Reply {
        arguments["target"] = json!({"kind": "desktop", "display_id": "primary"});
        attempt(&mut self.client, tool, arguments)
    }
}

impl Contender for Cua {
    fn screenshot(&mut self) -> Reply {
        attempt(&mut self.client, "get_desktop_state", json!({}))
    }

    fn click(&mut self, x: u32, y: u32) -> Reply {
        self.act("click", json!({"x": x, "y": y}))
    }

    fn type_text(&mut self, text: &str) -> Reply {
        self.act("type_text", json!({"text": text}))
    }
}

/// A call to a peer, which may report a failed action as a protocol error.
fn attempt(client: &mut Client, tool: &str, arguments: Value) -> Reply {
    let mut response = client.request("tools/call", json!({"name": tool, "arguments": arguments}));
    Reply(match response["error"]["message"].as_str() {
        Some(text) => json!({"isError": true, "content": [{"type": "text", "text": text}]}),
        None => response["result"].take(),
    })
}
