//! Typing into a terminal.

use std::time::Duration;

use rig::{Display, Terminal, poll, samples};

use super::{
    Options, median,
    report::{Finish, Race, Table},
    stage::{Contender, Stage},
    timed,
};

/// A contender gets no further round once its rounds have taken this long.
const BUDGET: Duration = Duration::from_secs(8);
/// How long after the call's return the text may take to arrive.
const GRACE: Duration = Duration::from_secs(5);

/// Gives the text for a round.
type Texts = fn(usize) -> String;

pub fn measure(options: &Options) -> Table {
    let mut table = Table::of_races(
        "Typing",
        "Each server types into an xterm that runs `cat` on a fresh desktop, timed from the request until the \
         call has returned and the file holds exactly the text. A server gets 15 rounds, or as many as \
         start within 8 s. The speed-up is over the fastest peer that got the text right.",
    );
    let rows: [(&str, Texts, f64); 2] = [
        ("type 1,000 ASCII characters", |_| samples::ascii(1000), 2.0),
        ("type 300 distinct CJK characters", |round| samples::cjk(300, round), 10.0),
    ];
    for (work, texts, target) in rows {
        // A desktop each, so that nobody inherits the keymap that another left behind.
        let finishes = [0, 1, 2].map(|turn| {
            let (mut stage, display) = Stage::start(1280, 800);
            let time = time_typing(stage.contenders()[turn], &display, texts, options.rounds(15));
            Finish { time, bytes: None }
        });
        table.race(Race { work: work.into(), finishes: finishes.into(), target: Some(target) });
    }
    table
}

/// `None` if any round's text did not arrive exactly.
fn time_typing(
    contender: &mut dyn Contender,
    display: &Display,
    texts: Texts,
    rounds: usize,
) -> Option<Duration> {
    let terminal = Terminal::open(display);
    let mut expected = String::new();
    let mut round = |text: &str| {
        expected += text;
        let (time, arrived) = timed(|| {
            contender.type_text(text);
            poll(GRACE, || (terminal.text() == expected).then_some(()))
        });
        arrived.map(|()| time)
    };
    // Untimed, so that xterm has loaded its fonts.
    round(&texts(rounds).chars().take(10).collect::<String>())?;
    let mut times = Vec::new();
    while times.len() < rounds && times.iter().sum::<Duration>() < BUDGET {
        times.push(round(&texts(times.len()))?);
    }
    Some(median(times))
}
