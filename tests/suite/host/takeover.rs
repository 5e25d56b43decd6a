//! The person's input stops the agent; the agent's own never does.

use std::time::{Duration, Instant};

use rig::{Person, Probe, Terminal, Witness, json, wait_eq, wait_until};

use super::{TOOK_OVER, agent, desk, person_moves};

#[test]
fn the_witness_sees_exactly_what_the_agent_sent() {
    let desk = desk();
    let (_probe, mut witness) = (Probe::open(&desk.display), Witness::start(&desk.display));
    let mut agent = agent(&desk);
    agent.ok("left_click", json!({"x": 30, "y": 40, "modifiers": "ctrl"}));
    agent.type_text("A");
    assert_eq!(
        witness.until("KeyRelease(ShiftLeft)"),
        [
            "MouseMove { x: 30.0, y: 40.0 }",
            "KeyPress(ControlLeft)",
            "ButtonPress(Left)",
            "ButtonRelease(Left)",
            "KeyRelease(ControlLeft)",
            "KeyPress(ShiftLeft)",
            "KeyPress(KeyA)",
            "KeyRelease(KeyA)",
            "KeyRelease(ShiftLeft)",
        ]
    );
}

#[test]
fn a_move_stops_long_text_and_the_count_is_true() {
    let desk = desk();
    let (terminal, mut witness) = (Terminal::open(&desk.display), Witness::start(&desk.display));
    let mut agent = agent(&desk);
    let call = agent.send("type", json!({"text": "a".repeat(20_000)}));
    witness.until("KeyRelease(KeyA)");
    desk.person().move_to(900, 700);
    let error = agent.client.finish(call).error();
    assert!(error.contains(TOOK_OVER), "{error}");
    let (before, _) = error.split_once(" of 20000 characters were sent").expect("a count");
    let sent: usize = before.rsplit(' ').next().unwrap().parse().unwrap();
    wait_eq("a".repeat(sent), || terminal.text());

    witness.until("MouseMove");
    desk.person().press("x");
    let late = witness.until("KeyPress(KeyX)");
    assert!(late.len() <= 3, "more than the key in flight came after the person: {late:?}");
}

#[test]
fn a_key_ends_a_hold_even_from_a_tool_that_uses_xtest_too() {
    let desk = desk();
    let (_probe, mut witness) = (Probe::open(&desk.display), Witness::start(&desk.display));
    let mut agent = agent(&desk);
    let call = agent.send("hold_key", json!({"text": "ctrl+shift", "duration": 30}));
    witness.until("KeyPress(ShiftLeft)");
    Person(&desk.display).press("x");
    let error = agent.client.finish(call).error();
    assert!(error.contains(TOOK_OVER) && error.contains("let go after"), "{error}");
    assert_eq!(desk.display.held(), 0);
}

#[test]
fn a_drag_is_let_go_on_the_way() {
    let desk = desk();
    let probe = Probe::open(&desk.display);
    let mut agent = agent(&desk);
    agent.screenshot();
    // A drag waits for its application, so a frozen one keeps it going until the person comes.
    probe.app.stop();
    let call = agent.send("left_click_drag", json!({"from_x": 9, "from_y": 9, "x": 900, "y": 9}));
    wait_eq(1, || desk.display.held());
    desk.person().move_to(500, 500);
    let error = agent.client.finish(call).error();
    assert!(error.contains(TOOK_OVER) && error.contains("let go on the way"), "{error}");
    probe.app.resume();
    wait_eq(0, || desk.display.held());
}

#[test]
fn a_button_held_between_calls_is_let_go_and_the_next_call_says_so() {
    let desk = desk();
    let probe = Probe::open(&desk.display);
    let mut agent = agent(&desk);
    agent.ok("mouse_move", json!({"x": 100, "y": 100}));
    agent.ok("left_mouse_down", json!({}));
    person_moves(&desk, 300, 300);
    probe.expect(&["press 1 at 100,100", "release 1 at 300,300"]);
    assert!(agent.error("mouse_move", json!({"x": 200, "y": 200})).contains("was let go"));
    assert_eq!(desk.display.pointer(), (300, 300));
}

#[test]
fn an_action_waits_for_quiet_and_gives_up_on_a_busy_person() {
    let desk = desk();
    let probe = Probe::open(&desk.display);
    let mut agent = agent(&desk);
    let touched = Instant::now();
    person_moves(&desk, 300, 300);
    agent.click(50, 60);
    assert!(touched.elapsed() >= Duration::from_millis(1500));
    probe.expect(&["press 1 at 50,60", "release 1 at 50,60"]);

    desk.person().key("shift", true);
    wait_until("the person's key", || desk.display.held() == 1);
    agent.screenshot();
    let asked = Instant::now();
    let error = agent.error("left_click", json!({"x": 70, "y": 80}));
    assert!(error.contains("using the machine") && asked.elapsed() >= Duration::from_secs(5));
    assert_eq!(desk.display.held(), 1, "the person's key stays down");
    probe.expect(&["+Shift_L"]);
}

#[test]
fn the_agents_own_input_never_pauses_it() {
    let desk = desk();
    let terminal = Terminal::open(&desk.display);
    let mut agent =
        rig::Setup::new().on_host(&desk.display).flags(&["--typing-delay", "0"]).start();
    let text = "Aé天b ".repeat(900);
    agent.type_text(&text);
    wait_eq(text, || terminal.text());
    // Long enough for the key to repeat.
    agent.ok("hold_key", json!({"text": "x", "duration": 0.9}));
    agent.ok("scroll", json!({"scroll_direction": "up", "x": 600, "y": 400}));
    agent.ok("left_click_drag", json!({"from_x": 600, "from_y": 400, "x": 0, "y": 0}));
    agent.click(0, 0);
    agent.key("ctrl+alt+shift+k");
    agent.screenshot();
}
