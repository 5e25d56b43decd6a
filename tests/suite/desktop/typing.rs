//! `type` puts exactly its text into real applications.

use rig::{
    Browser, Layout, Pending, Probe, Selection, Session, Terminal, TextField, Toolkit, json, pages,
    samples::{self, AWKWARD, LAYOUTS, OFF_THE_LAYOUT},
    wait_eq, wait_for,
};

use super::{patient, setup, with_probe};

const LONGEST: usize = 100_000;

/// One column of the typing matrix: a stall in the middle of many remappings, then every layout.
fn types_exactly(toolkit: Toolkit) {
    let mut session = patient();
    let mut field = TextField::open(toolkit, session.display());
    session.type_text(OFF_THE_LAYOUT);
    field.expect(&mut session, OFF_THE_LAYOUT);

    let distinct = samples::cjk(600, 0);
    field.type_with_a_stall(&mut session, &distinct).ok();
    field.expect(&mut session, &distinct);

    for layout in LAYOUTS {
        session.display().set_layout(layout);
        let text = format!(" {} {AWKWARD}", layout.name);
        session.type_text(&text);
        assert_eq!(session.display().locks(), (layout.group, layout.caps_lock));
        field.expect(&mut session, &text);
    }
}

#[test]
fn exact_in_xterm() {
    types_exactly(Toolkit::Xterm);
}

#[test]
fn exact_in_tk() {
    types_exactly(Toolkit::Tk);
}

#[test]
fn exact_in_gtk() {
    types_exactly(Toolkit::Gtk);
}

#[test]
fn exact_in_qt() {
    types_exactly(Toolkit::Qt);
}

#[test]
fn exact_in_chromium() {
    types_exactly(Toolkit::Chromium);
}

#[test]
fn exact_in_firefox() {
    types_exactly(Toolkit::Firefox);
}

/// For applications that misread keys beyond ASCII, and so get such text pasted.
fn types_exactly_by_other_means(toolkit: Toolkit) {
    let mut session = patient();
    let mut field = TextField::open(toolkit, session.display());
    let _copied = Selection::clipboard(session.display()).fill("UTF8_STRING", b"copied");
    let text = "Привет мир\nplain\t日本語\n👍 𠮷 end";
    session.type_text(text);
    field.expect(&mut session, text);
    for layout in LAYOUTS {
        session.display().set_layout(layout);
        let text = format!("\n{} aB zy @{{}} ^`~\n{AWKWARD}", layout.name);
        session.type_text(&text);
        field.expect(&mut session, &text);
    }
    session.key("shift+Insert");
    field.expect(&mut session, "copied");
}

#[test]
fn exact_in_java() {
    types_exactly_by_other_means(Toolkit::Swing);
}

#[test]
#[ignore = "wine is large and slow to start; `cargo xtask wine` runs this"]
fn exact_in_wine() {
    types_exactly_by_other_means(Toolkit::Wine);
}

#[test]
fn the_keymap_and_group_are_left_as_they_were() {
    let mut session = patient();
    let mut field = TextField::open(Toolkit::Xterm, session.display());
    for group in [0, 1] {
        session.display().set_layout(Layout { group, ..Layout::named("us,ru") });
        let keymap = session.display().keymap();
        session.type_text("aя天");
        field.expect(&mut session, "aя天");
        let display = session.display();
        assert_eq!(display.locks(), (group, false));
        wait_eq(Vec::<String>::new(), || {
            display.keymap().into_iter().filter(|key| !keymap.contains(key)).collect::<Vec<_>>()
        });
        assert_eq!(display.keymap().len(), keymap.len());
    }
}

#[test]
fn a_shortcut_works_where_the_layout_lacks_its_letter() {
    let mut session = patient();
    let browser = Browser::chromium(session.display(), pages::TEXT);
    for layout in [Layout::named("ru"), Layout { group: 1, ..Layout::named("us,ru") }] {
        session.display().set_layout(layout);
        let keymap = session.display().keymap();
        session.type_text("old");
        session.key("ctrl+a");
        session.type_text("фa");
        wait_eq("фa", || browser.eval("field.value"));
        wait_eq(Vec::<String>::new(), || {
            let now = session.display().keymap();
            now.into_iter().filter(|key| !keymap.contains(key)).collect::<Vec<_>>()
        });
    }
}

#[test]
fn each_kind_of_line_break_is_one_break() {
    let mut session = patient();
    let mut editor = TextField::open(Toolkit::Gtk, session.display());
    session.type_text("a\nb\r\nc\rd\te");
    editor.expect(&mut session, "a\nb\nc\nd\te");
}

#[test]
fn a_control_character_refuses_the_whole_text() {
    let (mut session, probe) = with_probe();
    let message = session.error("type", json!({"text": "hunter\u{8}2"}));
    assert!(message.contains("U+0008") && !message.contains("hunter"), "{message}");
    session.type_text("z");
    probe.expect(&["+z", "-z"]);
}

#[test]
fn typing_with_no_window_fails() {
    let message = setup().start().error("type", json!({"text": "lost"}));
    assert!(message.contains("focus"), "{message}");
}

#[test]
fn boxes_that_move_the_focus_get_one_digit_each() {
    let _quiet = rig::load::no_hogs();
    let mut session = patient();
    let browser = Browser::chromium(session.display(), pages::CODE_BOXES);
    session.type_text("482913");
    wait_eq(json!(["4", "8", "2", "9", "1", "3"]), || browser.eval("digits()"));
}

#[test]
fn the_typing_delay_flag_spaces_the_keys() {
    let mut session = setup().flags(&["--typing-delay", "150"]).start();
    let probe = Probe::open(session.display());
    session.type_text("ab");
    let times = probe.expect(&["+a", "-a", "+b", "-b"]);
    assert!(times[2].wrapping_sub(times[0]) >= 149, "{times:?}");
}

/// Starts typing the longest text into a terminal, and returns once it is under way.
fn typing_the_longest_text() -> (Session, Terminal, Pending) {
    // The pace that a terminal gets anyway, except on a real screen.
    let mut session = setup().flags(&["--settle-timeout", "20", "--typing-delay", "0"]).start();
    let terminal = Terminal::open(session.display());
    let arguments = json!({"text": samples::ascii(LONGEST)});
    let call = session.client.send_until_progress("computer_type", arguments);
    (session, terminal, call)
}

/// Asserts that the terminal got a start of the longest text and nothing else, and gives its length.
fn characters_received(session: &mut Session, terminal: &Terminal) -> usize {
    session.type_text("#");
    let text = wait_for("the end mark", || terminal.text().strip_suffix('#').map(str::to_owned));
    assert!(samples::ascii(LONGEST).starts_with(&text), "the text differs");
    text.len()
}

#[test]
fn the_longest_text_arrives_with_progress_on_the_way() {
    let (mut session, terminal, call) = typing_the_longest_text();
    session.client.finish(call).ok();
    let message = session.error("type", json!({"text": samples::ascii(LONGEST + 1)}));
    assert!(message.replace(',', "").contains("100000"), "{message}");
    assert_eq!(characters_received(&mut session, &terminal), LONGEST);

    let progress = &session.client.progress;
    assert!(progress.iter().all(|note| note["total"].as_f64() == Some(LONGEST as f64)));
    assert!(progress.is_sorted_by(|a, b| a["progress"].as_f64() < b["progress"].as_f64()));
}

#[test]
fn cancelling_stops_the_text_and_leaves_no_key_down() {
    let (mut session, terminal, call) = typing_the_longest_text();
    session.client.cancel(call);
    assert!(characters_received(&mut session, &terminal) < LONGEST);
    assert_eq!(session.display().held(), 0);
}

#[test]
fn a_frozen_application_fails_the_call_with_a_true_count() {
    let (mut session, terminal, call) = typing_the_longest_text();
    terminal.app.stop();
    let message = session.client.finish(call).error();
    terminal.app.resume();
    let received = characters_received(&mut session, &terminal);
    assert!(message.contains(&format!(" {received} of {LONGEST}")), "{received} came: {message}");
}
