//! The person's hold on a desktop works at any moment, and neither the agent nor a clock undoes it.

use std::{
    thread,
    time::{Duration, Instant},
};

use rig::{
    Era, OwnDisplay, Probe, Setup,
    http::{Agent, Server, TOKEN},
    json, project,
    viewer::Viewer,
    wait_eq, wait_until,
};

fn on_the_real_screen(screen: &OwnDisplay) -> Server {
    let mut command = project::deskhand();
    command.args(["serve", "--http", "0", "--view", "--backend", "host"]);
    Server::of(command.env("DESKHAND_TOKEN", TOKEN).env("DISPLAY", screen.display.name()))
}

fn reopen(agent: &mut Agent) {
    agent.call("desktop", json!({"action": "close"})).ok();
    agent.handle = None;
    agent.open();
}

#[test]
fn a_new_desktop_on_the_real_screen_is_held_as_the_last_one_was() {
    let screen = OwnDisplay::start(640, 480);
    let server = on_the_real_screen(&screen);
    let mut agent = server.agent(Era::Stateless);
    agent.call("screenshot", json!({})).ok();
    let mut viewer = Viewer::open(server.home());
    for (number, [hold, mode, release]) in
        [(1, ["pause", "paused", "resume"]), (2, ["take", "control", "hand_back"])]
    {
        viewer.order(number, json!(hold));
        viewer.expect_mode(number, mode);
        reopen(&mut agent);
        let look = agent.send("screenshot", json!({}));
        viewer.expect_mode(number + 1, mode);
        assert_eq!(viewer.desktops.len(), 1);
        viewer.order(number + 1, json!(release));
        agent.finish(look).ok();
    }

    // Between two desktops, and then from another session.
    agent.call("desktop", json!({"action": "close"})).ok();
    viewer.order(3, json!("stop"));
    viewer.expect_mode(3, "stopped");
    let (before, mut next) = (screen.display.pointer(), server.connect(Era::Handshake));
    assert!(next.call("left_click", json!({"x": 9, "y": 9})).error().contains("for good"));
    assert_eq!(screen.display.pointer(), before);
}

#[test]
fn on_the_real_screen_the_brakes_work_while_the_agent_acts() {
    for brake in ["pause", "stop"] {
        let screen = OwnDisplay::start(640, 480);
        let probe = Probe::open(&screen.display);
        let mut session = Setup::new().on_host(&screen.display).flags(&["--view"]).start();
        session.click(9, 9);
        probe.expect(&["press 1 at 9,9", "release 1 at 9,9"]);
        let mut viewer = Viewer::open(session.home());
        let asking = session.send("key", json!({"text": "ctrl+q"}));
        let call = viewer.question(1);
        viewer.order(1, json!({"approve": call}));
        viewer.until(|it| it.complaints.len() == 1);
        viewer.order(1, json!({"deny": call}));
        assert!(session.client.finish(asking).error().contains("declined"));

        let holding = session.send("hold_key", json!({"text": "shift", "duration": 30}));
        wait_eq(["+Shift_L"], || probe.events());
        viewer.order(1, json!(brake));
        assert!(session.client.finish(holding).error().contains(&format!("the user {brake}")));
        assert_eq!(screen.display.held(), 0);
        viewer.order(1, json!("resume"));
        viewer.until(|it| it.complaints.len() == 2);
    }
}

#[test]
fn closing_a_paused_desktop_waits_for_the_person() {
    let server = Server::start(&["--view"]);
    let mut agent = server.agent(Era::Stateless);
    let probe = Probe::open(&agent.display());
    let mut viewer = Viewer::open(server.home());
    viewer.order(1, json!("pause"));
    viewer.expect_mode(1, "paused");
    let closing = agent.send("desktop", json!({"action": "close"}));
    wait_until("the close to be held", || server.log().contains("stays open"));
    viewer.order(1, json!("take"));
    viewer.order(1, json!({"input": {"text": "s"}}));
    probe.expect(&["+s", "-s"]);
    viewer.order(1, json!("hand_back"));
    agent.finish(closing).ok();
}

#[test]
fn the_idle_clock_starts_again_when_control_ends() {
    let server = Server::start(&["--view", "--idle-timeout", "4"]);
    let mut viewer = Viewer::open(server.home());
    let mut agent = server.connect(Era::Handshake);
    agent.call("screenshot", json!({})).ok();
    viewer.order(1, json!("take"));
    viewer.expect_mode(1, "control");
    thread::sleep(Duration::from_secs(6));
    let handed_back = Instant::now();
    viewer.order(1, json!("hand_back"));
    viewer.until(|it| it.desktops.is_empty());
    assert!(handed_back.elapsed() >= Duration::from_secs(4));
    assert!(agent.call("screenshot", json!({})).error().contains("without a call"));
}
