//! A Messages API on loopback. The test plays the model, and each request must keep the contract.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::Command,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering},
    },
};

use serde_json::{Value, json};

use crate::{PATIENCE, Picture, Reply, loopback, wait_for};

/// The only key that it accepts.
pub const KEY: &str = "sk-test-not-a-real-key";

/// The members of `computer_toolset_20260801`.
pub const MEMBERS: [&str; 17] = [
    "screenshot",
    "zoom",
    "cursor_position",
    "mouse_move",
    "left_click",
    "right_click",
    "middle_click",
    "double_click",
    "triple_click",
    "left_click_drag",
    "left_mouse_down",
    "left_mouse_up",
    "scroll",
    "type",
    "key",
    "hold_key",
    "wait",
];

/// The server. Requests wait until the test takes them.
pub struct Api {
    listener: TcpListener,
    threads: Threads,
}

/// The conversations that clients asked the server to hold, by the id of their last reply.
type Threads = Arc<Mutex<HashMap<String, Value>>>;

/// A request that waits for its response. Dropping it cuts the connection.
pub struct Request {
    /// What was posted, after the conversation that it continues, if any.
    pub body: Value,
    stream: TcpStream,
    /// What a thinking block of the reply is bound to.
    signature: String,
    threads: Threads,
}

/// A `tool_use` block for a member, with a new id.
pub fn member(name: &str, input: Value) -> Value {
    let mut block = tool_use(name, input);
    block["toolset_name"] = "computer".into();
    block
}

/// A `tool_use` block for a plain tool, with a new id.
pub fn tool_use(name: &str, input: Value) -> Value {
    static IDS: AtomicU32 = AtomicU32::new(1);
    let id = format!("toolu_{}", IDS.fetch_add(1, Ordering::Relaxed));
    json!({"type": "tool_use", "id": id, "name": name, "input": input})
}

/// A text block.
pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// The picture in a `tool_result` block.
#[track_caller]
pub fn picture(result: &Value) -> Picture {
    as_reply(result).ok().picture()
}

/// A `tool_result` block in the shape of an MCP result, for the methods that read those.
pub fn as_reply(result: &Value) -> Reply {
    let convert = |block: &Value| match &block["source"] {
        Value::Null => block.clone(),
        source => {
            json!({"type": "image", "data": source["data"], "mimeType": source["media_type"]})
        }
    };
    let content: Vec<_> = match result["content"].as_str() {
        Some(bare) => vec![text(bare)],
        None => list(&result["content"]).iter().map(convert).collect(),
    };
    Reply(json!({"content": content, "isError": result["is_error"]}))
}

impl Api {
    /// Listens on a free port.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port");
        listener.set_nonblocking(true).expect("a socket");
        Self { listener, threads: Threads::default() }
    }

    /// Its base URL.
    pub fn url(&self) -> String {
        format!("http://{}", self.listener.local_addr().expect("an address"))
    }

    /// Gives `command` the address and the key.
    pub fn serve<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("ANTHROPIC_BASE_URL", self.url()).env("ANTHROPIC_API_KEY", KEY)
    }

    /// Whether no request is waiting.
    pub fn is_idle(&self) -> bool {
        self.listener.accept().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    /// Waits for a request, and asserts that the real API would take it.
    #[track_caller]
    pub fn request(&self) -> Request {
        let (stream, _) = wait_for("a request to the API", || self.listener.accept().ok());
        stream.set_read_timeout(Some(PATIENCE)).expect("a socket");
        let mut reader = BufReader::new(&stream);
        let mut head = loopback::head(&mut reader);
        assert_eq!(head.next().as_deref(), Some("POST /v1/messages HTTP/1.1"));
        let header = |line: String| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        };
        let headers: HashMap<_, _> = head.filter_map(header).collect();
        let length = headers["content-length"].parse().expect("a length");
        assert!(length <= 32_000_000, "a request of {length} bytes");
        let mut bytes = vec![0; length];
        reader.read_exact(&mut bytes).expect("the whole body");
        let body = self.with_its_thread(serde_json::from_slice(&bytes).expect("JSON"));

        assert_eq!(headers["authorization"], format!("Bearer {KEY}"));
        assert_eq!(headers["anthropic-version"], "2026-10-21");
        assert_eq!(headers["content-type"], "application/json");
        let betas = headers.get("anthropic-beta").map_or("", String::as_str);
        let manages_context = !body["context_management"].is_null();
        assert!(!manages_context || betas.contains("context-management-2025-06-27"));
        assert!(body["model"].is_string() && body["max_tokens"].is_u64());
        list(&body["tools"]).iter().for_each(check_tool);
        check_calls_are_answered(list(&body["messages"]));
        check_images(list(&body["messages"]));
        Request { signature: check_thinking(&body), body, stream, threads: self.threads.clone() }
    }

    /// The official tool runners send only what is new, and name the reply that it follows.
    fn with_its_thread(&self, mut body: Value) -> Value {
        if let Some(previous) = body["thread"]["previous_message_id"].as_str() {
            let held = &self.threads.lock().unwrap()[previous];
            body["messages"] = [list(&held["messages"]), list(&body["messages"])].concat().into();
            (body["system"], body["tools"]) = (held["system"].clone(), held["tools"].clone());
        }
        body
    }
}

impl Request {
    /// The blocks of the last message.
    pub fn results(&self) -> &[Value] {
        list(&list(&self.body["messages"]).last().expect("a message")["content"])
    }

    /// How many pictures it holds.
    pub fn images(&self) -> usize {
        images(list(&self.body["messages"])).count()
    }

    /// Replies with calls.
    pub fn call(self, blocks: impl IntoIterator<Item = Value>) {
        self.reply("tool_use", blocks);
    }

    /// Replies with the final answer.
    pub fn finish(self, answer: &str) {
        self.reply("end_turn", [text(answer)]);
    }

    /// Replies with a thinking block and `blocks`. It reports 1, 20 and 300 tokens of input (plain,
    /// written to the cache, read from it) and 4,000 of output.
    pub fn reply(self, stop_reason: &str, blocks: impl IntoIterator<Item = Value>) {
        let thinking = json!({"type": "thinking", "thinking": "", "signature": self.signature});
        let id = format!("msg_{}", self.signature);
        let message = json!({
            "id": id, "type": "message", "role": "assistant", "model": self.body["model"],
            "content": ([thinking].into_iter().chain(blocks).collect::<Vec<_>>()),
            "stop_reason": stop_reason, "stop_sequence": null,
            "usage": {
                "input_tokens": 1, "cache_creation_input_tokens": 20,
                "cache_read_input_tokens": 300, "output_tokens": 4000,
            },
        });
        if !self.body["thread"].is_null() {
            let (mut held, reply) = (self.body.clone(), &message["content"]);
            let messages = held["messages"].as_array_mut().expect("messages");
            messages.push(json!({"role": "assistant", "content": reply}));
            self.threads.lock().unwrap().insert(id, held);
        }
        self.respond(200, &[], &message.to_string());
    }

    /// Responds with an error.
    pub fn fail(self, status: u16, headers: &[&str], message: &str) {
        let error = json!({"type": "error", "error": {"type": "api_error", "message": message}});
        self.respond(status, headers, &error.to_string());
    }

    /// Starts on a good response, and cuts the connection in its body.
    pub fn cut_short(mut self) {
        let start = "HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n{\"content\":";
        self.stream.write_all(start.as_bytes()).expect("the client is listening");
    }

    /// Responds with anything.
    pub fn respond(mut self, status: u16, headers: &[&str], body: &str) {
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let response = format!(
            "HTTP/1.1 {status} Scripted\r\nContent-Type: application/json\r\n{headers}\
             Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        self.stream.write_all(response.as_bytes()).expect("the client is listening");
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn blocks<'a>(holder: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    list(&holder["content"]).iter().filter(move |block| block["type"] == kind)
}

fn images(messages: &[Value]) -> impl Iterator<Item = &Value> {
    messages.iter().flat_map(|it| blocks(it, "tool_result")).flat_map(|it| blocks(it, "image"))
}

fn check_tool(tool: &Value) {
    let only = |object: &Value, allowed: &[&str]| {
        let mut keys = object.as_object().into_iter().flatten();
        assert!(keys.all(|(key, _)| allowed.contains(&key.as_str())), "a stray field in {tool}");
    };
    if tool["type"] != "computer_toolset_20260801" {
        return assert!(tool["name"].is_string() && tool["input_schema"]["type"] == "object");
    }
    only(tool, &["type", "configs", "cache_control"]);
    only(&tool["configs"], &MEMBERS);
    MEMBERS.iter().for_each(|it| only(&tool["configs"][it], &["enabled", "defer_loading"]));
    assert!(MEMBERS.iter().any(|it| tool["configs"][it]["enabled"] != false), "all members off");
}

fn check_calls_are_answered(messages: &[Value]) {
    assert_eq!(messages[0]["role"], "user");
    let mut open = Vec::new();
    for message in messages {
        let results = || blocks(message, "tool_result");
        let answered: Vec<_> =
            results().map(|it| [&it["tool_use_id"], &it["toolset_name"]]).collect();
        assert_eq!(answered, open, "each call needs a result, with its toolset_name");
        for result in results() {
            let reply = as_reply(result);
            let is_text = !reply.text().is_empty() && blocks(result, "image").next().is_none();
            assert!(is_text || !reply.is_error(), "an error holds text and nothing else");
            assert!(blocks(result, "text").all(|block| block["text"] != ""), "an empty block");
        }
        open = blocks(message, "tool_use").map(|it| [&it["id"], &it["toolset_name"]]).collect();
    }
    assert!(open.is_empty(), "the last calls have no results");
}

fn check_images(messages: &[Value]) {
    let count = images(messages).count();
    assert!(count <= 100, "{count} pictures");
    for image in images(messages) {
        let source = &image["source"];
        assert_eq!(source["type"], "base64");
        let file = base64_simd::STANDARD.decode_to_vec(source["data"].as_str().expect("data"));
        let format = source["media_type"].as_str().and_then(image::ImageFormat::from_mime_type);
        let file = io::Cursor::new(file.expect("base64"));
        let reader = image::ImageReader::with_format(file, format.expect("an image type"));
        let (width, height) = reader.into_dimensions().expect("a picture of that type");
        assert!(width.max(height) <= if count > 20 { 2000 } else { 2576 }, "{width}x{height}");
        assert!(width.div_ceil(28) * height.div_ceil(28) <= 4784, "{width}x{height}");
    }
}

/// A thinking block holds only while all before it is unchanged. Gives the next one's signature.
fn check_thinking(body: &Value) -> String {
    let mut prefix = DefaultHasher::new();
    (&body["system"], &body["tools"]).hash(&mut prefix);
    for message in list(&body["messages"]) {
        for block in blocks(message, "thinking") {
            assert_eq!(block["signature"], prefix.finish().to_string(), "the history has changed");
        }
        message.hash(&mut prefix);
    }
    prefix.finish().to_string()
}
