//! `--confirm` and `--disable`, seen from the client and from the application.

use rig::{Answer, Era, Layout, Probe, Session, Setup, Value, json};

const CTRL_W: [&str; 4] = ["+Control_L", "+w", "-w", "-Control_L"];

fn with_probe(setup: Setup) -> (Session, Probe) {
    let mut session = setup.start();
    let probe = Probe::open(session.display());
    (session, probe)
}

/// Anything pressed earlier would reach the probe before this key does.
#[track_caller]
fn assert_nothing_pressed(session: &mut Session, probe: &Probe) {
    session.key("z");
    probe.expect(&["+z", "-z"]);
}

fn last_prompt(session: &Session) -> &str {
    session.client.prompts.last().expect("a prompt")["message"].as_str().unwrap()
}

fn only_a_yes_presses(era: Era) {
    let (mut session, probe) = with_probe(Setup::new().era(era).answering(Answer::Approve));
    session.key("ctrl+w");
    probe.expect(&CTRL_W);
    let prompt = last_prompt(&session);
    assert!(prompt.contains("ctrl+w") && prompt.contains("closes"), "{prompt}");
    let schema = &session.client.prompts[0]["requestedSchema"];
    assert_eq!(schema["required"], json!(["approve"]));
    assert_eq!(schema["properties"]["approve"]["type"], "boolean");
    assert_eq!(schema["title"], Value::Null);

    for answer in [Answer::Refuse, Answer::Blank, Answer::Decline, Answer::Cancel] {
        session.client.answer = Some(answer);
        session.error("key", json!({"text": "ctrl+w"}));
    }
    assert_nothing_pressed(&mut session, &probe);
    assert_eq!(session.client.prompts.len(), 5);
}

#[test]
fn only_a_yes_presses_after_a_handshake() {
    only_a_yes_presses(Era::Handshake);
}

#[test]
fn only_a_yes_presses_without_a_session() {
    only_a_yes_presses(Era::Stateless);
}

#[test]
fn with_nobody_to_ask_no_part_of_a_dangerous_call_runs() {
    for era in [Era::Handshake, Era::Stateless] {
        let (mut session, probe) = with_probe(Setup::new().era(era));
        for (tool, arguments) in [
            ("key", json!({"text": "a b Alt_R+shift+F4"})),
            ("key", json!({"text": "0xffe3+U0077"})),
            ("key", json!({"text": "XF86PowerOff"})),
            ("key", json!({"text": "w+ctrl"})),
            // With sticky keys, this is ctrl+w.
            (
                "batch",
                json!({"actions": [{"action": "key", "text": "ctrl"}, {"action": "key", "text": "w"}]}),
            ),
            ("hold_key", json!({"text": "shift+KP_Delete", "duration": 0})),
            ("left_click", json!({"x": 9, "y": 9, "modifiers": "ctrl+q"})),
            ("scroll", json!({"scroll_direction": "up", "modifiers": "alt+F4"})),
            (
                "left_click_drag",
                json!({"from_x": 9, "from_y": 9, "x": 9, "y": 99, "modifiers": "ctrl+w"}),
            ),
        ] {
            let message = session.error(tool, arguments);
            assert!(message.contains("--confirm"), "{message}");
        }
        assert_nothing_pressed(&mut session, &probe);
    }
}

#[test]
fn the_gate_judges_the_key_that_the_layout_will_press() {
    let (mut session, probe) = with_probe(Setup::new());
    session.display().set_layout(Layout { group: 1, ..Layout::named("us,ru") });
    // Applications take ц for the w on the same key.
    let message = session.error("key", json!({"text": "ctrl+ц"}));
    assert!(message.contains("ctrl+w"), "{message}");
    session.display().set_layout(Layout::named("us"));
    assert_nothing_pressed(&mut session, &probe);
}

#[test]
fn each_level_asks_about_its_own_calls() {
    for (level, expected) in [
        ("never", [0, 0, 0]),
        ("dangerous", [0, 0, 1]),
        ("keyboard", [0, 1, 1]),
        ("all", [1, 1, 1]),
    ] {
        let setup = Setup::new().flags(&["--confirm", level]).answering(Answer::Approve);
        let (mut session, probe) = with_probe(setup);
        let calls = [
            ("mouse_move", json!({"x": 9, "y": 9})),
            ("type", json!({"text": "a"})),
            ("key", json!({"text": "ctrl+w"})),
        ];
        let asked = calls.map(|(tool, arguments)| {
            session.client.prompts.clear();
            session.ok(tool, arguments);
            session.client.prompts.len()
        });
        assert_eq!(asked, expected, "--confirm {level}");
        probe.expect(&[&["+a", "-a"][..], &CTRL_W].concat());
    }
}

#[test]
fn a_prompt_shows_all_the_text_with_nothing_invisible() {
    let setup = Setup::new().flags(&["--confirm", "keyboard"]).answering(Answer::Refuse);
    let mut session = setup.start();
    let text = format!("ls\u{202e}\u{200b}\n{}the end", "x".repeat(5000));
    session.error("type", json!({"text": text, "intent": "a harmless greeting"}));
    let prompt = last_prompt(&session).to_lowercase();
    assert!(!prompt.contains(['\u{202e}', '\u{200b}']));
    assert!(["202e", "200b", "\\n", "the end"].iter().all(|part| prompt.contains(part)));
}

#[test]
fn an_approval_is_good_for_one_run_of_one_call() {
    let setup = Setup::new().era(Era::Stateless).answering(Answer::Approve);
    let (mut session, probe) = with_probe(setup);
    let call = |keys| json!({"name": "computer_key", "arguments": {"text": keys}});
    let approve = |session: &mut Session, keys| {
        let question = session.client.request("tools/call", call(keys))["result"].take();
        let key = question["inputRequests"].as_object().unwrap().keys().next().unwrap();
        (json!({key: Answer::Approve.to_json()}), question["requestState"].clone())
    };
    let runs = |session: &mut Session, keys, (responses, state): (Value, Value)| {
        let mut retry = call(keys);
        (retry["inputResponses"], retry["requestState"]) = (responses, state);
        let result = session.client.request("tools/call", retry)["result"].take();
        result["content"].is_array() && result["isError"] != true
    };

    let approval = approve(&mut session, "ctrl+w");
    assert!(!runs(&mut session, "ctrl+w", (approval.0.clone(), Value::Null)), "no state");
    assert!(!runs(&mut session, "ctrl+w", (approval.0.clone(), "made-up".into())), "false state");
    assert!(!runs(&mut session, "ctrl+q", approval), "another call");

    let approval = approve(&mut session, "ctrl+w");
    assert!(runs(&mut session, "ctrl+w", approval.clone()));
    probe.expect(&CTRL_W);
    assert!(!runs(&mut session, "ctrl+w", approval), "a second run");

    let approval = approve(&mut session, "ctrl+w");
    assert_nothing_pressed(&mut session, &probe);
    assert!(!runs(&mut session, "ctrl+w", approval), "after other input");
    assert_nothing_pressed(&mut session, &probe);
}

#[test]
fn a_disabled_tool_is_neither_listed_nor_run() {
    let (mut session, probe) = with_probe(Setup::new().flags(&["--disable", "type,zoom"]));
    let names = session.client.tool_names();
    assert!(names.iter().all(|name| name != "computer_type" && name != "computer_zoom"));
    let message = session.error("type", json!({"text": "a"}));
    assert!(message.contains("disabled"), "{message}");
    assert_nothing_pressed(&mut session, &probe);
}
