//! A loopback site for a browser that the server launches, and what `computer_read` says of it.

use std::{
    io::{self, BufReader, Write},
    net::{SocketAddr, TcpStream},
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};

use crate::loopback;

/// A form with a text field, a select, a checkbox, a password and a button.
pub const FORM: &str = include_str!("../pages/form.html");

/// Serves one page, and thanks for any other request.
pub struct Website {
    address: SocketAddr,
    contents: Arc<Contents>,
}

struct Contents {
    page: String,
    requests: Mutex<Vec<String>>,
}

impl Website {
    /// Serves these contents for `<body>`.
    pub fn start(page: &str) -> Self {
        let contents = Arc::new(Contents { page: page.into(), requests: Mutex::default() });
        Self { address: loopback::serve(&contents, serve), contents }
    }

    /// The page's address.
    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// The port of loopback that it is served on.
    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// The arguments of `launch` that open the page in Chromium, with no way to any other host.
    pub fn in_chromium(&self) -> Value {
        let only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
        json!({"app": "chromium", "args": [only_here, "--disable-quic", "--disable-sync", self.url()]})
    }

    /// The paths asked for so far, other than the page's.
    pub fn requests(&self) -> Vec<String> {
        self.contents.requests.lock().unwrap().clone()
    }
}

fn serve(Contents { page, requests }: &Contents, mut stream: &TcpStream) -> io::Result<()> {
    let head: Vec<_> = loopback::head(BufReader::new(stream)).collect();
    let body = match head.first().and_then(|line| line.split(' ').nth(1)) {
        None => return Ok(()),
        Some("/") => page.as_str(),
        Some(path) => {
            requests.lock().unwrap().push(path.to_owned());
            "<title>Sent</title><h1>Thank you</h1>"
        }
    };
    let head = "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nConnection: close";
    let start = r#"<!doctype html><html lang="en"><link rel="icon" href="data:,">"#;
    stream.write_all(format!("{head}\r\n\r\n{start}{body}").as_bytes())
}

/// The `left_click` step for the line of `reading` that starts with `start`.
#[track_caller]
pub fn click_on(reading: &str, start: &str) -> Value {
    let Some(line) = reading.lines().find(|line| line.starts_with(start)) else {
        panic!("no line starts with {start}:\n{reading}")
    };
    let point = line.rsplit_once('(').and_then(|(_, end)| end.strip_suffix(')')?.split_once(", "));
    let (x, y) = point.expect("a point at the end of the line");
    json!({"action": "left_click", "x": x, "y": y})
}
