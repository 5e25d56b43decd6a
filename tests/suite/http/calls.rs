//! Calls over HTTP: the list, approvals, progress and giving up.

use rig::{
    Answer, Era, Probe, Setup, Terminal, Value,
    http::{Agent, Call, Server, TOKEN},
    json, wait_eq,
};

use super::ERAS;

#[test]
fn handles_exist_over_http_only_and_the_list_stays_small() {
    let mut over_stdio = Setup::new().start().client.tools();
    assert!(!json!(over_stdio).to_string().contains("computer_desktop"));
    let server = Server::start(&[]);
    for era in ERAS {
        let mut agent = server.connect(era);
        assert!(agent.greeting["instructions"].as_str().unwrap().contains("computer_desktop"));
        let listing = agent.request("tools/list", json!({}));
        assert!(listing.to_string().len() < 16_000, "{}", listing.to_string().len());
        let mut tools = listing["result"]["tools"].as_array().unwrap().clone();
        assert_eq!(tools.pop().unwrap()["name"], "computer_desktop");
        assert_eq!(tools.len(), over_stdio.len());
        for (tool, plain) in tools.iter().zip(&mut over_stdio) {
            let desktop = &tool["inputSchema"]["properties"]["desktop"];
            assert_eq!(desktop["type"], "string");
            plain["inputSchema"]["properties"]["desktop"] = desktop.clone();
            assert_eq!(tool, plain);
        }
    }
}

#[test]
fn open_refuses_a_handle_that_it_would_ignore() {
    let server = Server::start(&[]);
    let error = server.agent(Era::Stateless).call("desktop", json!({"action": "open"})).error();
    assert!(error.contains("`desktop` has no effect"), "{error}");
}

#[test]
fn a_lone_answer_is_plain_json() {
    let server = Server::start(&[]);
    for era in ERAS {
        let mut call = server.agent(era).send("screenshot", json!({}));
        assert_eq!(call.connection.status(), 200);
        assert_eq!(call.connection.header("content-type"), Some("application/json"));
    }
}

#[test]
fn the_user_is_asked_in_both_eras() {
    let server = Server::start(&[]);
    for era in ERAS {
        let mut agent = Agent::connect(server.address, TOKEN, era, Some(Answer::Refuse));
        agent.open();
        let terminal = Terminal::open(&agent.display());
        assert!(agent.call("key", json!({"text": "ctrl+q"})).error().contains("declined"));
        agent.answer = Some(Answer::Approve);
        agent.call("key", json!({"text": "ctrl+w"})).ok();
        wait_eq("\u{17}", || terminal.text());
    }
}

#[test]
fn an_approval_is_good_for_one_desktop_and_once() {
    let server = Server::start(&["--confirm", "all"]);
    let mut agent = Agent::connect(server.address, TOKEN, Era::Stateless, Some(Answer::Approve));
    let [ours, theirs] = [(); 2].map(|()| {
        agent.open();
        agent.handle.take().unwrap()
    });
    let mut call = |handle: &str, state: &Value| {
        let mut params = json!({"name": "computer_screenshot", "arguments": {"desktop": handle}});
        if state.is_string() {
            params["requestState"] = state.clone();
            params["inputResponses"]["approve"] = Answer::Approve.to_json();
        }
        agent.request("tools/call", params)["result"].take()
    };
    // The other desktop has the same question open.
    let [_, state] = [&theirs, &ours].map(|it| call(it, &Value::Null)["requestState"].take());
    assert_eq!(call(&theirs, &state)["isError"], true);
    assert_eq!(call(&ours, &state)["isError"], false);
    assert_eq!(call(&ours, &state)["isError"], true);
}

#[test]
fn progress_comes_on_the_stream_of_its_call() {
    let server = Server::start(&[]);
    for era in ERAS {
        let mut agent = server.agent(era);
        let terminal = Terminal::open(&agent.display());
        let text = "x".repeat(2500);
        let arguments = json!({"text": text, "desktop": agent.handle});
        let meta = json!({"progressToken": 7});
        let params = json!({"name": "computer_type", "arguments": arguments, "_meta": meta});
        assert_eq!(agent.request("tools/call", params)["result"]["isError"], false);
        assert_eq!(agent.progress[0]["progressToken"], 7);
        wait_eq(text, || terminal.text());
    }
}

/// Gives up in the middle of a held key. `give_up` returns the call if it has not hung up.
fn giving_up_stops_the_action(era: Era, give_up: impl Fn(&mut Agent, Call) -> Option<Call>) {
    let server = Server::start(&[]);
    let mut agent = server.agent(era);
    let probe = Probe::open(&agent.display());
    let hold = agent.send("hold_key", json!({"text": "shift", "duration": 30}));
    probe.expect(&["+Shift_L"]);
    let kept = give_up(&mut agent, hold);
    probe.expect(&["-Shift_L"]);
    agent.call("screenshot", json!({})).ok();
    let log = server.log();
    assert!(log.contains("tool=hold_key failed=Cancelled"), "{log}");
    if let Some(mut call) = kept {
        assert_eq!((call.connection.status(), call.connection.message()), (200, None));
    }
}

#[test]
fn hanging_up_stops_the_action() {
    ERAS.into_iter().for_each(|era| giving_up_stops_the_action(era, |_, _call| None));
}

#[test]
fn a_notification_stops_the_action_and_ends_its_stream() {
    giving_up_stops_the_action(Era::Handshake, |agent, call| {
        agent.cancel(&call);
        Some(call)
    });
}

#[test]
fn sessions_that_nobody_ends_make_way_but_one_with_a_desktop_stays() {
    let server = Server::start(&[]);
    let (mut working, mut unused) =
        (server.connect(Era::Handshake), server.connect(Era::Handshake));
    let display = working.call("screenshot", json!({})).ok().display();
    (0..1024).for_each(|_| drop(server.connect(Era::Handshake)));
    assert_eq!(unused.begin("ping", json!({})).connection.status(), 404);
    assert_eq!(working.call("screenshot", json!({})).ok().display(), display);
}
