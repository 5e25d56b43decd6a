//! A running client, seen from its model's side of the API.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rig::{PATIENCE, Process, Reply, Value, poll};
use tempfile::NamedTempFile;

use super::{Client, User};

const LAST_WORDS: &str = "The form is sent.";
/// A client's start and a browser's can each be slow.
const TIME_FOR_A_REQUEST: Duration = Duration::from_secs(180);

pub struct Conversation {
    client: &'static dyn Client,
    process: Process,
    output: NamedTempFile,
    listener: TcpListener,
    /// The connection of the request that the model is to answer next.
    waiting: Option<TcpStream>,
    calls: u32,
}

impl Conversation {
    pub fn start(client: &'static dyn Client, user: &User) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;
        let output = NamedTempFile::new()?;
        let mut command = client.headless(user, &format!("http://{}", listener.local_addr()?))?;
        command.arg("Fill in the form.").stdin(Stdio::null());
        command.stdout(output.as_file().try_clone()?).stderr(output.as_file().try_clone()?);
        let process = Process::spawn(&mut command);

        let mut conversation = Self { client, process, output, listener, waiting: None, calls: 0 };
        let opening = conversation.next_request()?.to_string();
        for tool in ["computer_launch", "computer_read", "computer_batch"] {
            ensure!(opening.contains(tool), "the model is not told of {tool}");
        }
        Ok(conversation)
    }

    /// Has the model call a tool, and gives what the client then sends it.
    pub fn call(&mut self, member: &str, arguments: Value) -> Result<Reply> {
        self.calls += 1;
        let id = format!("call_{}", self.calls);
        self.reply(self.client.call(&id, &format!("computer_{member}"), arguments))?;
        let request = self.next_request()?;
        self.client.result(&request, &id).with_context(|| format!("{member} got no result"))
    }

    pub fn finish(mut self) -> Result<()> {
        self.reply(self.client.finish(LAST_WORDS))?;
        let ended_well = self.process.exit_within(PATIENCE).is_some_and(|status| status.success());
        let said = self.said();
        ensure!(ended_well && said.contains(LAST_WORDS), "the client did not end well:\n{said}");
        Ok(())
    }

    fn said(&self) -> String {
        fs::read_to_string(&self.output).unwrap_or_default()
    }

    fn next_request(&mut self) -> Result<Value> {
        let accepted = poll(TIME_FOR_A_REQUEST, || self.listener.accept().ok());
        let (stream, _) = accepted.with_context(|| format!("no request came:\n{}", self.said()))?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let mut reader = BufReader::new(&stream);
        let head = reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty());
        let head: Vec<_> = head.map(|line| line.to_lowercase()).collect();
        let length = head.iter().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
        let length = length.with_context(|| format!("a request with no body: {head:?}"))?;
        let mut body = String::new();
        reader.take(length).read_to_string(&mut body)?;
        self.waiting = Some(stream);
        Ok(body.parse()?)
    }

    /// All three APIs answer with server-sent events.
    fn reply(&mut self, events: Vec<Value>) -> Result<()> {
        let mut stream = self.waiting.take().context("no request is waiting")?;
        let head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close";
        let mut response = format!("{head}\r\n\r\n");
        for event in events {
            if let Some(name) = event["type"].as_str() {
                response += &format!("event: {name}\n");
            }
            response += &format!("data: {event}\n\n");
        }
        Ok(stream.write_all(response.as_bytes())?)
    }
}
