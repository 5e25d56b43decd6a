//! The host backend: how soon it yields, whether it yields for nothing, and its screenshots.

use std::{thread::sleep, time::Duration};

use rig::{Display, OwnDisplay, Probe, Session, Setup, Value, json, pages};
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        xinput::{self, ConnectionExt as _, Device, XIEventMask},
    },
    wrapper::ConnectionExt as _,
};

use super::{
    Options, median,
    report::{Race, Table, verdict},
    screenshots::Scene,
    stage::Stage,
};

const LIMIT_MS: u32 = 50;
const EVENTS: usize = 10_000;

pub fn measure_takeover(options: &Options) -> Table {
    let mut table = Table::new(
        "Takeover on the host backend",
        "The screen is Xephyr, and a simulated person moves its mouse in the middle of an action, at a \
         different moment in each of 20 rounds. The time runs, by the X server's own clock, from that \
         event to the agent's last, which is the release of what it held.",
        &["during", "median", "worst", "target"],
    );
    let desk = OwnDisplay::nested(1280, 800);
    let _probe = Probe::open(&desk.display);
    let mut agent = Setup::new().on_host(&desk.display).start();
    let log = EventLog::start(&desk.display);
    for (work, tool, input) in [
        ("long text", "type", json!({"text": "Some text. ".repeat(2000)})),
        ("a drag", "left_click_drag", json!({"from_x": 50, "from_y": 50, "x": 1200, "y": 700})),
        ("`hold_key`", "hold_key", json!({"text": "shift", "duration": 30})),
    ] {
        let rounds = 0..options.rounds(20) as u32;
        let times: Vec<_> =
            rounds.map(|round| interrupt(&desk, &mut agent, &log, (tool, &input), round)).collect();
        let Some(times) = times.into_iter().collect::<Option<Vec<_>>>() else {
            table.faults.push(format!("takeover during {work}"));
            continue;
        };
        let worst = times.iter().copied().max().unwrap_or_default();
        let target = verdict(&format!("under {LIMIT_MS} ms"), worst < LIMIT_MS);
        table.row([work.into(), format!("{} ms", median(times)), format!("{worst} ms"), target]);
    }

    let (events, pauses) = false_pauses(&mut agent, &log, options.rounds(EVENTS));
    let work = format!("{events} events of the agent's alone");
    table.row([work, String::new(), format!("{pauses} pauses"), verdict("none", pauses == 0)]);
    if pauses > 0 {
        table.faults.push("a pause with no person".into());
    }
    table
}

pub fn measure_screenshots(options: &Options) -> Table {
    let mut table = Table::of_races(
        "Screenshots on the host backend",
        "As above, with all three servers attached to an Xvfb that none of them started. The host \
         backend fetches every frame whole, because a compositor can hide what has changed.",
    );
    let screen = OwnDisplay::start(1280, 800);
    let (mut stage, display) = Stage::around(Setup::new().on_host(&screen.display).start());
    let mut scene = Scene::open(display, pages::DOCS);
    for (work, change) in [
        ("host screenshot, all changed", Some("turn")),
        ("host screenshot, one line changed", Some("note")),
        ("host screenshot, unchanged", None),
    ] {
        let finishes = scene.screenshots(&mut stage, change, options.rounds(40));
        table.race(Race { work: work.into(), finishes, target: Some(2.0) });
    }
    table
}

/// Milliseconds from the person's event to the agent's last; `None` if the agent did not yield.
fn interrupt(
    desk: &OwnDisplay,
    agent: &mut Session,
    log: &EventLog,
    (tool, input): (&str, &Value),
    round: u32,
) -> Option<u32> {
    agent.screenshot();
    log.take();
    let call = agent.send(tool, input.clone());
    rig::wait_until("the agent's first press", || log.take().iter().any(|event| event.is_press));
    sleep(Duration::from_millis((10 + round * 5).into()));
    desk.person().move_to(600 + round, 300 + tool.len() as u32);
    let yielded = agent.client.finish(call).text().contains("took over");
    let events = log.take();
    let person = events.iter().find(|event| !event.by_agent)?.time;
    let last = events.iter().rfind(|event| event.by_agent).map_or(person, |event| event.time);
    (yielded && desk.display.held() == 0).then_some(last.saturating_sub(person))
}

/// Sends at least `wanted` events of every kind, and counts them and the calls that failed.
fn false_pauses(agent: &mut Session, log: &EventLog, wanted: usize) -> (usize, usize) {
    agent.screenshot();
    let (mut events, mut pauses) = (0, 0);
    log.take();
    while events < wanted && pauses == 0 {
        let x = (events % 1000) as u32;
        for (tool, input) in [
            ("left_click", json!({"x": x, "y": 0})),
            ("type", json!({"text": "Text, with É and 天. ".repeat(8)})),
            ("key", json!({"text": "shift+Left", "repeat": 50})),
            ("scroll", json!({"scroll_direction": "down", "scroll_amount": 10})),
            ("left_click_drag", json!({"from_x": 600, "from_y": 500, "x": 0, "y": 0})),
        ] {
            pauses += usize::from(agent.call(tool, input).is_error());
        }
        events += log.take().len();
    }
    (events, pauses)
}

/// The raw input events of a display.
struct EventLog {
    display: Display,
    xtest: Vec<u16>,
}

struct Logged {
    time: u32,
    by_agent: bool,
    is_press: bool,
}

impl EventLog {
    fn start(display: &Display) -> Self {
        let display = Display::connect(display.name());
        let x = display.connection();
        x.xinput_xi_query_version(2, 2).unwrap().reply().unwrap();
        let devices = x.xinput_xi_query_device(Device::ALL).unwrap().reply().unwrap().infos;
        let xtest = devices.iter().filter(|it| String::from_utf8_lossy(&it.name).contains("XTEST"));
        let mask = XIEventMask::RAW_KEY_PRESS
            | XIEventMask::RAW_KEY_RELEASE
            | XIEventMask::RAW_BUTTON_PRESS
            | XIEventMask::RAW_BUTTON_RELEASE
            | XIEventMask::RAW_MOTION;
        let raw = xinput::EventMask { deviceid: Device::ALL_MASTER.into(), mask: vec![mask] };
        x.xinput_xi_select_events(display.root(), &[raw]).unwrap().check().unwrap();
        Self { xtest: xtest.map(|it| it.deviceid).collect(), display }
    }

    /// The events since the last call.
    fn take(&self) -> Vec<Logged> {
        let x = self.display.connection();
        x.sync().unwrap();
        let events = std::iter::from_fn(|| x.poll_for_event().unwrap()).filter_map(|event| {
            let (time, source, is_press) = match event {
                Event::XinputRawKeyPress(it) => (it.time, it.sourceid, true),
                Event::XinputRawButtonPress(it) => (it.time, it.sourceid, true),
                Event::XinputRawKeyRelease(it) => (it.time, it.sourceid, false),
                Event::XinputRawButtonRelease(it) | Event::XinputRawMotion(it) => {
                    (it.time, it.sourceid, false)
                }
                _ => return None,
            };
            Some(Logged { time, by_agent: self.xtest.contains(&source), is_press })
        });
        events.collect()
    }
}
