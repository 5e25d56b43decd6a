//! A paste takes nothing from the person's clipboard, and adds nothing to its history.

use rig::{
    App, Browser, OwnDisplay, Selection, TextField, Toolkit, json, pages,
    process::{self, Signal},
    wait_eq, wait_for, wait_until,
};

use super::{agent, desk};

/// The process that holds the clipboard.
fn holder(desk: &OwnDisplay) -> Option<u32> {
    let owner = Selection::clipboard(&desk.display).owner();
    if owner == x11rb::NONE { None } else { desk.display.owner(owner) }
}

#[test]
fn the_clipboard_outlasts_the_server_until_something_else_is_copied() {
    let desk = desk();
    let (mut session, clipboard) = (agent(&desk), Selection::clipboard(&desk.display));
    let mut editor = TextField::open(Toolkit::Gtk, &desk.display);
    let _copied = clipboard.fill("text/html", b"<b>swordfish</b>");
    for _ in 0..2 {
        let reply = session.ok("type", json!({"text": "pasted", "paste": true})).text();
        assert!(!reply.contains("swordfish"), "{reply}");
    }
    editor.expect(&mut session, "pastedpasted");
    assert!(session.client.close().success());
    assert_eq!(clipboard.forms(), [("text/html".into(), b"<b>swordfish</b>".into())].into());

    let keeper = holder(&desk).expect("a process");
    let _other = clipboard.fill("UTF8_STRING", b"other");
    wait_until("the clipboard's keeper to end", || !process::is_alive(keeper));
}

#[test]
fn the_clipboard_comes_back_if_the_server_is_killed_during_a_paste() {
    let desk = desk();
    let (mut session, clipboard) = (agent(&desk), Selection::clipboard(&desk.display));
    let browser = Browser::chromium(&desk.display, pages::TEXT);
    // With this the paste waits for a request that never comes.
    browser.eval("field.onkeydown = () => (document.title = 'pressed', false), 0");
    let _copied = clipboard.fill("UTF8_STRING", b"swordfish");
    let _call = session.send("type", json!({"text": "pasted", "paste": true}));
    wait_until("the chord", || desk.display.active_title().contains("pressed"));
    process::signal(session.client.pid(), Signal::KILL);
    session.client.wait();
    wait_eq("swordfish", || clipboard.text());

    let keeper = wait_for("the clipboard's keeper", || holder(&desk));
    drop((browser, session, desk));
    wait_until("it to end with the display", || !process::is_alive(keeper));
}

#[test]
fn a_clipboard_manager_does_not_keep_the_text() {
    let desk = desk();
    let (mut session, clipboard) = (agent(&desk), Selection::clipboard(&desk.display));
    let manager = App::start(&desk.display, "copyq", |_, _| {});
    let history = || {
        let mut copyq = desk.display.command("copyq");
        copyq.envs(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, manager.home())));
        let output = copyq.args(["read", "0", "1", "2", "3"]).output().expect("copyq runs");
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    let copy = |text: &str| {
        wait_for("the manager to keep a copy", || {
            let xclip = clipboard.fill("UTF8_STRING", text.as_bytes());
            let kept = || history().contains(text).then_some(());
            rig::poll(std::time::Duration::from_secs(3), kept).map(|()| xclip)
        })
    };
    let _first = copy("first");
    let mut editor = TextField::open(Toolkit::Gtk, &desk.display);
    session.ok("type", json!({"text": "hunter2", "paste": true}));
    editor.expect(&mut session, "hunter2");
    assert_eq!(clipboard.text(), "first");
    let _second = copy("second");
    assert!(!history().contains("hunter2"), "{}", history());
}
