//! Reading a window as text, and what launching adds to an application's own start.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use rig::{
    App, Display, Process, Reply, Session, Setup, Value, json, poll, wait_until,
    website::{FORM, Website},
};
use tempfile::TempDir;

use super::{
    Options, median,
    report::{Table, ms, verdict},
    stage::{Cua, NAMES},
    timed,
};
use crate::shell;

const LONG_PAGE: &str = include_str!("../../../tests/pages/manual.html");
/// A name, the page, a text that a right reading holds, and the most time and bytes.
const PAGES: [(&str, &str, &str, u64, Option<usize>); 2] = [
    ("a form", FORM, "Gift wrap", 100, Some(2000)),
    ("a long page of documentation", LONG_PAGE, "Chapter 1", 500, None),
];
/// Those with which Deskhand launches Chromium, as far as they matter here.
const PEER_FLAGS: [&str; 8] = [
    "--force-renderer-accessibility",
    "--start-maximized",
    "--no-first-run",
    "--test-type",
    "--disable-gpu",
    "--password-store=basic",
    "--disable-background-networking",
    "--disable-component-update",
];
/// How long a server may take to give its first right reading, which is not timed.
const WARM_UP: Duration = Duration::from_secs(15);
const ALLOWANCE: Duration = Duration::from_millis(150);

pub fn measure_reading(options: &Options) -> Table {
    let mut table = Table::new(
        "Reading a window as text",
        "Chromium shows a page, and each server reads its window through AT-SPI with no screenshot. \
         The long page has 300 chapters, with a list of them beside it. Deskhand gives what is in \
         view; cua-driver, its default of up to 250 controls within one second. The page is at rest: \
         after an action, Deskhand waits until Chromium has told of it, which takes 0.55 s.",
        &["page", NAMES[0], NAMES[2], "target"],
    );
    for (name, page, expected, milliseconds, bytes) in PAGES {
        let site = Website::start(page);
        let rounds = |read: &mut dyn FnMut() -> Reply| {
            poll(WARM_UP, || read().text().contains(expected).then_some(()))?;
            let (time, text) = median((0..options.rounds(20)).map(|_| timed(|| read().text())));
            text.contains(expected).then_some((time, text.len()))
        };
        let ours = {
            let mut session = Setup::new().flags(&["--allow-net", &site.url()]).start();
            session.ok("launch", site.in_chromium());
            rounds(&mut || session.ok("read", json!({})))
        };
        let theirs = with_peer(&site, rounds);

        let size = bytes.map_or(String::new(), |bytes| format!(" and {} KB", bytes / 1000));
        let met = ours.is_some_and(|(time, length)| {
            time < Duration::from_millis(milliseconds) && bytes.is_none_or(|most| length < most)
        });
        let cell = |finish: Option<(Duration, usize)>| match finish {
            Some((time, length)) => format!("{}, {:.1} KB", ms(time), length as f64 / 1000.0),
            None => "wrong result".into(),
        };
        let target = verdict(&format!("under {milliseconds} ms{size}"), met);
        table.row([name.into(), cell(ours), cell(theirs), target]);
        table.faults.extend(ours.is_none().then(|| format!("reading {name}")));
    }
    table
}

/// The peer needs a stock session bus, so it gets one, and a Chromium of its own on that.
fn with_peer<T>(site: &Website, work: impl FnOnce(&mut dyn FnMut() -> Reply) -> T) -> T {
    let (mut session, folder) = (Setup::new().start(), TempDir::new().expect("a folder"));
    let (display, socket) = (session.display(), folder.path().join("bus"));
    display.run("xprop", &["-root", "-remove", "AT_SPI_BUS"]);
    let address = format!("unix:path={}", socket.display());
    let mut daemon = display.command("dbus-daemon");
    daemon.args(["--session", "--nofork", "--address", &address]);
    daemon.envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, folder.path())));
    let _bus = Process::spawn(daemon.stdout(Stdio::null()).stderr(Stdio::null()));
    wait_until("the bus", || socket.exists());
    let mut cua = Cua::with_bus(display, Some(&address));
    let _browser = App::open(display, "chromium", |command, _| {
        command.env_remove("NO_AT_BRIDGE").env("DBUS_SESSION_BUS_ADDRESS", &address);
        command.env("ACCESSIBILITY_ENABLED", "1").args(PEER_FLAGS);
        command.args(shell::holds("test $(id -u) = 0").then_some("--no-sandbox"));
        command.args(
            site.in_chromium()["args"].as_array().into_iter().flatten().flat_map(Value::as_str),
        );
    });
    work(&mut || cua.read(display))
}

pub fn measure_launching(options: &Options) -> Table {
    let mut table = Table::new(
        "Launching",
        "On its own, the application is started unconfined with an empty home, and timed until its \
         window has the focus, and until its last change of a pixel before 50 ms of rest. The target is \
         judged against the second, since FeatherPad fades in. `computer_launch` is the first on a running desktop, so it also sets \
         up the folders, the sandbox and the session bus; it ends with a settled screenshot.",
        &["application", "on its own: focused", "on its own: drawn", "computer_launch", "target"],
    );
    for program in ["xterm", "mousepad", "featherpad"] {
        let times = (0..options.rounds(10)).map(|_| {
            let own = started(|session| {
                let display = session.display();
                let (time, app) = timed(|| App::open(display, program, |_, _| {}));
                let drawn = time + until_last_change(display);
                drop(app);
                wait_until("its window to close", || display.windows().is_empty());
                (time, drawn)
            });
            (own, started(|session| timed(|| session.ok("launch", json!({"app": program}))).0))
        });
        let (own, launched): (Vec<_>, Vec<_>) = times.unzip();
        let (focused, drawn): (Vec<_>, Vec<_>) = own.into_iter().unzip();
        let [focused, drawn, launched] = [focused, drawn, launched].map(median);
        let target = verdict("under 150 ms more", launched < drawn + ALLOWANCE);
        table.row([program.into(), ms(focused), ms(drawn), ms(launched), target]);
    }
    table
}

/// How long the screen goes on changing.
fn until_last_change(display: &Display) -> Duration {
    let (start, mut last, mut screen) = (Instant::now(), Duration::ZERO, display.capture());
    wait_until("the screen to rest", || {
        let (time, now) = (start.elapsed(), display.capture());
        if now != screen {
            (last, screen) = (time, now);
        }
        time > last + Duration::from_millis(50)
    });
    last
}

fn started<T>(work: impl FnOnce(&mut Session) -> T) -> T {
    let mut session = Setup::new().start();
    session.screenshot();
    work(&mut session)
}
