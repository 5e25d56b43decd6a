//! Each tool alone, at a usual size and at ten times that.

use std::{thread::sleep, time::Duration};

use rig::{Setup, Terminal, Value, json, samples, wait_until};

use super::{
    Options, median,
    report::{Table, ms},
    timed,
};

/// Long enough for the previous call's reaction to end.
const REST: Duration = Duration::from_millis(100);

pub fn measure(options: &Options) -> Table {
    let mut table = Table::new(
        "Each tool",
        "Through MCP on stdio, with an xterm at rest on the desktop, for 7 rounds. Clicks fall on a new \
         spot each round. Gestures take the time that applications need to believe them.",
        &["tool", "input", "time", "at ten times the input"],
    );
    let mut session = Setup::new().start();
    let terminal = Terminal::open(session.display());
    let mut time = |tool: &str, input: &dyn Fn(usize) -> Value| {
        ms(median((0..options.rounds(7)).map(|round| {
            let input = input(round);
            sleep(REST);
            timed(|| session.ok(tool, input)).0
        })))
    };
    let point = |round: usize| json!({"x": 500 + round * 20, "y": 400});
    for tool in ["mouse_move", "left_click", "right_click", "double_click", "triple_click"] {
        table.row([tool.into(), String::new(), time(tool, &point), String::new()]);
    }
    let drag =
        |round: usize| json!({"from_x": 500 + round * 20, "from_y": 350, "x": 700, "y": 450});
    table.row([
        "left_click_drag".into(),
        String::new(),
        time("left_click_drag", &drag),
        String::new(),
    ]);
    for tool in ["cursor_position", "windows"] {
        table.row([tool.into(), String::new(), time(tool, &|_| json!({})), String::new()]);
    }

    type Input = fn(usize) -> Value;
    let sized: [(&str, &str, Input); 5] = [
        ("scroll", "1 notch", |n| json!({"scroll_direction": "down", "scroll_amount": n})),
        ("key", "10 presses", |n| json!({"text": "a", "repeat": 10 * n})),
        ("type", "10,000 characters", |n| json!({"text": samples::ascii(10_000 * n) })),
        ("clipboard", "400 KB, written", |n| json!({"text": samples::ascii(400_000 * n)})),
        (
            "batch",
            "10 steps that type",
            |n| json!({"actions": vec![json!({"action": "type", "text": "word "}); 10 * n]}),
        ),
    ];
    for (tool, about, input) in sized {
        let times = [1, 10].map(|size| time(tool, &|_| input(size)));
        table.row([tool.into(), about.into()].into_iter().chain(times));
    }
    let sent = options.rounds(7) * 11 * (10 + 10_000 + 50);
    wait_until("the terminal to have every key", || terminal.text().len() == sent);
    table
}
