//! What pausing, stopping, taking control and answering do to the agent's calls.

use std::{fs, thread, time::Duration};

use rig::{Answer, Era, Session, Setup, json, process, viewer::Viewer, wait_eq, wait_until};

use super::{CTRL_W, with_view};

#[test]
fn a_pause_cuts_typing_short_and_refuses_the_return_behind_it() {
    let (mut session, probe) = with_view(Setup::new().flags(&["--typing-delay", "100"]));
    let mut viewer = Viewer::open(session.home());
    let typing = session.send("type", json!({"text": "a".repeat(2000)}));
    let enter = session.send("key", json!({"text": "Return"}));
    wait_until("some text", || probe.text().len() > 2);
    viewer.order(1, json!("pause"));

    let message = session.client.finish(typing).error();
    let sent = format!("{} of 2000 characters were sent", probe.text().len());
    assert!(message.contains("the user paused") && message.contains(&sent), "{message}");
    viewer.order(1, json!("resume"));
    assert!(session.client.finish(enter).error().contains("nothing was done"));
    session.screenshot();
    session.key("z");
    wait_eq("z", || probe.text().replace('a', ""));
}

#[test]
fn a_return_sent_after_the_error_is_refused_until_the_model_has_looked() {
    let corner = json!({"x0": 0, "y0": 0, "x1": 50, "y1": 50});
    for (disabled, look) in [
        ("clipboard", Some(("screenshot", json!({})))),
        ("screenshot", Some(("zoom", corner))),
        ("screenshot,zoom", Some(("read", json!({})))),
        ("screenshot,zoom,read", None),
    ] {
        let flags = ["--typing-delay", "100", "--disable", disabled];
        let (mut session, probe) = with_view(Setup::new().flags(&flags));
        let mut viewer = Viewer::open(session.home());
        let typing = session.send("type", json!({"text": "a".repeat(2000)}));
        wait_until("some text", || probe.text().len() > 2);
        viewer.order(1, json!("pause"));
        session.client.finish(typing).error();
        let enter = session.send("key", json!({"text": "Return"}));
        viewer.order(1, json!("resume"));
        assert!(session.client.finish(enter).error().contains("nothing was done"));
        if let Some((tool, input)) = look {
            session.ok("cursor_position", json!({}));
            assert!(session.error("key", json!({"text": "Return"})).contains(tool));
            session.ok(tool, input);
        }
        session.key("z");
        wait_eq("z", || probe.text().replace('a', ""));
    }
}

#[test]
fn taking_control_releases_what_the_agent_holds_and_it_must_look_again() {
    let (mut session, probe) = with_view(Setup::new());
    let mut viewer = Viewer::open(session.home());
    let holding = session.send("hold_key", json!({"text": "shift", "duration": 30}));
    wait_until("the key", || probe.events() == ["+Shift_L"]);
    viewer.order(1, json!("take"));
    viewer.order(1, json!({"input": {"text": "a"}}));
    assert!(session.client.finish(holding).error().contains("took control"));
    probe.expect(&["+Shift_L", "-Shift_L", "+a", "-a"]);
    viewer.order(1, json!("hand_back"));
    for stale in ["b", "Return"] {
        assert!(session.error("key", json!({"text": stale})).contains("take a screenshot"));
    }

    session.screenshot();
    session.ok("left_mouse_down", json!({}));
    assert_eq!(session.display().held(), 1);
    viewer.order(1, json!("take"));
    wait_eq(0, || session.display().held());
    viewer.order(1, json!({"input": {"keys": ["ctrl"]}}));
    wait_eq(1, || session.display().held());
    viewer.order(1, json!("hand_back"));
    session.screenshot();
    assert_eq!(session.display().held(), 0);
    session.click(10, 10);
}

#[test]
fn only_the_page_in_control_types() {
    let (session, probe) = with_view(Setup::new());
    let (mut first, mut second) = (Viewer::open(session.home()), Viewer::open(session.home()));
    first.order(1, json!("take"));
    second.expect_mode(1, "control");
    for order in [json!("take"), json!({"input": {"text": "no"}}), json!("hand_back")] {
        second.order(1, order);
    }
    second.look(1);
    first.order(1, json!({"input": {"text": "bell\u{7}"}}));
    first.order(1, json!({"input": {"text": "yes"}}));
    wait_eq("yes", || probe.text());
    first.until(|it| it.complaints.len() == 1);
}

#[test]
fn a_stop_is_final_and_leaves_the_applications_to_the_person() {
    let (mut session, probe) = with_view(Setup::new());
    let mut viewer = Viewer::open(session.home());
    let asking = session.send("key", json!({"text": "ctrl+w"}));
    let call = viewer.question(1);
    viewer.order(1, json!("stop"));
    assert!(session.client.finish(asking).error().contains("stopped"));
    for order in [json!({"approve": call}), json!("resume"), json!("take")] {
        viewer.order(1, order);
    }
    viewer.order(1, json!({"input": {"text": "s"}}));
    viewer.order(1, json!("hand_back"));
    probe.expect(&["+s", "-s"]);
    assert!(session.error("screenshot", json!({})).contains("do not try again"));
}

#[test]
fn an_approval_is_for_one_call_and_waits_out_a_pause() {
    let (mut session, probe) = with_view(Setup::new());
    let mut viewer = Viewer::open(session.home());
    let withdrawn = session.send("key", json!({"text": "ctrl+q"}));
    let old = viewer.question(1);
    session.client.cancel(withdrawn);
    viewer.until(|it| it.desktops[&1]["question"].is_null());

    let asking = session.send("key", json!({"text": "ctrl+w"}));
    let call = viewer.question(1);
    viewer.order(1, json!({"deny": old}));
    viewer.order(1, json!("pause"));
    viewer.order(1, json!({"approve": call}));
    viewer.until(|it| it.desktops[&1]["question"].is_null());
    viewer.look(1);
    assert_eq!(probe.events(), [""; 0]);
    viewer.order(1, json!("resume"));
    session.client.finish(asking).ok();
    probe.expect(&CTRL_W);
}

#[test]
fn the_client_or_the_view_may_answer() {
    for era in [Era::Stateless, Era::Handshake] {
        let (mut session, probe) = with_view(Setup::new().era(era).answering(Answer::Approve));
        let mut viewer = Viewer::open(session.home());
        session.key("ctrl+w");
        probe.expect(&CTRL_W);
        if era == Era::Handshake {
            // This client shows its question only when it next reads.
            session.client.answer = Some(Answer::Refuse);
            let asking = session.send("key", json!({"text": "ctrl+w"}));
            viewer.until(|it| it.desktops.get(&1).is_some_and(|it| it["question"]["call"] == 3));
            viewer.order(1, json!({"approve": 3}));
            probe.expect(&CTRL_W);
            session.client.finish(asking).ok();
        }
    }
}

fn has_thread(session: &Session, name: &str) -> bool {
    let threads = fs::read_dir(format!("/proc/{}/task", session.client.pid())).unwrap().flatten();
    threads
        .filter_map(|it| fs::read_to_string(it.path().join("comm")).ok())
        .any(|it| it.trim() == name)
}

#[test]
fn it_shows_a_desktop_once_used_and_costs_nothing_unwatched() {
    let mut session = Setup::new().flags(&["--view"]).start();
    session.client.tools();
    let mut viewer = Viewer::open(session.home());
    session.screenshot();
    assert!(!has_thread(&session, "eyes"));
    assert!(viewer.look(1).starts_with(b"\x89PNG") && has_thread(&session, "eyes"));
    assert_eq!(viewer.look(1), [0; 0]);
    assert_eq!(viewer.desktops.len(), 1);

    drop(viewer);
    wait_until("the pictures to stop", || !has_thread(&session, "eyes"));
    wait_until("an idle quarter of a second", || {
        let before = process::cpu_time(session.client.pid());
        thread::sleep(Duration::from_millis(250));
        process::cpu_time(session.client.pid()) == before
    });
}

#[test]
fn a_page_that_reads_nothing_does_not_hold_up_the_agent() {
    let mut session = Setup::new().flags(&["--view", "--confirm", "keyboard"]).start();
    let (_deaf, mut viewer) = (Viewer::open(session.home()), Viewer::open(session.home()));
    // Each change sends the question again: 10 MB in all, which is more than sockets hold.
    let asking = session.send("type", json!({"text": "😀".repeat(100_000)}));
    let call = viewer.question(1);
    for (order, mode) in [("pause", "paused"), ("resume", "running")].repeat(12) {
        viewer.order(1, json!(order));
        viewer.expect_mode(1, mode);
    }
    viewer.order(1, json!({"deny": call}));
    assert!(session.client.finish(asking).error().contains("declined"));
    session.screenshot();
    assert!(!viewer.look(1).is_empty());
}
