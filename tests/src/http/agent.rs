//! A blocking MCP client for Streamable HTTP.

use std::net::SocketAddr;

use serde_json::{Value, json};

use super::Connection;
use crate::{Answer, Display, Era, Reply, mcp::result_of};

/// One client. Tools go by their member name: `left_click` is `computer_left_click`.
pub struct Agent {
    /// The handle that calls pass as `desktop`.
    pub handle: Option<String>,
    /// What confirmations are answered with.
    pub answer: Option<Answer>,
    /// The parameters of each progress notification so far.
    pub progress: Vec<Value>,
    /// The result of `initialize` or `server/discover`.
    pub greeting: Value,
    address: SocketAddr,
    token: String,
    era: Era,
    session: Option<String>,
    spare: Option<Connection>,
    last_id: u64,
}

/// A request that has been sent. Dropping it hangs up.
#[must_use]
pub struct Call {
    /// The connection on which its response comes.
    pub connection: Connection,
    id: u64,
    params: Value,
}

impl Agent {
    /// Greets a server. With an `answer`, it declares elicitation.
    pub fn connect(address: SocketAddr, token: &str, era: Era, answer: Option<Answer>) -> Self {
        let (handle, progress, greeting, session, spare, last_id) = Default::default();
        let token = token.to_owned();
        let mut agent = Self {
            handle,
            answer,
            progress,
            greeting,
            address,
            token,
            era,
            session,
            spare,
            last_id,
        };
        let (method, params) = era.opening(answer);
        agent.greeting = result_of(agent.request(method, params));
        if era == Era::Handshake {
            agent.notify(json!({"method": "notifications/initialized"}));
        }
        agent
    }

    /// Opens a desktop, keeps its handle for later calls, and gives the result.
    #[track_caller]
    pub fn open(&mut self) -> Reply {
        self.handle = None;
        let reply = self.call("desktop", json!({"action": "open"})).ok();
        self.handle = reply.text().split('"').nth(3).map(str::to_owned);
        reply
    }

    /// The display of its desktop.
    #[track_caller]
    pub fn display(&mut self) -> Display {
        Display::connect(
            &self.call("cursor_position", json!({})).ok().display().expect("DISPLAY=:N"),
        )
    }

    /// Makes a call.
    #[track_caller]
    pub fn call(&mut self, member: &str, arguments: Value) -> Reply {
        let call = self.send(member, arguments);
        self.finish(call)
    }

    /// Sends a call without waiting.
    pub fn send(&mut self, member: &str, mut arguments: Value) -> Call {
        if let Some(handle) = &self.handle {
            arguments["desktop"] = handle.as_str().into();
        }
        let name = format!("computer_{member}");
        self.begin("tools/call", json!({"name": name, "arguments": arguments}))
    }

    /// Waits for a call's result, answering confirmations on the way.
    #[track_caller]
    pub fn finish(&mut self, call: Call) -> Reply {
        let mut params = call.params.clone();
        let result = result_of(self.response(call));
        if result["resultType"] != "input_required" {
            return Reply(result);
        }
        params["inputResponses"]["approve"] = self.answer.expect("an answer").to_json();
        params["requestState"] = result["requestState"].clone();
        let retry = self.begin("tools/call", params);
        self.finish(retry)
    }

    /// Sends any request and gives the whole response, with its `result` or `error`.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let call = self.begin(method, params);
        self.response(call)
    }

    /// Sends any request without waiting.
    pub fn begin(&mut self, method: &str, mut params: Value) -> Call {
        self.era.sign(&mut params, self.answer);
        self.last_id += 1;
        let connection = self.post(json!({"id": self.last_id, "method": method, "params": params}));
        Call { connection, id: self.last_id, params }
    }

    /// Cancels a call with a notification, and leaves its connection open.
    pub fn cancel(&mut self, call: &Call) {
        self.notify(json!({"method": "notifications/cancelled", "params": {"requestId": call.id}}));
    }

    /// Ends the session, and gives the status of that.
    pub fn leave(&mut self) -> u16 {
        let mut connection = Connection::to(self.address);
        connection.send("DELETE /mcp", &self.headers(), "");
        connection.status()
    }

    /// The session's id.
    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    #[track_caller]
    fn response(&mut self, Call { mut connection, .. }: Call) -> Value {
        let status = connection.status();
        assert_eq!(status, 200, "{}", connection.text());
        self.session = self.session.take().or(connection.header("mcp-session-id").map(Into::into));
        let mut response = None;
        while let Some(mut message) = connection.message() {
            match message["method"].as_str() {
                Some("elicitation/create") => {
                    let result = self.answer.expect("an answer").to_json();
                    self.notify(json!({"id": message["id"], "result": result}));
                }
                Some(_) => self.progress.push(message["params"].take()),
                None => response = Some(message),
            }
        }
        self.spare = Some(connection);
        response.expect("a response")
    }

    fn notify(&mut self, message: Value) {
        let mut connection = self.post(message);
        assert_eq!((connection.status(), connection.text()), (202, String::new()));
        self.spare = Some(connection);
    }

    fn post(&mut self, mut message: Value) -> Connection {
        message["jsonrpc"] = "2.0".into();
        let (body, mut headers) = (message.to_string(), self.headers());
        headers.push(("Content-Length", body.len().to_string()));
        let named = [("Mcp-Method", &message["method"]), ("Mcp-Name", &message["params"]["name"])];
        headers.extend(named.iter().filter_map(|(name, it)| Some((*name, it.as_str()?.into()))));
        let mut connection = self.spare.take().unwrap_or_else(|| Connection::to(self.address));
        connection.send("POST /mcp", &headers, &body);
        connection
    }

    /// The headers that every request carries.
    pub fn headers(&self) -> Vec<(&'static str, String)> {
        let mut headers = vec![
            ("Host", self.address.to_string()),
            ("Authorization", format!("Bearer {}", self.token)),
            ("Accept", "application/json, text/event-stream".into()),
            ("Content-Type", "application/json".into()),
            ("MCP-Protocol-Version", self.era.version().into()),
        ];
        headers.extend(self.session.clone().map(|session| ("Mcp-Session-Id", session)));
        headers
    }
}
