//! HTTP/1.1 by hand, so that a test decides every header and when to hang up.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
};

use serde_json::Value;

use crate::PATIENCE;

/// A connection, and the response that is being read from it. Dropping it hangs up.
pub struct Connection {
    stream: BufReader<TcpStream>,
    headers: Vec<(String, String)>,
    /// What has been read of the body and not yet taken.
    body: Vec<u8>,
    is_complete: bool,
}

impl Connection {
    /// Connects.
    pub fn to(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).expect("the server is listening");
        stream.set_nodelay(true).expect("a socket");
        stream.set_read_timeout(Some(PATIENCE)).expect("a socket");
        let stream = BufReader::with_capacity(1 << 16, stream);
        Self { stream, headers: Vec::new(), body: Vec::new(), is_complete: true }
    }

    /// Sends a request such as `GET /healthz`, with exactly these headers.
    pub fn send(&mut self, request: &str, headers: &[(&str, String)], body: &str) {
        let headers: String =
            headers.iter().map(|(name, it)| format!("{name}: {it}\r\n")).collect();
        let message = format!("{request} HTTP/1.1\r\n{headers}\r\n{body}");
        self.stream.get_mut().write_all(message.as_bytes()).expect("the server is reading");
    }

    /// Reads the head of the response, and gives its status.
    pub fn status(&mut self) -> u16 {
        let status = self.line().split(' ').nth(1).and_then(|code| code.parse().ok());
        self.headers.clear();
        while let Some((name, value)) = self.line().split_once(": ") {
            self.headers.push((name.to_ascii_lowercase(), value.to_owned()));
        }
        self.is_complete = false;
        status.expect("a response")
    }

    /// A header of the response, by its name in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(found, _)| found == name).map(|(_, value)| value.as_str())
    }

    /// The rest of the body.
    pub fn text(&mut self) -> String {
        while self.read_more() {}
        String::from_utf8(std::mem::take(&mut self.body)).expect("UTF-8")
    }

    /// The next JSON-RPC message of the body, whether that is JSON or a stream of events.
    pub fn message(&mut self) -> Option<Value> {
        let parse = |json: &str| serde_json::from_str(json).expect("JSON");
        if self.header("content-type") != Some("text/event-stream") {
            return Some(self.text()).filter(|text| !text.is_empty()).map(|text| parse(&text));
        }
        // The server sends each event as a chunk.
        while self.read_more() {
            let event = String::from_utf8(std::mem::take(&mut self.body)).expect("UTF-8");
            if let Some(data) = event.strip_prefix("data:") {
                return Some(parse(data));
            }
        }
        None
    }

    fn read_more(&mut self) -> bool {
        if self.is_complete {
            return false;
        }
        let whole = self.header("content-length").map(|length| length.parse().expect("a length"));
        let chunk = |line: String| usize::from_str_radix(&line, 16).expect("a chunk's length");
        let length = whole.unwrap_or_else(|| chunk(self.line()));
        self.body.reserve(length);
        let read = self.stream.by_ref().take(length as u64).read_to_end(&mut self.body);
        assert_eq!(read.expect("the body"), length, "the body is cut short");
        if whole.is_none() {
            self.line();
        }
        self.is_complete = whole.is_some() || length == 0;
        true
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.stream.read_line(&mut line).expect("a line from the server");
        line.trim_end().to_owned()
    }
}
