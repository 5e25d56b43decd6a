//! The live view, reached as its page reaches it but with no browser.

use std::{collections::BTreeMap, net::TcpStream, path::Path};

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket, client::IntoClientRequest};

use crate::{PATIENCE, project};

/// What `deskhand view --no-open` prints for the user whose home this is.
#[track_caller]
pub fn listing(home: &Path) -> String {
    let output =
        project::deskhand().args(["view", "--no-open"]).env("HOME", home).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// The address and the ticket in a link.
pub fn split(link: &str) -> (&str, &str) {
    link.trim_start_matches("http://").split_once("/#").expect("a link with a ticket")
}

/// A socket to the view at `address`; `None` if these headers are turned away.
pub fn socket(address: &str, host: &str, origin: &str) -> Option<WebSocket<TcpStream>> {
    let stream = TcpStream::connect(address).expect("the view listens");
    stream.set_read_timeout(Some(PATIENCE)).and(stream.set_nodelay(true)).expect("options");
    let mut request = format!("ws://{host}/socket").into_client_request().expect("a host");
    request.headers_mut().insert("origin", origin.parse().expect("an origin"));
    tungstenite::client(request, stream).ok().map(|(socket, _)| socket)
}

/// A page of the live view.
pub struct Viewer {
    /// The view's token.
    pub token: String,
    /// The latest status of each desktop.
    pub desktops: BTreeMap<u64, Value>,
    /// What has been reported as failing.
    pub complaints: Vec<String>,
    socket: WebSocket<TcpStream>,
}

impl Viewer {
    /// Opens the view of the server that has this home.
    #[track_caller]
    pub fn open(home: &Path) -> Self {
        let link = listing(home);
        let (address, ticket) = split(&link);
        Self::greet(address, json!({"ticket": ticket})).expect("a new ticket admits")
    }

    /// `None` if the view refuses `hello`.
    pub fn greet(address: &str, hello: Value) -> Option<Self> {
        let mut socket = socket(address, address, &format!("http://{address}"))?;
        socket.send(hello.to_string().into()).ok()?;
        let welcome: Value = serde_json::from_slice(&socket.read().ok()?.into_data()).ok()?;
        let token = welcome["token"].as_str()?.to_owned();
        Some(Self { token, desktops: BTreeMap::new(), complaints: Vec::new(), socket })
    }

    /// Sends an order about a desktop, once the view has shown it.
    pub fn order(&mut self, desktop: u64, order: Value) {
        self.until(|it| it.desktops.contains_key(&desktop));
        let request = json!({"desktop": desktop, "order": order});
        self.socket.send(request.to_string().into()).expect("the view is running");
    }

    /// Waits until a desktop is in `mode`.
    pub fn expect_mode(&mut self, desktop: u64, mode: &str) {
        self.until(|it| it.desktops.get(&desktop).is_some_and(|status| status["mode"] == mode));
    }

    /// Waits for a question, and gives the number of its call.
    pub fn question(&mut self, desktop: u64) -> u64 {
        let asked = |it: &Self| it.desktops.get(&desktop)?["question"]["call"].as_u64();
        self.until(|it| asked(it).is_some());
        asked(self).expect("waited for")
    }

    /// The file of a desktop's picture; empty if it has not changed.
    pub fn look(&mut self, desktop: u64) -> Vec<u8> {
        self.order(desktop, json!("look"));
        std::iter::repeat_with(|| self.receive()).flatten().next().expect("endless")
    }

    /// Reads until `done` holds.
    pub fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let began = std::time::Instant::now();
        while !done(self) {
            assert!(began.elapsed() < PATIENCE, "the view stays at {:?}", self.desktops);
            self.receive();
        }
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        let mut news: Value = match self.socket.read().expect("the view is running") {
            Message::Binary(picture) => return Some(picture[4..].to_vec()),
            message => serde_json::from_slice(&message.into_data()).ok()?,
        };
        match (news["type"].as_str()?, news["desktop"].as_u64()) {
            ("desktop", Some(number)) => drop(self.desktops.insert(number, news["status"].take())),
            ("gone", Some(number)) => drop(self.desktops.remove(&number)),
            _ => self.complaints.push(news["text"].as_str()?.to_owned()),
        }
        None
    }
}
