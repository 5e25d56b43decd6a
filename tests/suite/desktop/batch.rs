//! Several steps in one call.

use rig::{Answer, Terminal, json, wait_eq};

use super::{patient, setup};

#[test]
fn steps_run_in_order_and_end_with_a_screenshot() {
    let mut session = patient();
    let terminal = Terminal::open(session.display());
    let steps = json!([
        {"action": "type", "text": "one "},
        {"action": "mouse_move", "x": 30, "y": 40},
        {"action": "cursor_position"},
        {"action": "computer_key", "text": "t w o Return"},
    ]);
    let reply = session.ok("batch", json!({"actions": steps}));
    wait_eq("one two\n", || terminal.text());
    assert!(reply.text().contains("Ran 4 of 4 steps.") && reply.text().contains("3: X=30,Y=40"));
    assert!(reply.picture().differences(&session.screenshot()).is_empty());
}

#[test]
fn nothing_runs_unless_every_step_may() {
    let setup = setup().flags(&["--disable", "scroll,screenshot"]);
    let mut session = setup.answering(Answer::Refuse).start();
    let terminal = Terminal::open(session.display());
    let cases = [
        (json!({"action": "left_click", "x": 5000, "y": 1}), "step 2"),
        (json!({"action": "zoom", "x0": 0, "y0": 0, "x1": 5000, "y1": 9}), "step 2"),
        (json!({"action": "key", "text": "NoSuchKey"}), "step 2"),
        (json!({"action": "scroll", "scroll_direction": "up"}), "scroll is disabled"),
        (json!({"action": "key", "text": "alt+F4"}), "declined"),
    ];
    for (second, why) in cases {
        let steps = json!([{"action": "type", "text": "never\n"}, second]);
        let refusal = session.error("batch", json!({"actions": steps}));
        assert!(refusal.contains(why), "{refusal}");
    }
    let blind = session.ok("batch", json!({"actions": [{"action": "type", "text": "only\n"}]}));
    wait_eq("only\n", || terminal.text());
    assert_eq!(blind.0["content"].as_array().unwrap().len(), 1, "screenshots are disabled");
}

#[test]
fn a_failure_stops_it_and_says_which_steps_ran() {
    let mut session = patient();
    let terminal = Terminal::open(session.display());
    let steps = json!([
        {"action": "type", "text": "a"},
        {"action": "type", "text": "b"},
        {"action": "wait_for", "window": "no such title", "timeout": 0},
        {"action": "type", "text": "never"},
    ]);
    let failure = session.error("batch", json!({"actions": steps}));
    assert!(failure.contains("step 3 of 4 (wait_for): steps 1 to 2 ran"), "{failure}");
    session.key("Return");
    wait_eq("ab\n", || terminal.text());
}
