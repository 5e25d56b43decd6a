//! The MCP surface: the list of tools, the form of results, and the environment.

use rig::{Era, Setup, Terminal, Value, json};

/// The 17 members, with their required arguments.
const MEMBERS: [(&str, &[&str]); 17] = [
    ("cursor_position", &[]),
    ("double_click", &["x", "y"]),
    ("hold_key", &["text", "duration"]),
    ("key", &["text"]),
    ("left_click", &["x", "y"]),
    ("left_click_drag", &["from_x", "from_y", "x", "y"]),
    ("left_mouse_down", &[]),
    ("left_mouse_up", &[]),
    ("middle_click", &["x", "y"]),
    ("mouse_move", &["x", "y"]),
    ("right_click", &["x", "y"]),
    ("screenshot", &[]),
    ("scroll", &["scroll_direction"]),
    ("triple_click", &["x", "y"]),
    ("type", &["text"]),
    ("wait", &["duration"]),
    ("zoom", &["x0", "y0", "x1", "y1"]),
];

#[test]
fn both_eras_list_the_17_members() {
    for era in [Era::Handshake, Era::Stateless] {
        let mut session = Setup::new().era(era).flags(&["--disable", "extras"]).start();
        let mut tools = session.client.tools();
        tools.sort_by_key(|tool| tool["name"].as_str().map(str::to_owned));
        assert_eq!(tools.len(), MEMBERS.len());
        for (tool, (member, required)) in tools.iter().zip(MEMBERS) {
            assert_eq!(tool["name"], format!("computer_{member}"));
            let schema = &tool["inputSchema"];
            assert_eq!(*schema.get("required").unwrap_or(&json!([])), json!(required), "{member}");
            assert_eq!(schema["properties"]["intent"]["type"], "string");
            let looks = matches!(member, "screenshot" | "zoom" | "cursor_position");
            assert_eq!(tool["annotations"]["readOnlyHint"], looks, "{member}");
        }
    }
}

#[test]
fn nothing_is_declared_that_clients_mishandle() {
    let mut session = Setup::new().start();
    assert!(session.client.greeting["instructions"].as_str().unwrap_or_default().len() <= 2048);
    for tool in session.client.tools() {
        assert!((1..=2048).contains(&tool["description"].as_str().unwrap().len()));
        assert_eq!(tool["outputSchema"], Value::Null);
        assert!(["anyOf", "oneOf", "allOf"].iter().all(|key| tool["inputSchema"][key].is_null()));
    }
    assert_eq!(session.ok("screenshot", json!({})).0["structuredContent"], Value::Null);
}

#[test]
fn every_result_names_the_display() {
    for era in [Era::Handshake, Era::Stateless] {
        let mut session = Setup::new().era(era).start();
        let name = session.display().name().to_owned();
        for (tool, arguments) in [
            ("screenshot", json!({})),
            ("wait", json!({"duration": 0})),
            ("left_click", json!({"x": 9, "y": 9})),
            ("left_click", json!({"x": 9000, "y": 9})),
        ] {
            assert_eq!(session.call(tool, arguments).display().as_ref(), Some(&name), "{tool}");
        }
    }
}

#[test]
fn the_server_outlives_bad_messages() {
    let mut session = Setup::new().start();
    session.client.write_line("this is not JSON");
    session.client.write_line("");
    assert!(session.client.request("no/such/method", json!({}))["error"].is_object());
    let unknown = session.client.request("tools/call", json!({"name": "computer_fly"}));
    assert!(unknown["error"].is_object() || unknown["result"]["isError"] == true, "{unknown}");
    assert_eq!(session.screenshot().size(), (1280, 800));
}

#[test]
fn the_log_has_the_intent_and_not_the_typed_text() {
    let mut session = Setup::new().start();
    let _terminal = Terminal::open(session.display());
    let text =
        session.ok("type", json!({"text": "hunter2", "intent": "signing in with hunter2"})).text();
    session.client.close();
    let log = session.client.log();
    assert!(log.contains("signing in"), "{log}");
    assert!(!log.contains("hunter2") && !text.contains("hunter2"), "{log}\n{text}");
}

#[test]
fn variables_stand_in_for_flags() {
    let mut session = Setup::new().env("DESKHAND_SIZE", "800x600").start();
    assert_eq!(session.screenshot().size(), (800, 600));
    let tools =
        |enabled| Setup::new().env("DPTTOOLS_ENABLE_COMPUTER", enabled).start().client.tools();
    assert!(tools("false").is_empty());
    assert!(tools("true").len() >= MEMBERS.len());
}

#[test]
fn a_log_that_nobody_reads_does_not_stop_the_server() {
    let folder = tempfile::TempDir::new().unwrap();
    let mut command = rig::project::bare("sh");
    command.args(["-c", r#"mkfifo log && exec "$0" serve 2<>log"#]).arg(rig::project::binary());
    let mut client = rig::Client::start(command.current_dir(&folder), Era::Handshake, None);
    // Twice what a pipe holds.
    for _ in 0..256 {
        client.call("computer_wait", json!({"duration": 0, "intent": "x".repeat(500)})).ok();
    }
}
