//! The pointer tools.

use rig::{Browser, Engine, json, pages, wait_eq};

use super::{patient, with_probe};

#[test]
fn a_move_arrives_and_is_reported_back() {
    let (mut session, probe) = with_probe();
    for (x, y) in [(300, 200), (1279, 799)] {
        session.ok("mouse_move", json!({"x": x, "y": y}));
        probe.expect_pointer(x, y);
        let text = session.ok("cursor_position", json!({})).text();
        assert!(text.contains(&format!("X={x},Y={y}")), "{text}");
    }
}

#[test]
fn each_button_clicks_where_it_was_told() {
    let (mut session, probe) = with_probe();
    for (tool, button) in [("left_click", 1), ("middle_click", 2), ("right_click", 3)] {
        let x = button * 100;
        session.ok(tool, json!({"x": x, "y": 200}));
        let place = format!("{button} at {x},200");
        probe.expect(&[&format!("press {place}"), &format!("release {place}")]);
    }
}

#[test]
fn modifiers_are_held_for_the_click_and_no_longer() {
    let (mut session, probe) = with_probe();
    session.ok("left_click", json!({"x": 300, "y": 200, "modifiers": "Ctrl+shift"}));
    probe.expect(&[
        "+Control_L",
        "+Shift_L",
        "press 1 at 300,200 ctrl shift",
        "release 1 at 300,200 ctrl shift",
        "-Shift_L",
        "-Control_L",
    ]);
}

#[test]
fn a_double_click_is_one_in_tk() {
    let (mut session, probe) = with_probe();
    session.ok("double_click", json!({"x": 300, "y": 200}));
    let release = "release 1 at 300,200";
    probe.expect(&["press 1 at 300,200", release, "press 1 at 300,200 x2", release]);
}

#[test]
fn the_button_stays_down_between_calls() {
    let (mut session, probe) = with_probe();
    session.ok("mouse_move", json!({"x": 300, "y": 200}));
    session.ok("left_mouse_down", json!({}));
    probe.expect(&["press 1 at 300,200"]);
    session.ok("mouse_move", json!({"x": 500, "y": 400}));
    assert_eq!(session.display().held(), 1);
    session.ok("left_mouse_up", json!({}));
    probe.expect(&["release 1 at 500,400"]);
}

#[test]
fn a_drag_starts_and_ends_on_its_points() {
    let (mut session, probe) = with_probe();
    let drag = json!({"from_x": 100, "from_y": 150, "x": 700, "y": 500, "modifiers": "shift"});
    session.ok("left_click_drag", drag);
    probe.expect(&[
        "+Shift_L",
        "press 1 at 100,150 shift",
        "release 1 at 700,500 shift",
        "-Shift_L",
    ]);
}

#[test]
fn a_scroll_is_three_notches_at_the_centre_by_default() {
    let (mut session, probe) = with_probe();
    session.ok("mouse_move", json!({"x": 100, "y": 100}));
    session.ok("scroll", json!({"scroll_direction": "down"}));
    probe.expect(&["press 5 at 640,400", "release 5 at 640,400"].repeat(3));
}

#[test]
fn a_point_off_the_screen_is_refused_and_the_pointer_stays() {
    let (mut session, probe) = with_probe();
    session.ok("mouse_move", json!({"x": 300, "y": 200}));
    for (x, y) in [(5000, 10), (-1, 10), (1280, 10), (10, 800)] {
        for (tool, arguments) in [
            ("left_click", json!({"x": x, "y": y, "modifiers": "ctrl"})),
            ("mouse_move", json!({"x": x, "y": y})),
            ("scroll", json!({"x": x, "y": y, "scroll_direction": "up"})),
            ("left_click_drag", json!({"from_x": 50, "from_y": 50, "x": x, "y": y})),
        ] {
            let message = session.error(tool, arguments);
            assert!(message.contains(if y == 800 { "799" } else { "1279" }), "{message}");
            assert_eq!(session.display().pointer(), (300, 200));
        }
    }
    session.key("a");
    probe.expect(&["+a", "-a"]);
}

#[test]
fn chromium_counts_clicks_as_they_were_meant() {
    let mut session = patient();
    let browser = Browser::chromium(session.display(), pages::POINTER);
    let point = json!({"x": 500, "y": 300});
    let tools = ["left_click", "left_click", "double_click", "triple_click", "left_click"];
    session.pipeline(tools.map(|tool| (tool, point.clone())));
    wait_eq(json!([1, 1, 1, 2, 1, 2, 3, 1]), || browser.eval("clicks"));
}

#[test]
fn chromium_gets_every_notch_in_all_four_directions() {
    let mut session = patient();
    let browser = Browser::chromium(session.display(), pages::POINTER);
    for (direction, amount, x, y) in
        [("down", 10, 0, 10), ("right", 7, 7, 10), ("up", 4, 7, 6), ("left", 1, 6, 6)]
    {
        let scroll =
            json!({"scroll_direction": direction, "scroll_amount": amount, "x": 500, "y": 300});
        session.ok("scroll", scroll);
        wait_eq(json!({"x": x, "y": y}), || browser.eval("notches"));
        wait_eq(browser.eval("travel"), || browser.eval("scrollY"));
    }
}

fn drops_onto_a_small_target(engine: Engine) {
    let mut session = patient();
    let browser = Browser::open(engine, session.display(), pages::POINTER);
    session.ok("left_click_drag", json!({"from_x": 130, "from_y": 130, "x": 910, "y": 510}));
    wait_eq(json!(["parcel"]), || browser.eval("dropped"));
}

#[test]
fn an_html5_drag_drops_in_chromium() {
    drops_onto_a_small_target(Engine::Chromium);
}

#[test]
fn an_html5_drag_drops_in_firefox() {
    drops_onto_a_small_target(Engine::Firefox);
}
