//! What watching and recording cost the agent.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, channel},
    thread,
    time::Duration,
};

use rig::{Browser, Setup, json, pages, viewer::Viewer};

use super::{
    Options, median,
    report::{Table, ms},
    timed,
};

/// The page's own pause between two pictures.
const PACE: Duration = Duration::from_millis(30);
/// Long enough for a turned page to be drawn, and for a recording to regain its credit.
const REST: Duration = Duration::from_millis(150);

pub fn measure(options: &Options) -> Table {
    let mut table = Table::new(
        "Watching and recording",
        "A screenshot of a page of documentation that has just changed, and a call that does \
         nothing else. The watcher asks for pictures as the live view's page does.",
        &["flags", "screenshot", "cursor_position"],
    );
    for (name, flags, watched) in [
        ("none", &[][..], false),
        ("`--view`, unwatched", &["--view"], false),
        ("`--view`, watched", &["--view"], true),
        ("`--vnc`, unwatched", &["--vnc"], false),
        ("`--record`", &["--record"], false),
    ] {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let mut setup = Setup::new().flags(flags);
        if flags == ["--record"] {
            setup = setup.flags(&[&folder.path().to_string_lossy()]);
        }
        let mut session = setup.start();
        let browser = Browser::chromium(session.display(), pages::DOCS);
        let viewer = watched.then(|| Viewer::open(session.home()));
        thread::scope(|scope| {
            let (_measuring, done) = channel();
            scope.spawn(move || viewer.into_iter().for_each(|viewer| watch(viewer, &done)));
            let mut time = |tool| {
                median((1..=options.rounds(30)).map(|page| {
                    browser.eval(&format!("turn({page})"));
                    thread::sleep(REST);
                    timed(|| session.call(tool, json!({}))).0
                }))
            };
            table.row([name.into(), ms(time("screenshot")), ms(time("cursor_position"))]);
        });
    }
    table
}

fn watch(mut viewer: Viewer, done: &Receiver<()>) {
    while done.recv_timeout(PACE) == Err(RecvTimeoutError::Timeout) {
        viewer.look(1);
    }
}
