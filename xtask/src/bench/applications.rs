//! Reading a window as text, and what launching adds to an application's own start.

use std::time::Duration;

use rig::website::{FORM, Website};
use rig::{App, Display, Reply, Session, Setup, json, wait_until};

use super::report::{Table, ms, verdict};
use super::stage::{Cua, NAMES};
use super::{Options, median, timed};

const LONG_PAGE: &str = include_str!("../../../tests/pages/manual.html");
/// A name, the page, a text that a right reading holds, and the most time and bytes.
const PAGES: [(&str, &str, &str, u64, Option<usize>); 2] = [
    ("a form", FORM, "Gift wrap", 100, Some(2000)),
    ("a long page of documentation", LONG_PAGE, "Chapter 1", 500, None),
];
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
        // The peer finds an application by its process id, which a sandbox would renumber.
        let mut session = Setup::new().flags(&["--sandbox", "off"]).start();
        let site = Website::start(page);
        session.ok("launch", site.in_chromium());
        session.ok("wait_for", json!({"text": expected, "timeout": 30}));
        let display = Display::connect(session.display().name());
        let rounds = |read: &mut dyn FnMut() -> Reply| {
            let (time, text) = median((0..options.rounds(20)).map(|_| timed(|| read().text())));
            text.contains(expected).then_some((time, text.len()))
        };
        let ours = rounds(&mut || session.ok("read", json!({})));
        let mut cua = Cua::attach(&display);
        let theirs = rounds(&mut || cua.read(&display));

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

pub fn measure_launching(options: &Options) -> Table {
    let mut table = Table::new(
        "Launching",
        "On its own, the application is started unconfined with an empty home, and timed until its \
         window has the focus. `computer_launch` is the first on a running desktop, so it also sets \
         up the folders, the sandbox and the session bus; it ends with a settled screenshot.",
        &["application", "on its own", "computer_launch", "target"],
    );
    for program in ["xterm", "mousepad", "featherpad"] {
        let times = (0..options.rounds(10)).map(|_| {
            let own = started(|session| {
                let display = session.display();
                let (time, app) = timed(|| App::open(display, program, |_, _| {}));
                drop(app);
                wait_until("its window to close", || display.windows().is_empty());
                time
            });
            (own, started(|session| timed(|| session.ok("launch", json!({"app": program}))).0))
        });
        let (own, launched): (Vec<_>, Vec<_>) = times.unzip();
        let (own, launched) = (median(own), median(launched));
        let target = verdict("under 150 ms more", launched < own + ALLOWANCE);
        table.row([program.into(), ms(own), ms(launched), target]);
    }
    table
}

fn started(work: impl FnOnce(&mut Session) -> Duration) -> Duration {
    let mut session = Setup::new().start();
    session.screenshot();
    work(&mut session)
}
