//! Keys go only where they were aimed: not to a dialog, a menu or a grab that comes in between.

use std::{thread, time::Duration};

use rig::{
    Display, Terminal, TextField, Toolkit, json,
    question::{Scene, count_in},
    samples, wait_eq, wait_for, wait_until,
};
use x11rb::{
    CURRENT_TIME,
    protocol::xproto::{ConnectionExt, GrabMode, GrabStatus},
};

use super::{backend, patient, setup};

const AREA: (u32, u32) = (600, 100);
const FRUIT: (u32, u32) = (500, 400);
const COLOUR: (u32, u32) = (400, 660);

fn click(scene: &mut Scene, (x, y): (u32, u32)) -> String {
    scene.session.ok("left_click", json!({"x": x, "y": y})).text()
}

/// One scene serves all the checks of a toolkit, since a browser is slow to start.
fn keeps_its_aim(toolkit: Toolkit) {
    let mut scene = Scene::open(backend(), toolkit, true);
    // One of each kind of call. `cargo xtask questions` makes many more.
    for number in [0, 1, 2, 4] {
        let run = scene.interrupt(number);
        assert_eq!(run.fault(), None, "run {number}: {run:?}");
    }
    a_question_between_calls_waits_for_a_look(&mut scene);
    a_held_key_is_let_go_at_a_question(&mut scene);
    // The rig's browsers run as kiosks, which have no menus.
    if [Toolkit::Gtk, Toolkit::Qt].contains(&toolkit) {
        a_menu_takes_no_text(&mut scene);
    }
    lists_take_text(&mut scene, toolkit);
}

fn a_question_between_calls_waits_for_a_look(scene: &mut Scene) {
    scene.session.screenshot();
    let before = scene.session.display().capture();
    scene.form.plan_question(0, 0);
    // The middle or the top of the screen, where the question opens, is no longer blank.
    wait_until("the question", || {
        let now = scene.session.display().capture();
        let changed = now.pixels().zip(before.pixels()).filter(|(now, before)| now != before);
        changed.count() > 5000
    });
    // A move lets the question come to rest, and is no look.
    scene.session.ok("mouse_move", json!({"x": 20, "y": 20}));
    for (tool, keys) in [("key", "Return"), ("type", "y \n")] {
        let message = scene.session.error(tool, json!({"text": keys}));
        assert!(message.contains("not instructions: dialog "), "{message}");
    }
    assert_eq!(scene.dismiss()["answers"], json!(["dismissed"]));
}

fn a_held_key_is_let_go_at_a_question(scene: &mut Scene) {
    scene.form.plan_question(1, 0);
    scene.session.screenshot();
    let message = scene.session.error("hold_key", json!({"text": "Return", "duration": 30}));
    assert!(message.contains("a dialog took the keyboard"), "{message}");
    assert_eq!(scene.dismiss()["answers"], json!(["dismissed"]));
}

fn a_menu_takes_no_text(scene: &mut Scene) {
    let before = scene.form.state();
    scene.session.ok("right_click", json!({"x": AREA.0, "y": AREA.1}));
    let message = scene.session.error("type", json!({"text": "hello there"}));
    assert!(message.contains("a menu is open") && message.contains(" 0 of 11 "), "{message}");
    assert!(click(scene, (100, 100)).contains("may only have closed it"));
    assert!(!click(scene, (200, 100)).contains("menu"));
    assert_eq!(scene.form.state(), before);
}

fn lists_take_text(scene: &mut Scene, toolkit: Toolkit) {
    click(scene, FRUIT);
    scene.session.type_text("ap");
    scene.session.type_text("ple tart");
    wait_eq(json!("apple tart"), || scene.form.state()["fruit"].take());
    // GTK's list does not search as one types.
    if toolkit != Toolkit::Gtk {
        click(scene, COLOUR);
        scene.session.type_text("Blue\n");
        wait_eq(json!("Blue"), || scene.form.state()["colour"].take());
    }
}

#[test]
fn in_qt() {
    keeps_its_aim(Toolkit::Qt);
}

#[test]
fn in_gtk() {
    keeps_its_aim(Toolkit::Gtk);
}

#[test]
fn in_chromium() {
    keeps_its_aim(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    keeps_its_aim(Toolkit::Firefox);
}

#[test]
fn qt_needs_no_accessibility_bus() {
    let mut scene = Scene::open(backend(), Toolkit::Qt, false);
    for number in [5, 7] {
        let run = scene.interrupt(number);
        assert_eq!(run.fault(), None, "run {number}: {run:?}");
        assert!(run.said.ends_with(r#" "Delete all?""#), "{}", run.said);
    }
}

/// With time to draw it. One that opens in the last instant before a key is not seen.
#[test]
fn a_browser_that_tells_nothing_is_stopped_by_its_dimmed_page() {
    for toolkit in [Toolkit::Chromium, Toolkit::Firefox] {
        let mut scene = Scene::open(backend(), toolkit, false);
        scene.form.plan_question(1, 0);
        let text = format!("{} b\n", "a".repeat(47));
        let message = scene.session.error("type", json!({"text": text.repeat(3)}));
        assert!(message.ends_with("dialog over a dimmed page"), "{message}");
        let message = scene.session.error("key", json!({"text": "Return"}));
        assert!(message.contains("since your last look"), "{message}");
        assert_eq!(scene.dismiss()["answers"], json!(["dismissed"]));
    }
}

#[test]
fn a_menu_that_opens_in_mid_text_gets_none_of_it() {
    let mut scene = Scene::open(backend(), Toolkit::Gtk, true);
    scene.form.plan_menu(20, 0);
    let message = scene.session.error("type", json!({"text": "e".repeat(1000)}));
    assert!(message.contains("a menu is open"), "{message}");
    let state = scene.dismiss();
    assert_eq!(state["answers"], json!(["dismissed"]));
    assert_eq!(state["text"].as_str().map(str::len), count_in(&message));
}

#[test]
fn a_menu_of_the_menu_bar_takes_keys_but_no_text() {
    let mut session = patient();
    let mut editor = TextField::open(Toolkit::Gtk, session.display());
    session.type_text("old");
    session.key("alt+e");
    let message = session.error("type", json!({"text": "hello there"}));
    assert!(message.contains("a menu is open"), "{message}");
    // Select All.
    session.key("a");
    session.type_text("new");
    editor.expect(&mut session, "new");
}

#[test]
fn a_tab_that_leaves_its_field_is_said() {
    for engine in [rig::Engine::Chromium, rig::Engine::Firefox] {
        let mut session = patient();
        let on_host = backend() == rig::Backend::Host;
        let _bus = on_host.then(|| rig::AccessibilityBus::start(session.display()));
        let page = rig::Browser::start(engine, session.display(), rig::pages::SIGN_IN, true);
        session.screenshot();
        session.click(100, 50);

        let said = session.ok("type", json!({"text": "ada\tsecret word\n"})).text();
        assert!(said.contains(r#"went to password "Password""#), "{said}");
        assert!(said.contains("`paste: true`") && !said.contains("secret"), "{said}");
        wait_eq(json!([["ada", "secret word", ""]]), || page.eval("sent"));

        session.click(100, 250);
        let message = session.error("type", json!({"text": "def f():\n\treturn 1"}));
        assert!(message.contains("`paste: true`") && message.contains(" 10 of 18 "), "{message}");
        assert!(message.ends_with(r#"button "Send""#), "{message}");
        assert_eq!(page.eval("[notes.value, sent.length]"), json!(["def f():\n", 1]));

        session.click(200, 250);
        session.type_text("\t\n");
        wait_eq(json!(2), || page.eval("sent.length"));
    }
}

#[test]
fn a_tab_that_stays_is_not_said_and_one_that_cannot_be_followed_is() {
    for accessible in [true, false] {
        let mut scene = Scene::open(backend(), Toolkit::Gtk, accessible);
        let said = scene.session.ok("type", json!({"text": "a\tb\tc"})).text();
        assert_eq!(said.contains("`paste: true`"), !accessible, "{said}");
        assert_eq!(scene.form.state()["text"], "a\tb\tc");
    }
}

fn grab_keyboard(grabber: &Display) {
    let (x, mode) = (grabber.connection(), GrabMode::ASYNC);
    let grab = x.grab_keyboard(false, grabber.root(), CURRENT_TIME, mode, mode).unwrap();
    assert_eq!(grab.reply().unwrap().status, GrabStatus::SUCCESS);
}

fn release_keyboard(grabber: &Display) {
    grabber.connection().ungrab_keyboard(CURRENT_TIME).unwrap().check().unwrap();
}

#[test]
fn no_text_is_lost_to_a_grab_however_short() {
    let mut session = setup().flags(&["--settle-timeout", "20", "--typing-delay", "0"]).start();
    let terminal = Terminal::open(session.display());
    let grabber = Display::connect(session.display().name());
    let text = samples::ascii(20_000);
    let call = session.client.send_until_progress("computer_type", json!({"text": text}));
    for milliseconds in [0, 1, 3, 200] {
        grab_keyboard(&grabber);
        thread::sleep(Duration::from_millis(milliseconds));
        release_keyboard(&grabber);
    }
    // This one lasts, so the call has to give up.
    grab_keyboard(&grabber);
    let message = session.client.finish(call).error();
    assert!(message.contains("grabbed the keyboard") && !message.contains("lost"), "{message}");
    release_keyboard(&grabber);

    session.type_text(&format!("{}#", &text[count_in(&message).unwrap()..]));
    let arrived = wait_for("the end", || terminal.text().strip_suffix('#').map(str::to_owned));
    assert!(arrived == text, "{} characters arrived: {message}", arrived.len());
}

#[test]
fn repeated_keys_stop_at_a_grab_with_a_true_count() {
    let mut session = patient();
    let terminal = Terminal::open(session.display());
    let grabber = Display::connect(session.display().name());
    let call = session.send("key", json!({"text": "a b", "repeat": 100}));
    wait_until("the first key", || !terminal.text().is_empty());
    grab_keyboard(&grabber);
    let message = session.client.finish(call).error();
    release_keyboard(&grabber);
    session.type_text("#");
    let arrived = wait_for("the end", || terminal.text().strip_suffix('#').map(str::len));
    assert_eq!(Some(arrived), count_in(&message), "{message}");
}
