//! A blocking MCP client for any server on standard input and output.

use std::{
    collections::HashMap,
    fs,
    io::Write,
    process::{ChildStdin, Command, ExitStatus, Stdio},
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::{Lines, PATIENCE, Process, Reply};

/// A generation of the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    /// 2025-06-18: opens with `initialize`; the server asks with `elicitation/create`.
    Handshake,
    /// 2026-07-28: opens with `server/discover`; the server asks with an `input_required` result.
    Stateless,
}

impl Era {
    /// The protocol version.
    pub fn version(self) -> &'static str {
        match self {
            Self::Handshake => "2025-06-18",
            Self::Stateless => "2026-07-28",
        }
    }

    /// Adds what every request of this era carries. With an `answer`, it declares elicitation.
    pub fn sign(self, params: &mut Value, answer: Option<Answer>) {
        if self == Self::Stateless {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = self.version().into();
            meta["io.modelcontextprotocol/clientInfo"] = client_info();
            meta["io.modelcontextprotocol/clientCapabilities"] = capabilities(answer);
        }
    }

    /// The method and parameters of the first request.
    pub(crate) fn opening(self, answer: Option<Answer>) -> (&'static str, Value) {
        let hello = json!({
            "protocolVersion": self.version(),
            "clientInfo": client_info(),
            "capabilities": capabilities(answer),
        });
        match self {
            Self::Handshake => ("initialize", hello),
            Self::Stateless => ("server/discover", json!({})),
        }
    }
}

fn client_info() -> Value {
    json!({"name": "rig", "version": "1"})
}

fn capabilities(answer: Option<Answer>) -> Value {
    answer.map_or(json!({}), |_| json!({"elicitation": {"form": {}}}))
}

/// What the user says when asked to confirm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Submits the form with `approve` true.
    Approve,
    /// Submits the form with `approve` false.
    Refuse,
    /// Submits the form with nothing in it.
    Blank,
    /// Declines the form, after the time that it takes to read it.
    Decline,
    /// Declines the form at once, as a client does that has nobody at it.
    Headless,
    /// Dismisses the form.
    Cancel,
}

impl Answer {
    /// The answer as an elicitation result.
    pub fn to_json(self) -> Value {
        if self == Self::Decline {
            thread::sleep(Duration::from_millis(1100));
        }
        match self {
            Self::Approve => json!({"action": "accept", "content": {"approve": true}}),
            Self::Refuse => json!({"action": "accept", "content": {"approve": false}}),
            Self::Blank => json!({"action": "accept", "content": {}}),
            Self::Decline | Self::Headless => json!({"action": "decline"}),
            Self::Cancel => json!({"action": "cancel"}),
        }
    }
}

/// A tool call that has been sent and not yet answered.
#[must_use]
pub struct Pending {
    id: u64,
    params: Value,
}

/// A server process and the connection to it. Any output that is not JSON-RPC is a panic.
pub struct Client {
    /// What confirmations are answered with. `None` at the start declares no elicitation.
    pub answer: Option<Answer>,
    /// The parameters of each confirmation asked so far.
    pub prompts: Vec<Value>,
    /// The parameters of each progress notification so far.
    pub progress: Vec<Value>,
    /// The message of each error so far that answers no request.
    pub complaints: Vec<String>,
    /// The result of `initialize` or `server/discover`.
    pub greeting: Value,
    input: Option<ChildStdin>,
    output: Lines,
    process: Process,
    log: NamedTempFile,
    era: Era,
    last_id: u64,
    responses: HashMap<u64, Value>,
}

impl Client {
    /// Starts a server and opens the conversation.
    pub fn start(command: &mut Command, era: Era, answer: Option<Answer>) -> Self {
        let log = NamedTempFile::new().expect("a temporary file");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.reopen().expect("the log"));
        let mut process = Process::spawn(command);
        let mut client = Self {
            answer,
            prompts: Vec::new(),
            progress: Vec::new(),
            complaints: Vec::new(),
            greeting: Value::Null,
            input: Some(process.input()),
            output: process.output(),
            process,
            log,
            era,
            last_id: 0,
            responses: HashMap::new(),
        };
        let (method, params) = era.opening(answer);
        client.greeting = result_of(client.request(method, params));
        if era == Era::Handshake {
            client.write(json!({"method": "notifications/initialized"}));
        }
        client
    }

    /// Sends any request and gives the whole response, with its `result` or `error`.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send_request(method, params);
        self.response(id)
    }

    /// The tools that the server lists.
    pub fn tools(&mut self) -> Vec<Value> {
        let listing = result_of(self.request("tools/list", json!({})));
        listing["tools"].as_array().expect("a list of tools").clone()
    }

    /// The names of the tools that the server lists.
    pub fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().expect("a name").to_owned()).collect()
    }

    /// Calls a tool and waits for its result.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let call = self.send(tool, arguments);
        self.finish(call)
    }

    /// Sends a tool call without waiting.
    pub fn send(&mut self, tool: &str, arguments: Value) -> Pending {
        self.send_call(json!({"name": tool, "arguments": arguments}))
    }

    /// Sends a tool call that asks for progress notifications, and waits for the first of them.
    pub fn send_until_progress(&mut self, tool: &str, arguments: Value) -> Pending {
        let meta = json!({"progressToken": format!("call-{}", self.last_id + 1)});
        let call = self.send_call(json!({"name": tool, "arguments": arguments, "_meta": meta}));
        let before = self.progress.len();
        while self.progress.len() == before {
            assert!(!self.responses.contains_key(&call.id), "the call ended with no progress");
            self.receive();
        }
        call
    }

    /// Waits for a call's result, answering confirmations on the way.
    #[track_caller]
    pub fn finish(&mut self, Pending { id, mut params }: Pending) -> Reply {
        let result = result_of(self.response(id));
        if result["resultType"] != "input_required" {
            return Reply(result);
        }
        for (key, request) in result["inputRequests"].as_object().expect("input requests") {
            params["inputResponses"][key] = self.confirm(request);
        }
        params["requestState"] = result["requestState"].clone();
        let retry = self.send_call(params);
        self.finish(retry)
    }

    /// Cancels a call. The server owes it no response.
    pub fn cancel(&mut self, call: Pending) {
        self.write(json!({"method": "notifications/cancelled", "params": {"requestId": call.id}}));
    }

    /// Writes one line to the server as it is.
    pub fn write_line(&mut self, line: &str) {
        self.write_bytes(format!("{line}\n").as_bytes());
    }

    /// Writes part of a line.
    pub fn write_bytes(&mut self, bytes: &[u8]) {
        let input = self.input.as_mut().expect("the input is open");
        input.write_all(bytes).expect("the server is reading");
    }

    /// The server's process id.
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// What the server has written to standard error.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).expect("the log")).into_owned()
    }

    /// Closes the server's input and waits for it to exit.
    #[track_caller]
    pub fn close(&mut self) -> ExitStatus {
        self.input = None;
        self.wait()
    }

    /// Kills the server's process group, as clients do with one that is slow to exit.
    pub fn kill_group(&self) {
        self.process.signal_group(crate::process::Signal::KILL);
    }

    /// Waits for the server to exit, with its input still open.
    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        self.process.exit_within(PATIENCE).expect("the server exits")
    }

    fn send_call(&mut self, params: Value) -> Pending {
        Pending { id: self.send_request("tools/call", params.clone()), params }
    }

    fn send_request(&mut self, method: &str, mut params: Value) -> u64 {
        self.era.sign(&mut params, self.answer);
        self.last_id += 1;
        self.write(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write_line(&message.to_string());
    }

    /// Waits for the whole response to the request with this id.
    pub fn response(&mut self, id: u64) -> Value {
        loop {
            match self.responses.remove(&id) {
                Some(response) => return response,
                None => self.receive(),
            }
        }
    }

    fn receive(&mut self) {
        let line = self.output.read().expect("the server is still running");
        let mut message: Value = serde_json::from_str(&line).unwrap_or_default();
        assert!(message["jsonrpc"] == "2.0", "the server wrote {line:.200}");
        match (message["method"].as_str(), message["id"].as_u64()) {
            (Some("elicitation/create"), _) => {
                let result = self.confirm(&message);
                self.write(json!({"id": message["id"], "result": result}));
            }
            (Some("notifications/progress"), _) => self.progress.push(message["params"].take()),
            (None, Some(id)) => drop(self.responses.insert(id, message)),
            (None, None) => self.complaints.push(message["error"]["message"].to_string()),
            _ => {}
        }
    }

    fn confirm(&mut self, request: &Value) -> Value {
        self.prompts.push(request["params"].clone());
        self.answer.expect("only a client that declared elicitation is asked").to_json()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.input = None;
        self.process.exit_within(Duration::from_secs(5));
        if thread::panicking() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}

#[track_caller]
pub(crate) fn result_of(mut response: Value) -> Value {
    assert!(response["error"].is_null(), "protocol error: {}", response["error"]);
    response["result"].take()
}
