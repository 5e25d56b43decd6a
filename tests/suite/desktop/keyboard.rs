//! `key` and `hold_key`.

use rig::{
    Layout, Terminal, TextField, Toolkit, json,
    process::{Signal, signal},
    wait_eq,
};

use super::{patient, with_probe};

#[test]
fn a_sequence_is_pressed_in_order_and_repeated_whole() {
    let (mut session, probe) = with_probe();
    session.ok("key", json!({"text": "Ctrl+B enter", "repeat": 2}));
    probe.expect(&["+Control_L", "+b", "-b", "-Control_L", "+Return", "-Return"].repeat(2));
}

#[test]
fn single_characters_type_themselves() {
    let (mut session, probe) = with_probe();
    session.key("a A + plus é Cyrillic_ZHE U5929 space x BackSpace");
    wait_eq("aA++éЖ天 ", || probe.text());
    assert_eq!(session.display().held(), 0);
}

#[test]
fn a_key_is_held_for_its_duration() {
    let (mut session, probe) = with_probe();
    session.ok("hold_key", json!({"text": "shift", "duration": 0.3}));
    let times = probe.expect(&["+Shift_L", "-Shift_L"]);
    // X counts whole milliseconds.
    assert!(times[1].wrapping_sub(times[0]) >= 299, "{times:?}");
}

#[test]
fn cancelling_a_hold_lets_go() {
    let (mut session, probe) = with_probe();
    let hold = session.send("hold_key", json!({"text": "ctrl+shift", "duration": 30}));
    let pressed = probe.expect(&["+Control_L", "+Shift_L"]);
    session.client.cancel(hold);
    let released = probe.expect(&["-Shift_L", "-Control_L"]);
    assert!(released[0].wrapping_sub(pressed[0]) < 29_000, "the hold ran its course");
    session.key("a");
    probe.expect(&["+a", "-a"]);
}

#[test]
fn shortcuts_work_under_a_layout_without_latin_letters() {
    let mut session = patient();
    session.display().set_layout(Layout::named("ru"));
    let mut editor = TextField::open(Toolkit::Gtk, session.display());
    session.type_text("old");
    session.key("Ctrl+A");
    session.type_text("new");
    editor.expect(&mut session, "new");
}

#[test]
fn a_lock_pressed_in_a_sequence_does_not_change_the_keys_after_it() {
    let (mut session, probe) = with_probe();
    session.key("KP_1 Num_Lock KP_2 Caps_Lock a Caps_Lock b");
    assert_eq!(probe.text(), "12ab");
}

#[test]
fn alt_tab_switches_windows_however_slow_the_window_manager_is() {
    let mut session = patient();
    let terminal = Terminal::open(session.display());
    let first = session.display().active_window();
    let _other = Terminal::open(session.display());
    session.screenshot();
    let manager = session.display().manager();
    signal(manager, Signal::STOP);
    let pressed = session.call("key", json!({"text": "alt+Tab"}));
    signal(manager, Signal::CONT);
    pressed.ok();
    wait_eq(first, || session.display().active_window());
    session.type_text("here");
    wait_eq("here", || terminal.text());
}

#[test]
fn keys_in_another_notation_press_nothing_and_get_the_right_spelling() {
    let (mut session, probe) = with_probe();
    for (written, right) in [
        ("cmd+a", "ctrl+a"),
        ("cmd+w", "ctrl+w"),
        ("⌘+a", "ctrl+a"),
        ("Meta+a", "ctrl+a"),
        ("ctrl a", "ctrl+a"),
        ("Shift Tab", "shift+Tab"),
        ("ctrl-a", "ctrl+a"),
        ("Ctrl + A", "ctrl+a"),
        ("<ctrl>+c", "ctrl+c"),
        ("^c", "ctrl+c"),
        ("[Enter]", "Return"),
        ("ctrl,a", "ctrl+a"),
        ("↓", "Down"),
        ("cmd", "ctrl"),
    ] {
        let steps = json!([{"action": "type", "text": "x"}, {"action": "key", "text": written}]);
        for (tool, arguments) in [
            ("key", json!({"text": written})),
            ("hold_key", json!({"text": written, "duration": 0})),
            ("left_click", json!({"x": 9, "y": 9, "modifiers": written})),
            ("batch", json!({"actions": steps})),
        ] {
            let error = session.error(tool, arguments);
            assert!(error.contains(&format!("you probably mean {right:?}")), "{written}: {error}");
        }
    }
    session.key("b+Control");
    probe.expect(&["+Control_L", "+b", "-b", "-Control_L"]);
}
