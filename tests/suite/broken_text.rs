//! A call that holds half a surrogate pair gets its own answer, at every door.

use rig::{
    Bridge, Era, Probe, Reply, Setup,
    api::{as_reply, member},
    http::{Connection, Server},
    json,
};

/// As JavaScript writes an emoji that was cut in two.
const CUT: &str = r"ab\ud83d";

fn type_call(arguments: &str) -> String {
    let params = format!(r#"{{"name":"computer_type","arguments":{arguments}}}"#);
    format!(r#"{{"jsonrpc":"2.0","id":900,"method":"tools/call","params":{params}}}"#)
}

#[track_caller]
fn assert_refused(reply: Reply) {
    let text = reply.text();
    assert!(reply.is_error() && text.contains("`text`") && text.contains("surrogate"), "{text}");
}

#[test]
fn on_stdio() {
    let mut session = Setup::new().start();
    let probe = Probe::open(session.display());
    let mut answer = |arguments: &str| {
        session.client.write_line(&type_call(arguments));
        session.client.response(900)
    };
    assert_refused(Reply(answer(&format!(r#"{{"text":"{CUT}"}}"#))["result"].take()));
    let deep = format!(r#"{{"text":{}{}}}"#, "[".repeat(200), "]".repeat(200));
    for unreadable in [r#"{"text":1e999}"#, &deep] {
        assert_eq!(answer(unreadable)["error"]["code"], -32700);
    }
    Reply(answer(&format!(r#"{{"text":"\u0416","intent":"{CUT}"}}"#))["result"].take()).ok();
    assert_eq!(probe.text(), "Ж");
}

#[test]
fn over_http() {
    let server = Server::start(&[]);
    let body = type_call(&format!(r#"{{"text":"{CUT}"}}"#));
    let mut headers = server.connect(Era::Handshake).headers();
    headers.push(("Content-Length", body.len().to_string()));
    let mut connection = Connection::to(server.address);
    connection.send("POST /mcp", &headers, &body);
    assert_eq!(connection.status(), 200);
    let mut response = connection.message().unwrap();
    assert_eq!(response["id"], 900);
    assert_refused(Reply(response["result"].take()));
}

#[test]
fn on_the_toolset_bridge() {
    let mut bridge = Bridge::start(&[]);
    let probe = Probe::open(&bridge.display());
    let turn =
        json!([member("type", json!({"text": "x"})), member("type", json!({"text": "CUT"}))]);
    bridge.send(turn.to_string().replace("CUT", CUT));
    let results = bridge.receive();
    assert_eq!(results[1]["tool_use_id"], turn[1]["id"]);
    assert_refused(as_reply(&results[1]));
    assert_eq!(probe.text(), "x");
}
