use std::time::Duration;

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::*;

#[track_caller]
fn check(dialect: Dialect, tool: &str, arguments: Value, expected: &str) {
    let actual = match Call::parse(dialect, tool.parse().unwrap(), &arguments) {
        Ok(call) => call.action.to_string(),
        Err(invalid) => format!("Error: {invalid}"),
    };
    assert!(actual.starts_with(expected), "{actual}");
}

#[test]
fn values_are_read_as_models_write_them() {
    let mcp = |tool, arguments, expected| check(Dialect::Mcp, tool, arguments, expected);
    mcp("left_click", json!({"x": "640", "y": 360.0, "modifiers": ""}), "left_click at (640, 360)");
    mcp("scroll", json!({"scroll_direction": "Down", "x": null}), "scroll down by 3 at the centre");
    mcp("type", json!({"text": 482913}), r#"type "482913""#);
    mcp("type", json!({"text": "a\u{200b}\n"}), r#"type "a\u{200b}\n""#);
    mcp("wait", json!({"duration": "0.25"}), "wait 250ms");
    mcp("launch", json!({"app": "xterm", "args": "[\"-e\"]"}), r#"launch "xterm" "-e""#);
    let close = json!({"action": "windows", "window_action": "close", "window": 7});
    mcp("batch", json!({"actions": [close]}), "batch\n1. windows close \"7\"");
}

#[test]
fn the_toolset_has_its_own_defaults_and_ranges() {
    let toolset = |tool, arguments, expected| check(Dialect::Toolset, tool, arguments, expected);
    toolset("left_click", json!({}), "left_click at the pointer");
    let far = json!({"scroll_direction": "up", "scroll_amount": 100});
    toolset("scroll", far, "scroll up by 100 at the pointer");
    toolset("wait", json!({"duration": 300}), "wait 300s");
    toolset("zoom", json!({"region": [0, 0, 9]}), "Error: `region` must be a list of 4");
    toolset("screenshot", json!({"intent": "x"}), "Error: screenshot has no argument \"intent\"");
}

#[test]
fn only_mcp_can_paste_and_an_approver_reads_it_as_typing() {
    let parse = |dialect, paste| {
        let call = Call::parse(dialect, Tool::Type, &json!({"text": "a", "paste": paste}));
        call.map(|call| call.action).map_err(|invalid| invalid.to_string())
    };
    let text = |paste| Ok(Action::Type(Valid::new(Text { string: "a".into(), paste }).unwrap()));
    assert_eq!(parse(Dialect::Mcp, json!(true)), text(true));
    assert_eq!(parse(Dialect::Mcp, json!("True")), text(true));
    assert_eq!(parse(Dialect::Mcp, json!("false")), text(false));
    assert_eq!(parse(Dialect::Mcp, json!(null)), text(false));
    assert_eq!(parse(Dialect::Mcp, json!("a")), Err("`paste` must be true or false".into()));
    assert!(parse(Dialect::Toolset, json!(true)).is_err_and(|why| why.contains("no argument")));
    check(Dialect::Mcp, "type", json!({"text": "a", "paste": true}), r#"type "a""#);
}

#[test]
fn a_refusal_names_the_cause_and_the_range() {
    let refused = |tool, arguments, why: &str| {
        check(Dialect::Mcp, tool, arguments, &format!("Error: {why}"));
    };
    refused("left_click", json!({"x": 1}), "`y` is missing");
    refused("left_click", json!({"x": 1.5, "y": 1}), "`x` must be a whole number");
    refused("left_click", json!({"coordinate": [1, 1]}), "left_click has no argument \"coord");
    refused("scroll", json!({"scroll_direction": "up", "y": 1}), "`x` is missing");
    let too_often = json!({"text": "a", "repeat": 101});
    refused("key", too_often, "`repeat` must be a whole number from 1 to 100, not 101");
    refused("wait", json!({"duration": -1}), "`duration` must be a number of seconds from 0 to 30");
    refused("wait", json!({"duration": "NaN"}), "`duration` must be");
    refused("zoom", json!({"x0": 5, "y0": 0, "x1": 5, "y1": 9}), "the region is empty");
    refused("type", json!({"text": "x".repeat(100_001)}), "`text` must be a string of at most");
    let nested = json!({"actions": [{"action": "screenshot"}, {"action": "batch"}]});
    refused("batch", nested, "step 2: a batch cannot hold a batch");
}

fn mcp(tool: &str, arguments: Value) -> Action {
    Call::parse(Dialect::Mcp, tool.parse().unwrap(), &arguments).unwrap().action
}

#[test]
fn what_a_parser_refuses_cannot_be_built_by_hand() {
    #[track_caller]
    fn refused<T: valid::Check>(input: T, why: &str) {
        let actual = Valid::new(input).err().expect("a refusal").to_string();
        assert!(actual.contains(why), "{actual}");
    }
    let (corner, second) = (Point { x: 5, y: 5 }, Duration::from_secs(1));
    refused(Region { start: corner, end: corner }, "the region is empty");
    refused(Text::from("a\u{7f}"), "U+007F");
    refused(Text::from("x".repeat(limits::TEXT + 1)), "at most 100000 characters");
    refused(Press { keys: "a".parse().unwrap(), repeat: 0 }, "`repeat`");
    refused(Hold { chord: "a".parse().unwrap(), duration: Duration::MAX }, "`duration`");
    refused(301 * second, "from 0 to 300");
    let scroll = Scroll { direction: Direction::Up, amount: 101, at: Place::Centre, held: None };
    refused(scroll, "`scroll_amount`");
    refused(Launch { app: " ".into(), args: Vec::new() }, "`app` must not be blank");
    refused(Launch { app: "xterm".into(), args: vec![String::new(); 101] }, "`args`");
    refused(WindowRequest { change: WindowChange::Close, window: String::new() }, "`window`");
    refused(ClipboardText(String::new()), "`text` is empty");
    refused(Search(String::new()), "`find`");
    refused(WaitFor { text: None, window: None, timeout: second }, "needs `text`");
    refused(WaitFor { text: Some("a".into()), window: None, timeout: 31 * second }, "`timeout`");
    refused(Vec::<Action>::new(), "`actions`");
    refused(vec![Action::Screenshot; 11], "at most 10 pictures");
    refused(vec![Action::Batch(Valid::new(vec![Action::MouseUp]).unwrap())], "cannot hold a batch");
}

#[test]
fn each_call_has_the_effects_that_policies_rely_on() {
    let facts = |step: Effects| {
        let all = [
            ("acts", step.acts()),
            ("keyboard", step.uses_keyboard()),
            ("to-focus", step.sends_keys_to_focus()),
            ("pointer", step.uses_pointer()),
            ("in-place", step.starts_at_pointer()),
            ("picks-window", step.picks_window()),
            ("risk", step.risk != Risk::None),
        ];
        all.iter().filter(|it| it.1).map(|it| it.0).collect::<Vec<_>>().join(" ")
    };
    let click = |held| json!({"x": 1, "y": 1, "modifiers": held});
    let steps = json!([{"action": "wait", "duration": 0}, {"action": "type", "text": "a"}]);
    for (tool, arguments, expected) in [
        ("screenshot", json!({}), ""),
        ("mouse_move", json!({"x": 1, "y": 1}), "acts pointer"),
        ("triple_click", click("ctrl"), "acts keyboard pointer picks-window"),
        ("left_click", click("a"), "acts keyboard to-focus pointer picks-window"),
        ("left_mouse_down", json!({}), "acts pointer in-place picks-window"),
        ("left_mouse_up", json!({}), "acts pointer"),
        ("scroll", json!({"scroll_direction": "up"}), "acts pointer"),
        ("hold_key", json!({"text": "shift", "duration": 0}), "acts keyboard to-focus"),
        ("launch", json!({}), ""),
        ("launch", json!({"app": "xterm"}), "acts picks-window"),
        ("windows", json!({}), ""),
        ("windows", json!({"action": "close", "window": "a"}), "acts picks-window risk"),
        ("clipboard", json!({}), "risk"),
        ("clipboard", json!({"text": "a"}), "acts"),
        ("batch", json!({"actions": steps}), "|acts keyboard to-focus"),
    ] {
        let actual: Vec<_> = mcp(tool, arguments).effects().map(facts).collect();
        assert_eq!(actual.join("|"), expected, "{tool}");
    }
}

#[test]
fn private_text_is_omitted_from_records_descriptions_and_sentences() {
    for (tool, mut arguments, record) in [
        ("type", json!({"text": "ada\tpwd"}), json!({"length": 7})),
        (
            "key",
            json!({"text": "p w d F1"}),
            json!({"keys": [null, null, null, "F1"], "repeat": 1}),
        ),
        ("launch", json!({"app": "a", "args": ["pwd"]}), json!({"app": "a", "args": [null]})),
        ("clipboard", json!({"text": "pwd"}), json!({"length": 3})),
        ("read", json!({"find": "pwd"}), json!({"length": 3})),
        ("wait_for", json!({"text": "pwd"}), json!({"length": 3, "seconds": 10.0})),
    ] {
        let alone = mcp(tool, arguments.clone());
        arguments["action"] = tool.into();
        let batch = mcp("batch", json!({"actions": [arguments]}));
        let mut expected = record;
        expected["tool"] = tool.into();
        assert_eq!(TypedText::Omit.record(&alone), expected);
        assert_eq!(TypedText::Omit.record(&batch), json!({"tool": "batch", "steps": [expected]}));
        for action in [alone, batch] {
            assert_eq!(TypedText::Omit.describe(&action), action.tool().name());
            assert_eq!(TypedText::Omit.sentence("Use pwd", &action), "Use [typed text]");
            assert_eq!(TypedText::Keep.sentence("Use pwd", &action), "Use pwd");
        }
    }
    assert_eq!(TypedText::Omit.describe(&mcp("key", json!({"text": "ctrl+a"}))), r#"key "ctrl+a""#);
    let clipped = TypedText::Clip(2).record(&mcp("type", json!({"text": "héllo"})));
    assert_eq!(clipped, json!({"tool": "type", "length": 5, "text": "hé"}));
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        (0..40).prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        prop::sample::select(&["up", "ctrl+a", "close", "wait", "1e999", "[1,2]"][..])
            .prop_map(Value::from),
        any::<String>().prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 8, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            inner.prop_map(|action| json!({"action": action})),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_arguments_give_that_tools_action_or_one_short_line(
        tool in prop::sample::select(Tool::ALL),
        dialect in prop::sample::select(&[Dialect::Mcp, Dialect::Toolset][..]),
        values in prop::collection::vec(any_value(), 6),
    ) {
        let arguments = tool.params(dialect).map(|param| param.name).zip(values).collect();
        match Call::parse(dialect, tool, &arguments) {
            Ok(call) => {
                prop_assert_eq!(call.action.tool(), tool);
                prop_assert!(!tool.is_read_only() || !call.action.effects().any(|it| it.acts()));
            }
            Err(Invalid(why)) => prop_assert!(why.len() < 1000 && !why.contains('\n'), "{}", why),
        }
    }
}
