//! Three loops work out 17 * 23 in a real calculator, with the test in the model's place.

use std::{env, process::Command};

use rig::{
    App,
    api::{member, picture, text},
    json, project, wait_eq,
};

use super::{
    headline,
    program::{Ending, Program, deskhand_run},
};

/// `questions` is how many of the three calls that press keys the program asks about.
fn compute(command: Command, questions: usize) -> Ending {
    let mut program = Program::start(command);
    let request = program.api.request();
    let display = program.display();
    let _calculator = App::open(&display, "galculator", |_, _| {});
    request.call([text("First a look."), member("screenshot", json!({}))]);

    let request = program.api.request();
    let before = picture(&request.results()[0]);
    request.call([
        member("type", json!({"text": "17*23"})),
        member("key", json!({"text": "Return"})),
        member("key", json!({"text": "ctrl+c"})),
        member("screenshot", json!({})),
        member("mouse_move", json!({"coordinate": [12, 34]})),
        member("cursor_position", json!({})),
        member("left_click", json!({"coordinate": [5000, 0]})),
        member("screenshot", json!({})),
    ]);
    (1..=questions).for_each(|number| program.answer(number, "y\n"));

    let request = program.api.request();
    let texts: Vec<_> = request.results().iter().map(headline).collect();
    assert_eq!([&texts[0], &texts[1], &texts[5]], ["Typed.", "Pressed Return.", "X=12,Y=34"]);
    assert!(texts[6].contains("off the screen") && texts[7].starts_with("Not executed"));
    assert!(!picture(&request.results()[3]).differences(&before).is_empty());
    let mut paste = display.command("xclip");
    paste.args(["-out", "-selection", "clipboard"]);
    wait_eq("391", || String::from_utf8(paste.output().unwrap().stdout).unwrap());
    request.finish("It is 391.");

    let ending = program.end();
    assert!(ending.success && ending.stdout.contains("It is 391."), "{ending:?}");
    ending
}

/// The examples find `deskhand` as a user's would.
fn with_deskhand_on_path(mut command: Command) -> Command {
    let folder = project::binary().parent().unwrap().display();
    command.env("PATH", format!("{folder}:{}", env::var("PATH").unwrap()));
    command
}

#[test]
fn deskhand_run_does() {
    let Ending { stdout, stderr, .. } = compute(deskhand_run(&[]), 0);
    assert_eq!(stdout, "It is 391.\n");
    let steps = "\n> screenshot\n> type\n> key \"Return\"\n";
    assert!(stderr.contains(steps) && !stderr.contains("17*23"), "{stderr}");
    let tokens =
        "Tokens: 3 input, 60 written to the cache, 900 read from the cache, 12000 output\n";
    assert!(stderr.ends_with(tokens), "{stderr}");
}

#[test]
fn the_python_sdks_tool_runner_does() {
    let mut python = with_deskhand_on_path(project::python());
    python.arg("-B").arg(project::root().join("examples/python/quick_start.py"));
    compute(python, 3);
}

#[test]
fn the_typescript_sdks_tool_runner_does() {
    let script = project::target().join("typescript/dist/quick-start.js");
    assert!(script.exists(), "{} is missing: run `cargo xtask setup`", script.display());
    let mut node = with_deskhand_on_path(project::bare("node"));
    node.arg(script);
    compute(node, 3);
}
