//! Listing and changing windows, and what other results say of them.

use rig::{Answer, App, Display, Editor, Terminal, json, wait_eq};

use super::{patient, setup, with_probe};

fn titled(display: &Display, title: &str) -> App {
    App::open(display, "xterm", |command, _| _ = command.args(["-T", title]))
}

#[test]
fn a_window_is_listed_focused_and_maximized() {
    let mut session = patient();
    let terminal = Terminal::open(session.display());
    let first = session.display().active_window().unwrap();
    let _other = titled(session.display(), &format!("Say \"yes\"{}", "!".repeat(500)));
    let list = session.ok("windows", json!({})).text();
    let line = list.lines().find(|line| line.contains(r#""Say \"yes\"!"#)).expect(&list);
    assert!(line.contains(" focused ") && line.len() < 200 && list.contains("screen content"));

    session.ok("windows", json!({"action": "focus", "window": first}));
    let typed = session.ok("type", json!({"text": "here\n"})).text();
    assert!(typed.contains(&format!("The keys went to window {first} ")), "{typed}");
    wait_eq("here\n", || terminal.text());

    session.ok("windows", json!({"action": "maximize", "window": first}));
    assert!(session.display().rect(first).width > 1260);
    for (window, why) in [("xterm", "2 windows match"), ("nothing", "no open window")] {
        let refusal = session.error("windows", json!({"action": "focus", "window": window}));
        assert!(refusal.contains(why) && !refusal.contains("Say"), "{refusal}");
    }
}

#[test]
fn a_long_list_keeps_the_focused_window_and_says_what_it_left_out() {
    let (mut session, probe) = with_probe();
    let oldest = session.display().active_window().unwrap();
    probe
        .eval("for {set n 1} {$n <= 104} {incr n} {toplevel .note$n -width 20 -height 20; update}");
    wait_eq(105, || session.display().windows().len());
    session.ok("windows", json!({"action": "focus", "window": oldest}));
    let list = session.ok("windows", json!({})).text();
    let lines: Vec<_> = list.lines().filter(|line| line.starts_with("window ")).collect();
    assert!(lines[0].starts_with(&format!("window {oldest} ")) && lines[0].contains(" focused "));
    assert!(lines.len() == 100 && list.contains("the oldest 5 are left out"), "{list}");
    assert!(list.contains("\"note104\"") && !list.contains("\"note1\""), "{list}");
    session.ok("windows", json!({"action": "focus", "window": "note1"}));
}

#[test]
fn closing_needs_a_yes() {
    let mut session = setup().answering(Answer::Refuse).start();
    let _window = titled(session.display(), "Draft");
    let close = json!({"action": "close", "window": "draft"});
    assert!(session.error("windows", close.clone()).contains("declined"));
    assert_eq!(session.display().windows().len(), 1);
    session.client.answer = Some(Answer::Approve);
    session.ok("windows", close);
    wait_eq(0, || session.display().windows().len());
}

#[test]
fn a_new_dialog_is_mentioned_once() {
    let mut session = patient();
    let _editor = Editor::gtk(session.display());
    session.screenshot();
    let mut said = session.ok("key", json!({"text": "ctrl+o"})).text();
    said += &session.ok("wait_for", json!({"window": "Open File", "timeout": 30})).text();
    said += &session.ok("screenshot", json!({})).text();
    assert_eq!(said.matches("Opened: dialog").count(), 1, "{said}");
}
