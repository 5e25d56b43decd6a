//! One screenshot through each of Deskhand's doors, and through none.

use std::time::Duration;

use rig::{
    Bridge, Display, Picture, Setup,
    api::{member, picture},
    json, pages, project,
};

use super::{
    Options,
    report::{Table, ms, verdict},
    screenshots::{Scene, Shot, summary},
    timed,
};
use crate::shell;

/// Takes a screenshot, and says how long that took.
type Door = Box<dyn FnMut() -> (Duration, Picture)>;

pub fn measure(options: &Options) -> Table {
    let mut table = Table::new(
        "The toolset",
        "The screenshots of the first table, for 100 rounds, on three desktops that take turns. MCP and \
         `deskhand toolset` are timed from the request to the parsed response, both with `--log warn`. \
         The library is timed inside its own process, around `Toolset::tool_result`.",
        &["work", "MCP", "`deskhand toolset`", "library", "toolset beside MCP", "target"],
    );
    let mut doors = [mcp(), bridge(), library()]
        .map(|(door, display)| (Scene::open(display, pages::DOCS), door));
    for (work, change) in [
        ("screenshot, all changed", Some("turn")),
        ("screenshot, one line changed", Some("note")),
        ("screenshot, unchanged", None),
    ] {
        let mut shots: [Vec<Shot>; 3] = Default::default();
        for _ in 0..=options.rounds(100) {
            for ((scene, door), shots) in doors.iter_mut().zip(&mut shots) {
                shots.push(scene.shoot_after(change, door));
            }
        }
        let [Some(mcp), Some(bridge), Some(library)] = shots.map(|it| summary(&it).time) else {
            table.faults.push(format!("toolset {work}"));
            continue;
        };
        let added = (bridge.div_duration_f64(mcp) - 1.0) * 100.0;
        let target = verdict("under +10%", added < 10.0);
        table.row([work.into(), ms(mcp), ms(bridge), ms(library), format!("{added:+.0}%"), target]);
    }
    table
}

fn mcp() -> (Door, Display) {
    let mut session = Setup::new().flags(&["--log", "warn"]).start();
    session.ok("mouse_move", json!({"x": 1279, "y": 799}));
    let display = Display::connect(session.display().name());
    let door = move || {
        let (time, reply) = timed(|| session.call("screenshot", json!({})));
        (time, reply.ok().picture())
    };
    (Box::new(door), display)
}

fn bridge() -> (Door, Display) {
    let mut bridge = Bridge::start(&[]);
    let display = bridge.display();
    park_pointer(&mut bridge);
    let door = move || {
        let (time, result) = timed(|| bridge.ask(&member("screenshot", json!({}))));
        (time, picture(&result))
    };
    (Box::new(door), display)
}

fn library() -> (Door, Display) {
    shell::cargo("build --quiet --release --package deskhand --example stopwatch")
        .expect("the stopwatch builds");
    let program = project::target().join("release/examples/stopwatch");
    let mut stopwatch = Bridge::of(&mut project::bare(program));
    let name = stopwatch.receive();
    let display = Display::connect(name.as_str().expect("a name").trim_start_matches("DISPLAY="));
    park_pointer(&mut stopwatch);
    let door = move || {
        let answer = stopwatch.ask(&member("screenshot", json!({})));
        let time = Duration::from_nanos(answer["nanoseconds"].as_u64().expect("a time"));
        (time, picture(&answer["result"]))
    };
    (Box::new(door), display)
}

/// The check of a picture leaves out this corner.
fn park_pointer(bridge: &mut Bridge) {
    bridge.ask(&member("mouse_move", json!({"coordinate": [1279, 799]})));
}
