//! A program on the `deskhand` library serves, shows and records a driver of its own, or a hooked one.

use std::{fs, path::Path, process::Command, sync::Once};

use rig::{
    Client, Era, Probe, Value,
    http::{Server, TOKEN},
    json,
    process::{self, Signal},
    project,
    viewer::Viewer,
    wait_until,
};
use tempfile::TempDir;

fn example(driver: &str, recordings: &Path) -> Command {
    static BUILT: Once = Once::new();
    BUILT.call_once(|| {
        let build = ["build", "--quiet", "--package", "deskhand", "--example", "serve_any_driver"];
        assert!(project::cargo().args(build).status().unwrap().success());
    });
    let mut command = project::bare(project::target().join("debug/examples/serve_any_driver"));
    command.arg(driver).arg(recordings);
    command
}

fn over_http(driver: &str) -> (Server, TempDir) {
    let recordings = TempDir::new().unwrap();
    (Server::of(example(driver, recordings.path()).env("DESKHAND_TOKEN", TOKEN)), recordings)
}

/// The events of one `kind` in the only recording.
fn recorded(recordings: &Path, kind: &str) -> Vec<Value> {
    let folders: Vec<_> = fs::read_dir(recordings).unwrap().map(|it| it.unwrap().path()).collect();
    assert_eq!(folders.len(), 1, "{folders:?}");
    let log = fs::read_to_string(folders[0].join("log.jsonl")).unwrap();
    let whole_lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let events = whole_lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.filter(|event| event["type"] == kind).collect()
}

#[test]
fn a_custom_driver_is_served_on_stdio_and_recorded() {
    let (home, recordings) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let mut command = example("board", recordings.path());
    let mut client = Client::start(command.env("HOME", home.path()), Era::Handshake, None);
    let mut tools = client.tool_names();
    tools.sort();
    assert_eq!(
        tools,
        ["computer_key", "computer_left_click", "computer_screenshot", "computer_wait"]
    );
    client.call("computer_left_click", json!({"x": 30, "y": 40})).ok();
    let picture = client.call("computer_screenshot", json!({})).ok().picture();
    assert_eq!((picture.colour(30, 40), picture.colour(31, 40)), (0, 0xff_ffff));
    assert!(client.close().success());

    let log = client.log();
    assert!(log.contains("The hook saw left_click."), "{log}");
    assert_eq!(log.matches("Closed a board with 1 dots.").count(), 1, "{log}");
    assert_eq!(recorded(recordings.path(), "call")[0]["action"]["at"], json!([30, 40]));
    let looked = &recorded(recordings.path(), "result")[1];
    assert_eq!(looked["size"], json!([320, 200]));
    assert_eq!(looked["images"][0]["file"], "000002-1.png");
}

#[test]
fn a_custom_driver_is_watched_approved_and_paused_in_the_view() {
    let (server, recordings) = over_http("board");
    let mut agent = server.agent(Era::Stateless);
    let click = json!({"x": 30, "y": 40});
    agent.call("left_click", click.clone()).ok();
    agent.call("screenshot", json!({})).ok();
    let mut viewer = Viewer::open(server.home());
    let shown = image::load_from_memory(&viewer.look(1)).unwrap().to_rgb8();
    assert_eq!((shown.get_pixel(30, 40).0, shown.get_pixel(31, 40).0), ([0; 3], [255; 3]));

    let asking = agent.send("key", json!({"text": "ctrl+w"}));
    let call = viewer.question(1);
    viewer.order(1, json!({"approve": call}));
    agent.finish(asking).ok();

    let waiting = agent.send("wait", json!({"duration": 30}));
    wait_until("the wait to begin", || server.log().contains("The hook saw wait."));
    viewer.order(1, json!("pause"));
    let message = agent.finish(waiting).error();
    assert!(message.contains("the user paused the desktop, so the wait ended early"), "{message}");
    viewer.order(1, json!("resume"));
    assert!(agent.call("left_click", click.clone()).error().contains("take a screenshot"));
    assert_eq!(agent.call("screenshot", json!({})).ok().picture().colour(30, 40), 0xff_ffff);
    agent.call("left_click", click).ok();

    viewer.order(1, json!("take"));
    viewer.until(|it| it.complaints == ["taking control is not available on this desktop"]);
    wait_until("every change of mode", || recorded(recordings.path(), "mode").len() == 4);
    let modes: Vec<_> = recorded(recordings.path(), "mode");
    let modes: Vec<_> = modes.iter().map(|event| &event["mode"]).collect();
    assert_eq!(modes, ["paused", "running", "control", "paused"]);
}

#[test]
fn each_agent_has_a_custom_driver_of_its_own_which_is_closed_once() {
    let (mut server, _recordings) = over_http("board");
    let (mut first, mut second) = (server.agent(Era::Stateless), server.agent(Era::Handshake));
    first.call("left_click", json!({"x": 1, "y": 1})).ok();
    for x in [2, 3] {
        second.call("left_click", json!({"x": x, "y": 1})).ok();
    }
    first.call("desktop", json!({"action": "close"})).ok();
    let _waiting = second.send("wait", json!({"duration": 30}));
    wait_until("the wait to begin", || server.log().contains("The hook saw wait."));
    process::signal(server.pid(), Signal::INT);
    wait_until("the server to end", || !process::is_alive(server.pid()));
    assert!(server.stop().unwrap().success());

    // The board with no dots only told the server which tools there are.
    let log = server.log();
    let closed: Vec<_> =
        log.lines().filter_map(|it| it.strip_prefix("Closed a board with ")).collect();
    assert_eq!(closed, ["0 dots.", "1 dots.", "2 dots."]);
}

#[test]
fn a_hooked_desktop_keeps_its_name_live_picture_and_controls() {
    let (server, recordings) = over_http("virtual");
    let mut agent = server.connect(Era::Stateless);
    let name = agent.open().display().expect("opening starts the desktop, and names it");
    let probe = Probe::open(&agent.display());
    assert!(server.log().contains("The hook saw cursor_position."));

    // The agent has taken no screenshot, so this picture is a live one.
    let mut viewer = Viewer::open(server.home());
    assert!(viewer.look(1).starts_with(b"\x89PNG"));
    viewer.order(1, json!("take"));
    viewer.order(1, json!({"input": {"text": "s"}}));
    probe.expect(&["+s", "-s"]);
    viewer.order(1, json!("hand_back"));
    drop(probe);
    agent.call("desktop", json!({"action": "close"})).ok();
    wait_until("the recording to end", || !recorded(recordings.path(), "end").is_empty());
    assert_eq!(recorded(recordings.path(), "result")[0]["desktop"], format!("DISPLAY={name}"));
}
