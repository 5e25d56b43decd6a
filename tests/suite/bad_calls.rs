//! A bad call says what is wrong, presses nothing, and leaves the desktop usable.

use rig::{Probe, Setup, json};

#[test]
fn each_error_names_its_cause_and_nothing_is_pressed() {
    let mut session = Setup::new().start();
    let probe = Probe::open(session.display());
    let pointer = session.display().pointer();
    for (tool, arguments, expected) in [
        ("left_click", json!({"x": 10}), &["`y`", "missing"][..]),
        ("left_click", json!({"x": "left", "y": 10}), &["`x`"]),
        ("left_click", json!({"x": 10.5, "y": 10}), &["`x`"]),
        ("left_click", json!({"x": 1e30, "y": 10}), &["`x`"]),
        ("left_click", json!({"x": 10, "y": 10, "button": 2}), &["button"]),
        ("left_click", json!({"x": 10, "y": 10, "modifiers": "ctrl+"}), &["ctrl+"]),
        ("scroll", json!({"scroll_direction": "sideways"}), &["up", "down", "left", "right"]),
        ("scroll", json!({"scroll_direction": "up", "scroll_amount": 0}), &["1 to 10"]),
        ("scroll", json!({"scroll_direction": "up", "scroll_amount": 11}), &["1 to 10"]),
        ("scroll", json!({"scroll_direction": "up", "x": 10}), &["`y`"]),
        ("key", json!({"text": "a", "repeat": 101}), &["1 to 100"]),
        ("key", json!({"text": "a b 119"}), &["119", "key code"]),
        ("key", json!({"text": "a NoSuchKey"}), &["NoSuchKey"]),
        ("key", json!({"text": ""}), &["no key"]),
        ("hold_key", json!({"text": "a", "duration": 31}), &["0 to 30"]),
        ("hold_key", json!({"text": "a b", "duration": 1}), &["chord"]),
        ("windows", json!({"window": "Draft"}), &["`window` has no effect", "focus"]),
        ("windows", json!({"action": "list", "window": "Draft"}), &["`window` has no effect"]),
        (
            "batch",
            json!({"actions": [{"action": "type", "text": "x"}, {"action": "windows", "window": "Draft"}]}),
            &["step 2", "window_action"],
        ),
        ("launch", json!({"args": ["notes.txt"]}), &["`app`"]),
        ("wait", json!({"duration": -1}), &["0 to 30"]),
        ("type", json!({"text": ["a"]}), &["`text`"]),
        ("type", json!({"text": "a\u{7f}"}), &["U+007F"]),
        ("zoom", json!({"x0": 50, "y0": 0, "x1": 50, "y1": 10}), &["x0 < x1"]),
        ("zoom", json!({"x0": 0, "y0": 0, "x1": 1281, "y1": 10}), &["1280"]),
    ] {
        let message = session.error(tool, arguments.clone());
        assert!(expected.iter().all(|part| message.contains(part)), "{arguments}: {message}");
    }
    assert_eq!(session.display().pointer(), pointer);
    session.key("z");
    probe.expect(&["+z", "-z"]);
}

#[test]
fn a_macs_chord_is_refused_even_where_no_gate_looks_at_it() {
    let mut session = Setup::new().flags(&["--confirm", "never"]).start();
    let probe = Probe::open(session.display());
    assert!(session.error("key", json!({"text": "x cmd+a"})).contains("\"ctrl+a\""));
    session.key("z");
    probe.expect(&["+z", "-z"]);
}

#[test]
fn numbers_and_nulls_are_taken_as_models_write_them() {
    let mut session = Setup::new().start();
    let probe = Probe::open(session.display());
    session.ok("left_click", json!({"x": "300", "y": 200.0, "modifiers": null, "intent": "test"}));
    probe.expect(&["press 1 at 300,200", "release 1 at 300,200"]);
}
