//! A loopback web server that shows one page and runs scripts in it.
//!
//! The page posts the value of its last script and gets the next script as the response, so an
//! idle page makes no requests and uses no processor time.

use std::{
    io::{self, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, Sender, channel},
    },
    time::Duration,
};

use serde_json::Value;

use crate::{PATIENCE, loopback};

const FRAME: &str = include_str!("../pages/frame.html");

pub(crate) struct Site {
    address: SocketAddr,
    shared: Arc<Shared>,
    scripts: Sender<String>,
    values: Receiver<Value>,
}

struct Shared {
    page: Mutex<String>,
    scripts: Mutex<Receiver<String>>,
    values: Sender<Value>,
}

impl Site {
    pub(crate) fn start(page: &str) -> Self {
        let (scripts, script_queue) = channel();
        let (value_queue, values) = channel();
        let shared = Arc::new(Shared {
            page: Mutex::new(page.to_owned()),
            scripts: Mutex::new(script_queue),
            values: value_queue,
        });
        Self { address: loopback::serve(&shared, Shared::serve), shared, scripts, values }
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    pub(crate) fn set_page(&self, page: &str) {
        page.clone_into(&mut self.shared.page.lock().unwrap());
    }

    pub(crate) fn run(&self, script: &str) {
        self.scripts.send(script.to_owned()).expect("the site is up");
    }

    /// The value of the last script, or the greeting of a page that has just loaded.
    #[track_caller]
    pub(crate) fn value(&self) -> Value {
        self.value_within(PATIENCE).expect("the page answers")
    }

    #[track_caller]
    pub(crate) fn value_within(&self, limit: Duration) -> Option<Value> {
        let mut outcome = self.values.recv_timeout(limit).ok()?;
        assert!(outcome["error"].is_null(), "the script failed: {}", outcome["error"]);
        Some(outcome["value"].take())
    }
}

impl Shared {
    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(stream);
        let head: Vec<String> = loopback::head(&mut reader).collect();
        let length = head.iter().find_map(|l| l.strip_prefix("Content-Length: ")?.parse().ok());
        let body = match head.first().and_then(|line| line.split(' ').nth(1)) {
            Some("/") => FRAME.replace("<!-- page -->", &self.page.lock().unwrap()),
            Some("/next") => {
                let value = serde_json::from_reader(reader.take(length.unwrap_or(0)))?;
                self.values.send(value).map_err(io::Error::other)?;
                self.scripts.lock().unwrap().recv().map_err(io::Error::other)?
            }
            _ => return Ok(()),
        };
        let response = format!(
            "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {}\r\n\
             Cache-Control: no-store\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(response.as_bytes())
    }
}
