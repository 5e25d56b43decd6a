//! `deskhand toolset` on a real desktop.

use deskhand_core::toolset::NOT_EXECUTED;
use rig::{
    Bridge, PATIENCE, Probe, Value,
    api::{as_reply, member, picture, text, tool_use},
    json,
    process::{Signal, signal},
    wait_eq, wait_until,
};

use super::headline;

fn texts(results: &Value) -> Vec<String> {
    results.as_array().unwrap().iter().map(headline).collect()
}

#[test]
fn every_member_and_the_older_calls_reach_the_application() {
    let mut bridge = Bridge::start(&["--size", "800x600"]);
    let probe = Probe::open(&bridge.display());
    probe.mark(700, 500, 20, 0xff0000);
    let toolset: fn(&str, Value) -> Value = member;
    let older = |action: &str, mut input: Value| {
        input["action"] = action.into();
        tool_use("computer", input)
    };
    for block in [toolset, older] {
        let mut ok = |name, input| {
            let call = block(name, input);
            let result = bridge.ask(&call);
            assert_eq!(result["tool_use_id"], call["id"]);
            assert_eq!(result["toolset_name"], call["toolset_name"]);
            as_reply(&result).ok()
        };
        ok("mouse_move", json!({"coordinate": [40, 50]}));
        assert_eq!(ok("cursor_position", json!({})).text(), "X=40,Y=50");
        ok("left_click", json!({}));
        probe.expect(&["press 1 at 40,50", "release 1 at 40,50"]);
        for (name, input, presses, last) in [
            ("right_click", json!({"coordinate": [100, 50]}), 1, "release 3 at 100,50"),
            ("middle_click", json!({"coordinate": [200, 50]}), 1, "release 2 at 200,50"),
            ("double_click", json!({"coordinate": [300, 50]}), 2, "release 1 at 300,50"),
            ("triple_click", json!({"coordinate": [400, 50]}), 3, "release 1 at 400,50"),
            (
                "left_click_drag",
                json!({"start_coordinate": [9, 9], "coordinate": [90, 90]}),
                1,
                "release 1 at 90,90",
            ),
            (
                "scroll",
                json!({"scroll_direction": "down", "scroll_amount": 12}),
                12,
                "release 5 at 90,90",
            ),
            ("hold_key", json!({"text": "F5", "duration": 0.05}), 0, "-F5"),
        ] {
            probe.eval("set events {}");
            ok(name, input);
            wait_eq((presses, true), || {
                let events = probe.events();
                let count = events.iter().filter(|event| event.starts_with("press")).count();
                (count, events.last().is_some_and(|event| event.starts_with(last)))
            });
        }
        probe.eval("set events {}");
        ok("left_mouse_down", json!({}));
        ok("left_mouse_up", json!({}));
        probe.expect(&["press 1 at 90,90", "release 1 at 90,90"]);

        probe.eval(".text delete 1.0 end");
        ok("type", json!({"text": "héllo!!"}));
        ok("key", json!({"text": "BackSpace", "repeat": 2}));
        ok("wait", json!({"duration": 0}));
        wait_eq("héllo", || probe.text());
        assert_eq!(ok("screenshot", json!({})).picture().colour(710, 510), 0xff0000);
        let zoomed = ok("zoom", json!({"region": [700, 500, 720, 515]})).picture();
        assert_eq!((zoomed.size(), zoomed.colour(400, 300)), ((800, 600), 0xff0000));
        probe.eval("set events {}");
    }
}

#[test]
fn it_describes_the_picture_and_what_is_switched_off() {
    let mut bridge = Bridge::start(&["--size", "1920x1080", "--disable", "zoom,extras"]);
    let desktop = bridge.ask(&json!({"type": "describe"}));
    let (width, height) = picture(&bridge.ask(&member("screenshot", json!({})))).size();
    assert!(width < 1920 && desktop["width"] == width && desktop["height"] == height);
    let expected = json!({
        "computer_toolset_20260801":
            {"type": "computer_toolset_20260801", "configs": {"zoom": {"enabled": false}}},
        "computer_20251124": {"type": "computer_20251124", "name": "computer",
            "display_width_px": width, "display_height_px": height, "enable_zoom": false},
        "computer_20250124": {"type": "computer_20250124", "name": "computer",
            "display_width_px": width, "display_height_px": height},
    });
    assert_eq!((&desktop["tools"], &desktop["extras"]), (&expected, &json!([])));
    assert_eq!(bridge.ask(&member("zoom", json!({"region": [0, 0, 9, 9]})))["is_error"], true);
}

#[test]
fn a_turn_stops_at_a_refusal_and_a_bad_line_costs_only_itself() {
    let mut bridge = Bridge::start(&[]);
    let probe = Probe::open(&bridge.display());
    let typing = |text| member("type", json!({"text": text}));
    let closing = member("key", json!({"text": "alt+F4"}));
    let turn = texts(&bridge.ask(&json!([text("Now:"), typing("a"), closing, typing("b")])));
    assert_eq!([&turn[0], &turn[2]], ["Typed.", NOT_EXECUTED]);
    assert!(turn[1].contains("`deskhand toolset` with --confirm never"), "{}", turn[1]);

    let foreign = json!([typing("c"), tool_use("type", json!({"text": "hunter2"}))]);
    for line in [
        br#"{"text": "hunter2"#.to_vec(),
        br#""hunter2""#.to_vec(),
        br#"{"type": "tool_use", "id": 1, "name": "hunter2"}"#.to_vec(),
        b"[[1, 2, 3, 4]]".to_vec(),
        b"\xff\xfe".to_vec(),
        b"[".repeat(10_000),
        b"x".repeat((32 << 20) + 1),
        foreign.to_string().into_bytes(),
        json!(vec![typing("d"); 257]).to_string().into_bytes(),
    ] {
        bridge.send(line);
        let answer = bridge.receive();
        assert!(answer["type"] == "error" && !answer.to_string().contains("hunter2"), "{answer}");
    }

    // All that was sent before the end of the input is answered.
    bridge.send(format!("\r\n{}\r", typing("e")));
    assert_eq!(headline(&bridge.receive()), "Typed.");
    wait_eq("ae", || probe.text());
    bridge.send(json!([member("wait", json!({"duration": 0.2}))]).to_string());
    bridge.input = None;
    assert_eq!(texts(&bridge.receive()), ["Waited 0.2s."]);
    assert!(bridge.process.exit_within(PATIENCE).unwrap().success());
}

#[test]
fn a_long_action_ends_on_a_signal_or_when_nobody_reads() {
    let endings: [fn(&mut Bridge); 2] =
        [|bridge| signal(bridge.process.id(), Signal::TERM), |bridge| bridge.output = None];
    for end in endings {
        let mut bridge = Bridge::start(&[]);
        let display = bridge.display();
        bridge.send(member("hold_key", json!({"text": "shift", "duration": 300})).to_string());
        wait_until("the key to go down", || display.held() == 1);
        end(&mut bridge);
        assert!(bridge.process.exit_within(PATIENCE).unwrap().success());
    }
}
