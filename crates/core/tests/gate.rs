//! No spelling of a dangerous chord passes the gate, by any door.

use deskhand_core::{
    Context, Driver, ErrorKind, Gate, Outcome, Result, Session,
    keys::{Dangers, Key},
    protocol::{Action, Call, Dialect, Tool},
    toolset::ToolUse,
};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::{Value, json};

/// Names that models use for one key, written out apart from the parser's own tables.
const SYNONYMS: &[&[&str]] = &[
    &["ctrl", "Control", "Control_L", "Control_R", "0xffe4"],
    &["alt", "Alt_L", "Alt_R", "option", "0xffea"],
    &["shift", "Shift_L", "Shift_R", "0xffe2"],
    &["super", "Super_L", "Super_R", "cmd", "win", "0xffec"],
    &["Delete", "del", "KP_Delete", "0xff9f"],
    &["Escape", "esc"],
];

struct Obliging;

impl Driver for Obliging {
    async fn execute(&self, _: &Context, _: Action) -> Result<Outcome> {
        Ok(Outcome::default())
    }

    fn serves(&self, _: Tool) -> bool {
        true
    }
}

fn spellings(key: Key) -> Vec<String> {
    let name = key.to_string();
    let synonyms = SYNONYMS.iter().filter(|names| names[0] == name).flat_map(|names| names.iter());
    let mut names: Vec<_> = synonyms.map(|&name| name.to_owned()).collect();
    names.extend([name, format!("{:#x}", key.keysym()), format!("{:#010X}", key.keysym())]);
    for code in key.to_char().into_iter().flat_map(|c| [c, c.to_ascii_uppercase()]).map(u32::from) {
        names.extend([format!("U{code:04X}"), format!("{:#x}", 0x0100_0000 + code)]);
    }
    names.iter().flat_map(|name| [name.clone(), name.to_uppercase(), name.to_lowercase()]).collect()
}

/// A listed chord, each key in any spelling, in any order, perhaps with a further key.
fn dangerous_chord() -> impl Strategy<Value = String> {
    let listed: Vec<_> = Dangers::default().iter().map(|it| it.chord().keys().to_vec()).collect();
    let further = prop::option::of(prop::sample::select(&["j", "F20", "Hyper_L", "é"][..]));
    (prop::sample::select(listed), any::<[Index; 4]>(), further)
        .prop_flat_map(|(keys, picks, further)| {
            let spelt =
                keys.iter().zip(picks).map(|(&key, pick)| pick.get(&spellings(key)).clone());
            Just(spelt.chain(further.map(str::to_owned)).collect::<Vec<_>>()).prop_shuffle()
        })
        .prop_map(|names| names.join("+"))
}

/// Every way to have `chord` pressed.
fn doors(chord: &str) -> Vec<Result<Call>> {
    let sequence = format!("a {chord} b");
    let mcp = [
        ("key", json!({"text": sequence, "repeat": 2})),
        ("hold_key", json!({"text": chord, "duration": 0})),
        ("double_click", json!({"x": 1, "y": 1, "modifiers": chord})),
        ("left_click_drag", json!({"from_x": 0, "from_y": 0, "x": 1, "y": 1, "modifiers": chord})),
        ("scroll", json!({"scroll_direction": "up", "modifiers": chord})),
    ];
    let toolset = [
        ("key", json!({"text": sequence})),
        ("hold_key", json!({"text": chord, "duration": 0})),
        ("right_click", json!({"text": chord})),
        (
            "left_click_drag",
            json!({"start_coordinate": [0, 0], "coordinate": [1, 1], "text": chord}),
        ),
        ("scroll", json!({"scroll_direction": "up", "scroll_amount": 1, "text": chord})),
    ];
    let named = |tool: &str, mut input: Value| {
        input["action"] = tool.into();
        input
    };
    let mut calls = Vec::new();
    for (tool, input) in mcp {
        let batch = json!({"actions": [{"action": "screenshot"}, named(tool, input.clone())]});
        for (tool, input) in [(tool.parse().unwrap(), input), (Tool::Batch, batch)] {
            calls.push(Call::parse(Dialect::Mcp, tool, &input).map_err(Into::into));
        }
    }
    for (tool, input) in toolset {
        let member = ToolUse::member("1", tool, input.clone());
        let legacy =
            ToolUse { toolset_name: None, ..ToolUse::member("1", "computer", named(tool, input)) };
        calls.extend([member.parse(), legacy.parse()]);
    }
    calls
}

/// How each door ends for `chord` with nobody to ask; `None` where it ran.
fn endings(chord: &str) -> Vec<Option<ErrorKind>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let session = Session::new(Obliging, Gate::default());
    let run = |call: Result<Call>| {
        runtime.block_on(session.run(session.reserve()?, &Context::default(), call?.action, None))
    };
    doors(chord).into_iter().map(|call| run(call).err().map(|error| error.kind())).collect()
}

#[test]
fn every_door_is_open_to_a_harmless_chord_and_asks_about_a_dangerous_one() {
    assert_eq!(endings("ctrl+shift+j"), [None; 20]);
    assert_eq!(endings("Alt_R+0xffc1"), [Some(ErrorKind::Unconfirmed); 20]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn no_spelling_passes(chord in dangerous_chord()) {
        for ending in endings(&chord) {
            prop_assert!(matches!(ending, Some(ErrorKind::Unconfirmed | ErrorKind::Invalid)));
        }
    }
}
