//! `type` with `paste` enters text whole, and leaves the clipboard as it was.

use std::fs;

use rig::{
    Answer, App, Browser, Engine, Layout, Probe, Selection, TextField, Toolkit, Value, json, pages,
    samples::{self, CODE},
    wait_eq, wait_until,
};

use super::{patient, setup};

fn pasting(text: &str) -> Value {
    json!({"text": text, "paste": true})
}

fn pastes_exactly(toolkit: Toolkit) {
    let mut session = patient();
    let mut field = TextField::open(toolkit, session.display());
    let _copied = Selection::clipboard(session.display()).fill("UTF8_STRING", b"copied");
    let _selected = Selection(session.display(), "PRIMARY").fill("UTF8_STRING", b"selected");
    session.ok("type", pasting(CODE));
    field.expect(&mut session, CODE);

    session.display().set_layout(Layout { caps_lock: true, ..Layout::named("ru") });
    let steps = [json!({"action": "type", "text": "a\r\nb\rc", "paste": true})];
    session.ok("batch", json!({"actions": steps}));
    field.expect(&mut session, "a\nb\nc");
    assert_eq!(Selection::clipboard(session.display()).text(), "copied");
    assert_eq!(Selection(session.display(), "PRIMARY").text(), "selected");
}

#[test]
fn whole_in_xterm() {
    pastes_exactly(Toolkit::Xterm);
}

#[test]
fn whole_in_a_gtk_terminal() {
    pastes_exactly(Toolkit::Vte);
}

#[test]
fn whole_in_gtk() {
    pastes_exactly(Toolkit::Gtk);
}

#[test]
fn whole_in_qt() {
    pastes_exactly(Toolkit::Qt);
}

#[test]
fn whole_in_chromium() {
    pastes_exactly(Toolkit::Chromium);
}

#[test]
fn whole_in_firefox() {
    pastes_exactly(Toolkit::Firefox);
}

#[test]
fn the_longest_text_replaces_what_is_selected_and_an_empty_clipboard_stays_empty() {
    let mut session = patient();
    let mut editor = TextField::open(Toolkit::Gtk, session.display());
    session.type_text("old");
    session.key("ctrl+a");
    let text = format!("{}\n", samples::cjk(49, 0)).repeat(2000);
    session.ok("type", pasting(&text));
    editor.expect(&mut session, &text);
    assert_eq!(Selection::clipboard(session.display()).owner(), x11rb::NONE);
}

#[test]
fn a_terminal_pastes_the_text_and_not_what_is_selected_in_it() {
    let mut session = patient();
    let mut terminal = TextField::open(Toolkit::Xterm, session.display());
    session.type_text("word ");
    let display = session.display();
    let window = display.rect(display.active_window().unwrap());
    session.ok("double_click", json!({"x": window.x + 10, "y": window.y + 8}));
    wait_eq("word", || Selection(session.display(), "PRIMARY").text());
    session.ok("type", pasting("pasted"));
    terminal.expect(&mut session, "word pasted");
    assert_eq!(Selection(session.display(), "PRIMARY").text(), "word");
}

#[test]
fn every_form_on_the_clipboard_is_put_back() {
    let mut session = patient();
    let page = format!("<p id=rich>Some <b>bold</b> words</p>{}", pages::TEXT);
    let browser = Browser::chromium(session.display(), &page);
    browser.eval("field.blur(), getSelection().selectAllChildren(rich)");
    session.key("ctrl+c");
    wait_eq("Some bold words", || Selection::clipboard(session.display()).text());
    let before = Selection::clipboard(session.display()).forms();
    assert!(before.contains_key("text/html"), "{:?}", before.keys());
    browser.eval("field.focus()");
    session.ok("type", pasting("one "));
    assert_eq!(Selection::clipboard(session.display()).forms(), before);

    let picture: Vec<u8> = (0..3_000_000u32).map(|n| (n % 251) as u8).collect();
    let _copied = Selection::clipboard(session.display()).fill("image/png", &picture);
    session.ok("type", pasting("two"));
    let after = Selection::clipboard(session.display()).forms();
    assert!(after == [("image/png".into(), picture)].into(), "{:?}", after.keys());
    assert_eq!(browser.eval("field.value"), "one two");
}

#[test]
fn a_page_that_reads_the_clipboard_slowly_never_gets_what_it_held_before() {
    let mut session = patient();
    let browser = Browser::chromium(session.display(), pages::TEXT);
    let _copied = Selection::clipboard(session.display()).fill("UTF8_STRING", b"swordfish");
    browser.eval(
        "field.onpaste = event => { event.clipboardData.getData('text'); \
         for (const end = Date.now() + 700; Date.now() < end;); }, 0",
    );
    session.ok("type", pasting("pasted"));
    assert_eq!(browser.eval("field.value"), "pasted");
}

#[test]
fn text_that_nothing_takes_is_an_error() {
    let mut session = patient();
    let _probe = App::open(session.display(), "wish", |command, home| {
        fs::write(home.join("label.tcl"), "pack [label .l -text {No field here}]").unwrap();
        command.arg("label.tcl");
    });
    let _copied = Selection::clipboard(session.display()).fill("UTF8_STRING", b"copied");
    let message = session.error("type", pasting("hunter2"));
    assert!(message.contains("did not take") && !message.contains("hunter"), "{message}");
    assert_eq!(Selection::clipboard(session.display()).text(), "copied");
}

#[test]
fn a_page_with_no_field_in_focus_is_an_error() {
    for engine in [Engine::Chromium, Engine::Firefox] {
        let mut session = patient();
        let _browser = Browser::open(engine, session.display(), "<p>No field here</p>");
        let message = session.error("type", pasting("lost"));
        assert!(message.contains("did not take"), "{engine:?}: {message}");
    }
}

#[test]
fn nothing_is_pasted_into_an_open_menu() {
    let mut session = patient();
    let mut editor = TextField::open(Toolkit::Gtk, session.display());
    session.ok("right_click", json!({"x": 640, "y": 400}));
    let message = session.error("type", pasting("lost"));
    assert!(message.contains("menu"), "{message}");
    session.key("Escape");
    session.ok("type", pasting("kept"));
    editor.expect(&mut session, "kept");
}

#[test]
fn a_clipboard_that_cannot_be_saved_stops_the_paste_before_any_key() {
    let mut session = patient();
    let probe = Probe::open(session.display());
    let holder = Selection::clipboard(session.display()).fill("UTF8_STRING", b"copied");
    holder.stop();
    let message = session.error("type", pasting("text"));
    holder.resume();
    assert!(message.contains("nothing was pasted"), "{message}");
    session.key("z");
    probe.expect(&["+z", "-z"]);
}

#[test]
fn an_application_that_is_behind_after_a_cancel_never_gets_what_the_clipboard_held() {
    let mut session = patient();
    let browser = Browser::chromium(session.display(), pages::TEXT);
    let _copied = Selection::clipboard(session.display()).fill("UTF8_STRING", b"swordfish");
    // The page holds the chord up for as long as it takes to cancel.
    browser.eval(
        "field.onkeydown = event => { if (event.key != 'Insert') return; document.title = 'held'; \
         for (const end = Date.now() + 3000; Date.now() < end;); }, 0",
    );
    let call = session.send("type", pasting("pasted"));
    wait_until("the chord", || session.display().active_title().contains("held"));
    session.client.cancel(call);
    wait_eq("swordfish", || Selection::clipboard(session.display()).text());
    wait_eq("pasted", || browser.eval("field.value"));
    browser.eval("field.onkeydown = null");
    wait_until("the clipboard to be as it was", || {
        Selection::clipboard(session.display()).forms().len() == 1
    });
    session.key("ctrl+v");
    wait_eq("pastedswordfish", || browser.eval("field.value"));
}

#[test]
fn it_is_approved_and_logged_as_typing_is() {
    let flags = ["--confirm", "keyboard", "--disable", "clipboard", "--settle-timeout", "20"];
    let mut session = setup().flags(&flags).answering(Answer::Approve).start();
    let mut terminal = TextField::open(Toolkit::Xterm, session.display());
    for paste in [false, true] {
        session.ok("type", json!({"text": "hunter2", "paste": paste, "intent": "Enter hunter2"}));
    }
    session.client.answer = Some(Answer::Refuse);
    session.error("type", pasting("refused"));
    assert_eq!(terminal.arrived(&mut session, "hunter2hunter2", rig::PATIENCE), "hunter2hunter2");
    assert_eq!(session.client.prompts[0]["message"], session.client.prompts[1]["message"]);
    let log = session.client.log();
    assert!(log.contains("Enter") && !log.contains("hunter2"), "{log}");
}
