//! The corner and the hotkey end the agent's work for good.

use rig::{
    Answer, Layout, OwnDisplay, Probe, Session, Setup, json,
    process::{Signal, descendants, name, signal},
    wait_eq, wait_until,
};

use super::{STOPPED, agent, desk, person_moves};

#[track_caller]
fn assert_stopped(agent: &mut Session, how: &str) {
    wait_until("the stop", || agent.client.log().contains("every call is refused"));
    for (tool, input) in [
        ("screenshot", json!({})),
        ("zoom", json!({"x0": 0, "y0": 0, "x1": 50, "y1": 50})),
        ("cursor_position", json!({})),
        ("wait", json!({"duration": 0})),
        ("left_click", json!({"x": 5, "y": 5})),
        ("key", json!({"text": "alt+F4"})),
    ] {
        let reply = agent.call(tool, input);
        assert!(!reply.0.to_string().contains("\"image\""));
        let error = reply.error();
        assert!(error.contains(STOPPED) && error.contains(how), "{tool}: {error}");
    }
    assert!(agent.client.prompts.is_empty());
}

#[test]
fn the_corner_works_from_the_start_and_only_a_restart_clears_it() {
    let desk = desk();
    let mut first = Setup::new().on_host(&desk.display).answering(Answer::Approve).start();
    person_moves(&desk, 200, 100);
    person_moves(&desk, 0, 0);
    assert_stopped(&mut first, "corner");
    person_moves(&desk, 400, 400);
    assert_stopped(&mut first, "corner");
    first.client.close();
    agent(&desk).click(9, 9);
}

#[test]
fn the_hotkey_ends_a_running_action_under_any_layout() {
    let desk = desk();
    desk.display.set_layout(Layout::named("ru"));
    let mut agent = agent(&desk);
    let hold = agent.send("hold_key", json!({"text": "super", "duration": 30}));
    wait_eq(1, || desk.display.held());
    let wait = agent.send("wait", json!({"duration": 30}));
    desk.person().press("ctrl+alt+shift+k");
    agent.client.finish(hold).error();
    assert!(agent.client.finish(wait).error().contains(STOPPED));
    assert_stopped(&mut agent, "hotkey");
    wait_eq(0, || desk.display.held());
}

#[test]
fn another_hotkey_replaces_the_default() {
    let desk = desk();
    let probe = Probe::open(&desk.display);
    let setup = Setup::new().on_host(&desk.display);
    let mut agent = setup.env("DPTTOOLS_COMPUTER_KILL_HOTKEY", "<Ctrl> + <f9>").start();
    desk.person().press("ctrl+alt+shift+k");
    wait_eq(8, || probe.events().len());
    agent.screenshot();
    desk.person().press("ctrl+F9");
    assert_stopped(&mut agent, "hotkey");
}

#[test]
fn the_agents_click_in_the_corner_is_only_a_click_and_no_shield() {
    let desk = desk();
    let probe = Probe::open(&desk.display);
    let mut agent = agent(&desk);
    agent.click(0, 0);
    probe.expect(&["press 1 at 0,0", "release 1 at 0,0"]);
    person_moves(&desk, 1, 1);
    agent.screenshot();
    person_moves(&desk, 40, 40);
    agent.screenshot();
    person_moves(&desk, 0, 0);
    assert_stopped(&mut agent, "corner");
}

#[test]
fn the_agent_stops_when_its_watcher_dies() {
    use x11rb::protocol::xproto::ConnectionExt as _;
    let desk = OwnDisplay::start(640, 480);
    let x = desk.display.connection();
    let mut agent = agent(&desk);
    // Before the first call the watcher is the server's only connection, and has one window.
    let windows = x.query_tree(desk.display.root()).unwrap().reply().unwrap().children;
    let mut own =
        windows.into_iter().filter(|&it| desk.display.owner(it) == Some(agent.client.pid()));
    let watcher = own.next().expect("the watcher's window");
    agent.click(9, 9);
    x.kill_client(watcher).unwrap().check().unwrap();
    assert!(agent.error("left_click", json!({"x": 50, "y": 50})).contains("watcher"));
    assert_eq!(desk.display.pointer(), (9, 9));
}

#[test]
fn a_dead_guardian_is_replaced_before_the_agent_acts() {
    let desk = OwnDisplay::start(640, 480);
    let mut agent = agent(&desk);
    agent.click(9, 9);
    let children = descendants(agent.client.pid());
    let guardian = children.into_iter().find(|&pid| name(pid) == "sh").expect("the guardian");
    signal(guardian, Signal::KILL);
    wait_until("its end", || !rig::process::is_alive(guardian));
    assert!(agent.error("left_click", json!({"x": 50, "y": 50})).contains("release the keys"));
    agent.click(50, 50);
}
