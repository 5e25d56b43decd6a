//! Calls that arrive with no pause between them.

use std::{
    fs,
    time::{Duration, Instant},
};

use rig::{Editor, Terminal, Value, json, wait_eq, wait_until};

use super::{patient, with_probe};

fn key(keys: &str) -> (&'static str, Value) {
    ("key", json!({"text": keys}))
}

fn typed(text: &str) -> (&'static str, Value) {
    ("type", json!({"text": text}))
}

#[test]
fn pipelined_calls_run_in_arrival_order() {
    let mut session = patient();
    let terminal = Terminal::open(session.display());
    let words: Vec<String> = (0..40).map(|number| format!("{number},")).collect();
    let slow_start = ("wait", json!({"duration": 0.1}));
    session.pipeline([slow_start].into_iter().chain(words.iter().map(|word| typed(word))));
    wait_eq(words.concat(), || terminal.text());
}

#[test]
fn a_pipelined_look_sees_the_action_before_it_and_not_the_one_after() {
    let mut session = patient();
    let calls = (1..=20).flat_map(|step| {
        [("mouse_move", json!({"x": step * 10, "y": 300})), ("cursor_position", json!({}))]
    });
    for (step, pair) in (1..).zip(session.pipeline(calls).chunks(2)) {
        let text = pair[1].text();
        assert!(text.contains(&format!("X={},Y=300", step * 10)), "step {step}: {text}");
    }
}

#[test]
fn a_wait_holds_back_the_next_call() {
    let (mut session, probe) = with_probe();
    session.pipeline([key("a"), ("wait", json!({"duration": 0.4})), key("b")]);
    let times = probe.expect(&["+a", "-a", "+b", "-b"]);
    assert!(times[2].wrapping_sub(times[1]) >= 399, "{times:?}");
}

#[test]
fn a_call_cancelled_in_the_queue_never_runs() {
    let (mut session, probe) = with_probe();
    let start = Instant::now();
    let wait = session.send("wait", json!({"duration": 30}));
    let queued = session.send("key", json!({"text": "a"}));
    session.client.cancel(queued);
    // The answer shows that the server has read the first cancellation.
    session.client.tools();
    session.client.cancel(wait);
    session.key("b");
    probe.expect(&["+b", "-b"]);
    assert!(start.elapsed() < Duration::from_secs(30), "the wait ran its course");
}

/// Opens the Save As dialog and makes the calls that `finish` gives for a path, all at once.
fn saves_through_the_dialog(finish: fn(&str) -> Vec<(&'static str, Value)>) {
    let mut session = patient();
    let editor = Editor::gtk(session.display());
    let path = editor.app.home().join("saved.txt");
    let opening = [typed("kept"), key("ctrl+shift+s"), key("ctrl+a")];
    session.pipeline(opening.into_iter().chain(finish(path.to_str().unwrap())));
    wait_eq("kept", || fs::read_to_string(&path).unwrap_or_default());
}

#[test]
fn the_gtk_save_dialog_takes_a_path_and_then_return() {
    saves_through_the_dialog(|path| vec![typed(path), key("Return")]);
}

#[test]
fn the_gtk_save_dialog_takes_a_path_that_ends_in_a_newline() {
    saves_through_the_dialog(|path| vec![typed(&format!("{path}\n"))]);
}

#[test]
fn a_gtk_menu_item_can_be_clicked_right_after_its_menu() {
    let mut session = patient();
    let _editor = Editor::gtk(session.display());
    let display = session.display();
    let window = display.rect(display.active_window().unwrap());
    let (file_menu, new_item) = (window.y + 12, window.y + 42);
    let click = |y| ("left_click", json!({"x": window.x + 25, "y": y}));
    session.pipeline([click(file_menu), click(new_item)]);
    wait_until("a new document", || session.display().active_title().contains("Untitled"));
}
