//! A click and then a screenshot at once: how long it takes, and whether it shows the result.

use std::{thread::sleep, time::Duration};

use rig::{
    Browser, Display, Process,
    pages::{self, panel_colour, panel_point},
    wait_until,
};

use super::{
    Options, median,
    report::{Table, ms, verdict},
    stage::{Contender, NAMES, Stage},
    timed,
};

const REACTIONS: [(&str, &str); 3] = [
    ("plain", "work = 0, fade = 0"),
    ("150 ms of script", "work = 150, fade = 0"),
    ("250 ms fade", "work = 0, fade = 250"),
];
/// A name, whether the spinner turns, and the number of processes that hog a core.
const CONDITIONS: [(&str, bool, usize); 3] =
    [("", false, 0), (", beside a spinner", true, 0), (", under four CPU hogs", false, 4)];
/// How far above the floor Deskhand may be on a quiet machine.
const ALLOWANCE: Duration = Duration::from_millis(50);
const WATCHED: (u32, u32) = (640, 300);

pub fn measure(options: &Options) -> Table {
    let mut table = Table::new(
        "Click, then screenshot",
        "A click recolours a panel in Chromium, and a screenshot is asked for as soon as the click \
         returns. The time covers both calls. A screenshot is stale unless the panel has its final \
         colour. The floor is a click through XTEST with one pixel polled until it is right, which \
         only a program that knows the answer can do.",
        &[&["reaction", "floor"][..], &NAMES, &["target"]].concat(),
    );
    let (mut stage, display) = Stage::start(1280, 800);
    let browser = Browser::chromium(&display, pages::PANEL);
    stage.deskhand().screenshot();
    let mut panel = Panel { display: &display, clicks: 0 };
    for (condition, spinner, hogs) in CONDITIONS {
        browser.eval(&format!("spin({spinner})"));
        let _hogs: Vec<_> = (0..hogs).map(|_| Process::hog()).collect();
        for (reaction, script) in REACTIONS {
            browser.eval(script);
            let work = format!("{reaction}{condition}");
            let counts = [50, 8, 8].map(|full| options.rounds(full));
            let results: Vec<_> = (stage.contenders().into_iter().zip(counts))
                .map(|(contender, rounds)| panel.rounds(contender, rounds))
                .collect();
            let floor = median((0..options.rounds(8)).map(|_| panel.floor()));

            let ours = &results[0];
            let target = match hogs {
                0 => verdict(
                    "0 stale, floor + 50 ms",
                    ours.stale == 0 && ours.time <= floor + ALLOWANCE,
                ),
                _ => verdict("0 stale", ours.stale == 0),
            };
            if ours.stale > 0 {
                table.faults.push(format!("stale screenshots ({work})"));
            }
            let cells = results
                .iter()
                .map(|it| format!("{}, {} of {} stale", ms(it.time), it.stale, it.rounds));
            table.row([work, ms(floor)].into_iter().chain(cells).chain([target]));
        }
    }
    table
}

struct Panel<'a> {
    display: &'a Display,
    clicks: u32,
}

struct Rounds {
    time: Duration,
    stale: usize,
    rounds: usize,
}

impl Panel<'_> {
    fn rounds(&mut self, contender: &mut dyn Contender, rounds: usize) -> Rounds {
        let mut stale = 0;
        let time = median((0..rounds).map(|_| {
            let (x, y) = self.next_point();
            let (time, reply) = timed(|| {
                contender.click(x, y).ok();
                contender.screenshot()
            });
            let shown = contender.picture(reply).colour(WATCHED.0, WATCHED.1);
            stale += usize::from(shown != panel_colour(self.clicks));
            self.await_colour();
            time
        }));
        Rounds { time, stale, rounds }
    }

    fn floor(&mut self) -> Duration {
        let (x, y) = self.next_point();
        let (time, ()) = timed(|| {
            self.display.click(x, y);
            self.await_colour();
        });
        time
    }

    /// Pauses first, for a varying time so that clicks fall on every phase of the browser's frames.
    fn next_point(&mut self) -> (u32, u32) {
        self.clicks += 1;
        sleep(Duration::from_millis(u64::from(50 + self.clicks * 7 % 17)));
        panel_point(self.clicks)
    }

    fn await_colour(&self) {
        let expected = panel_colour(self.clicks);
        wait_until("the click's colour", || self.display.colour(WATCHED.0, WATCHED.1) == expected);
    }
}
