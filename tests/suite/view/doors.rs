//! The view behind the other ways in, and on the real screen.

use std::{fs, io::Write, process::Stdio, thread, time::Duration};

use rig::{
    Era, OwnDisplay, PATIENCE, Process, Setup, Tab, http, json,
    process::{self, Signal},
    project,
    viewer::{self, Viewer},
    wait_eq, wait_for, wait_until,
};
use tempfile::TempDir;

#[test]
fn a_stopped_desktop_outlasts_its_agent_until_it_is_let_go() {
    for by_signal in [false, true] {
        let home = TempDir::new().unwrap();
        let mut command = project::deskhand();
        command.args(["toolset", "--view", "--log", "off"]).env("HOME", home.path());
        let mut bridge = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let (mut input, mut output) = (bridge.input(), bridge.output());
        let mut press = |keys: &str| {
            let call = json!({"id": "1", "toolset_name": "computer", "name": "key", "input": {"text": keys}});
            writeln!(input, "{call}").unwrap();
        };
        press("shift");
        output.read().unwrap();
        let mut viewer = Viewer::open(home.path());
        press("ctrl+q");
        viewer.question(1);
        viewer.order(1, json!("stop"));
        assert!(output.read().unwrap().contains("the user stopped"));

        drop(input);
        assert!(bridge.exit_within(Duration::from_millis(300)).is_none());
        assert!(!viewer.look(1).is_empty());
        if by_signal {
            process::signal(bridge.id(), Signal::TERM)
        } else {
            viewer.order(1, json!("dismiss"))
        }
        assert!(bridge.exit_within(PATIENCE).unwrap().success());
    }
}

#[test]
fn on_the_real_screen_only_a_person_can_take_control() {
    let screen = OwnDisplay::nested(1280, 800);
    let mut session = Setup::new().on_host(&screen.display).flags(&["--view"]).start();
    session.screenshot();
    let tab = Tab::open(&screen.display, &viewer::listing(session.home()));
    wait_until("the page to fill the screen", || {
        tab.eval("innerWidth >= 1279 && innerHeight >= 799") == true
    });

    let (x, y) = tab.button("Take control");
    session.click(x as u32, y as u32);
    tab.expect_text("may have been the agent");
    session.screenshot();

    // A press within a second of the agent's is not trusted either, so it may take another.
    wait_until("the person's press to count", || {
        screen.person().click(x as u32, y as u32);
        let taken = || (tab.eval("take.hidden") == true).then_some(());
        rig::poll(Duration::from_secs(1), taken).is_some()
    });
}

#[test]
fn each_desktop_over_http_is_shown_held_and_recorded_on_its_own() {
    let recordings = TempDir::new().unwrap();
    let server = http::Server::start(&["--view", "--record", recordings.path().to_str().unwrap()]);
    let _never_calls = server.connect(Era::Handshake);
    let (mut first, mut second) = (server.agent(Era::Handshake), server.agent(Era::Handshake));
    let displays = [first.display(), second.display()];
    let link = viewer::listing(server.home());
    assert!(Viewer::greet(viewer::split(&link).0, json!({"token": http::TOKEN})).is_none());
    let mut viewer = Viewer::open(server.home());
    viewer.until(|it| it.desktops.len() == 2);
    for (number, display) in (1..).zip(&displays) {
        assert_eq!(viewer.desktops[&number]["name"], format!("DISPLAY={}", display.name()));
    }
    assert_eq!(recordings.path().read_dir().unwrap().count(), 2);

    viewer.order(1, json!("take"));
    viewer.expect_mode(1, "control");
    second.call("screenshot", json!({})).ok();

    // Its client leaves, but not from under the person's hands.
    let leaving = thread::spawn(move || first.leave());
    second.leave();
    viewer.until(|it| !it.desktops.contains_key(&2));
    viewer.order(1, json!({"input": {"point": [0.5, 0.25]}}));
    wait_eq((640, 200), || displays[0].pointer());
    viewer.order(1, json!("hand_back"));
    viewer.until(|it| it.desktops.is_empty());
    leaving.join().unwrap();
}

#[test]
fn a_launched_application_can_neither_read_nor_make_a_ticket() {
    let mut session = Setup::new().flags(&["--view", "--confirm", "never"]).start();
    let link = viewer::listing(session.home());
    let folder = session.home().join(".local/state/deskhand/running");
    let script = format!(
        "ls {0} > ~/trying 2>&1; mkdir -p {0}; touch {0}/{1}.ticket; mv ~/trying ~/seen; exec cat",
        folder.display(),
        "0".repeat(32),
    );
    let launched =
        session.ok("launch", json!({"app": "xterm", "args": ["-e", "sh", "-c", script]}));
    let text = launched.text();
    let (home, _) = text.split_once("Its home is ").unwrap().1.split_once(", ").unwrap();
    let seen = wait_for("the listing", || fs::read_to_string(format!("{home}/seen")).ok());
    assert!(seen.contains("No such file"), "{seen}");
    assert!(Viewer::greet(viewer::split(&link).0, json!({"ticket": "0".repeat(32)})).is_none());
}
