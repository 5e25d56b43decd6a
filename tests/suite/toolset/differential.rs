//! The library beside the official Python SDK's toolset, on the same scenarios.
//!
//! A scenario names the driver's `members`, and what each does: return a `line`, `refuse` with a
//! worded error, or `crash`. It has the options `confirm`, `configs` and `tool_configs`, may be
//! `closed`, and makes single `calls` or one `turn`.

use std::{
    collections::BTreeMap,
    future::ready,
    io,
    sync::{Arc, Mutex},
};

use deskhand_core::{
    Context, Driver, Outcome, Reply, Result, ToolError,
    picture::Image,
    protocol::{Action, Click, Point, Tool},
    toolset::{Config, NOT_EXECUTED, ToolResult, ToolUse, Toolset, UsageError},
};
use rig::{
    Bridge, Value,
    api::{MEMBERS, member, tool_use},
    json, project,
};

use super::png;

const FEW: [&str; 3] = ["screenshot", "left_click", "type"];

#[derive(Clone)]
struct Script {
    scenario: Value,
    ran: Arc<Mutex<Vec<String>>>,
}

impl Script {
    fn act(&self, tool: Tool) -> Result<Reply> {
        self.ran.lock().unwrap().push(tool.to_string());
        let text = |field: &str| self.scenario[field].as_str().map(str::to_owned);
        text("refuse").map_or(Ok(()), |text| Err(ToolError::new(text)))?;
        text("crash").map_or(Ok(()), |text| Err(io::Error::other(text)))?;
        Ok(text("line"))
    }

    fn confirm(&self, tool: Tool) -> Result<bool> {
        self.ran.lock().unwrap().push(format!("confirm {tool}"));
        match self.scenario["confirm"].as_str().unwrap() {
            "worded" => Err(ToolError::new("Not on a Sunday.")),
            "broken" => Err(io::Error::other("no terminal").into()),
            answer => Ok(answer == "yes"),
        }
    }
}

struct Few(Script);

impl Driver for Few {
    async fn screenshot(&self, _: &Context) -> Result<Image> {
        self.0.act(Tool::Screenshot).map(|_| png(2, 2))
    }

    async fn left_click(&self, _: &Context, _: Click) -> Result<Reply> {
        self.0.act(Tool::LeftClick)
    }

    async fn type_text(&self, _: &Context, _: String) -> Result<Reply> {
        self.0.act(Tool::Type)
    }
}

struct Forwarding(Script);

impl Driver for Forwarding {
    async fn execute(&self, _: &Context, action: Action) -> Result<Outcome> {
        let line = self.0.act(action.tool())?;
        Ok(match action {
            Action::Screenshot | Action::Zoom(_) => png(2, 2).into(),
            Action::CursorPosition => Point { x: 12, y: 34 }.into(),
            _ => line.into(),
        })
    }
}

fn field<T: serde::de::DeserializeOwned + Default>(scenario: &Value, name: &str) -> T {
    serde_json::from_value::<Option<T>>(scenario[name].clone()).unwrap().unwrap_or_default()
}

fn play(driver: impl Driver, script: &Script) -> Result<Value, UsageError> {
    let scenario = &script.scenario;
    let configs: BTreeMap<String, Config> = field(scenario, "configs");
    let mut builder = Toolset::builder(driver)
        .configs(configs.into_iter().map(|(name, config)| (name.parse().unwrap(), config)))
        .tool_configs(field(scenario, "tool_configs"));
    if !scenario["confirm"].is_null() {
        let script = script.clone();
        builder = builder.confirm(move |question| ready(script.confirm(question.action.tool())));
    }
    let toolset = builder.build()?.blocking().unwrap();
    if scenario["closed"] == true {
        toolset.close();
    }
    let (calls, turn): (Vec<ToolUse>, Vec<_>) = (field(scenario, "calls"), field(scenario, "turn"));
    let mut results = toolset.tool_results(&turn, |call| ToolResult::success(call, "own ran"))?;
    for call in &calls {
        results.push(toolset.tool_result(call)?);
    }
    Ok(json!({"entry": toolset.entry(), "results": results, "ran": *script.ran.lock().unwrap()}))
}

struct Oracle(Bridge);

impl Oracle {
    fn start() -> Self {
        Self(Bridge::of(
            project::python().arg(project::root().join("tests/python/toolset_oracle.py")),
        ))
    }

    /// What the SDK and then Deskhand make of a scenario.
    fn both(&mut self, changes: Value) -> [Value; 2] {
        let mut scenario = json!({"members": FEW, "confirm": "yes", "png": png(2, 2).base64()});
        scenario.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let script = Script { scenario, ran: Arc::default() };
        let ours = if script.scenario["members"] == json!(FEW) {
            play(Few(script.clone()), &script)
        } else {
            play(Forwarding(script.clone()), &script)
        };
        [self.0.ask(&script.scenario), ours.unwrap_or(json!("usage error"))]
    }

    #[track_caller]
    fn same(&mut self, scenario: Value) -> Value {
        let [theirs, ours] = self.both(scenario.clone());
        assert_eq!(ours, theirs, "{scenario}");
        ours
    }

    /// The first call fails in both, and only the wording of that differs.
    #[track_caller]
    fn same_failure(&mut self, scenario: Value) -> Value {
        let [theirs, ours] = self.both(scenario.clone()).map(|mut played| {
            let failure = &mut played["results"][0];
            assert_eq!(failure["is_error"], true, "{scenario}");
            let wording = failure["content"][0]["text"].take();
            assert!(wording.as_str().is_some_and(|text| !text.is_empty()), "{failure}");
            played
        });
        assert_eq!(ours, theirs, "{scenario}");
        ours
    }
}

fn valid_call(name: &str) -> Value {
    let input = match name {
        "zoom" => json!({"region": [0, 0, 10, 10]}),
        "left_click_drag" => json!({"start_coordinate": [1, 2], "coordinate": [3, 4]}),
        "scroll" => json!({"scroll_direction": "down", "scroll_amount": 3}),
        "type" | "key" => json!({"text": "ctrl+a"}),
        "hold_key" => json!({"text": "shift", "duration": 2}),
        "wait" => json!({"duration": 0}),
        _ if name == "mouse_move" || name.ends_with("click") => json!({"coordinate": [5, 6]}),
        _ => json!({}),
    };
    member(name, input)
}

fn off(members: &[&str]) -> Value {
    members.iter().map(|&name| (name, json!({"enabled": false}))).collect()
}

#[test]
fn the_library_agrees_with_the_python_sdk() {
    let oracle = &mut Oracle::start();
    entries_agree(oracle);
    usage_errors_agree(oracle);
    MEMBERS.iter().for_each(|name| results_agree(oracle, name));
    bad_calls_agree(oracle);
    turns_agree(oracle);
    differences_are_the_documented_ones(oracle);
}

fn entries_agree(oracle: &mut Oracle) {
    let deferred: Value = FEW.iter().map(|&name| (name, json!({"defer_loading": true}))).collect();
    for scenario in [
        json!({}),
        json!({"members": ["execute"]}),
        json!({"members": ["execute"], "configs": off(&["zoom"])}),
        json!({"configs": {"type": {"enabled": true}, "screenshot": {}, "zoom": {"defer_loading": true}}}),
        json!({"configs": deferred}),
        json!({"confirm": null, "configs": off(&["type"]), "calls": [valid_call("left_click")]}),
        json!({"tool_configs": {"cache_control": {"type": "ephemeral"}}}),
        json!({"tool_configs": {"cache_control": {"type": "ephemeral", "ttl": "1h"}}}),
    ] {
        assert_eq!(oracle.same(scenario)["entry"]["type"], "computer_toolset_20260801");
    }
}

fn usage_errors_agree(oracle: &mut Oracle) {
    for scenario in [
        json!({"confirm": null}),
        json!({"confirm": null, "members": ["execute"], "configs": off(&["type", "key"])}),
        json!({"confirm": null, "members": ["execute"], "configs": off(&["type", "hold_key"])}),
        json!({"configs": {"zoom": {"enabled": true}}}),
        json!({"closed": true, "calls": [valid_call("screenshot")]}),
        json!({"calls": [tool_use("screenshot", json!({}))]}),
    ] {
        assert_eq!(oracle.same(scenario), "usage error");
    }
}

fn results_agree(oracle: &mut Oracle, name: &str) {
    let with = |field: &str, value: Value| json!({"members": ["execute"], "calls": [valid_call(name)], field: value});
    let played = oracle.same(with("confirm", json!("yes")));
    assert_eq!(played["ran"], json!([format!("confirm {name}"), name]));
    assert!(played["results"][0]["is_error"].is_null());
    for line in ["Saved.", " a\r\n\u{202e}b\u{2028} c\0", "\n", &"é".repeat(5000)] {
        oracle.same(with("line", json!(line)));
    }
    oracle.same(with("refuse", json!("Off the screen.")));
    oracle.same(with("refuse", json!("é".repeat(5000))));
    oracle.same(with("confirm", json!("worded")));

    let [theirs, ours] = oracle.both(with("refuse", json!(""))).map(|it| it["results"][0].clone());
    assert!([theirs, ours].iter().all(|it| rig::api::as_reply(it).text().len() > 9));
    oracle.same_failure(with("crash", json!("hunter2")));
    oracle.same_failure(with("confirm", json!("no")));
    oracle.same_failure(with("confirm", json!("broken")));
    oracle.same_failure(with("configs", off(&[name])));
    if FEW.contains(&name) {
        oracle.same(json!({"calls": [valid_call(name)]}))
    } else {
        oracle.same_failure(json!({"calls": [valid_call(name)]}))
    };
}

fn bad_calls_agree(oracle: &mut Oracle) {
    for call in [
        member("close", json!({})),
        member("launch", json!({})),
        member("type", json!({})),
        member("type", json!({"text": ["a"]})),
        member("left_click", json!({"coordinate": [1]})),
        member("left_click", json!({"coordinate": [1.5, 2]})),
        member("zoom", json!({"region": [1, 2, 3]})),
        member("scroll", json!({"scroll_direction": "in", "scroll_amount": 1})),
        member("wait", json!({"duration": "long"})),
    ] {
        let played = oracle.same_failure(json!({"members": ["execute"], "calls": [call]}));
        assert_eq!(played["ran"], json!([]));
    }
}

fn turns_agree(oracle: &mut Oracle) {
    let (click, own) = (valid_call("left_click"), tool_use("own", json!({})));
    let turn = json!([click, valid_call("type"), own, valid_call("screenshot")]);
    oracle.same(json!({"turn": turn}));
    let stopped = oracle.same(json!({"turn": turn, "refuse": "Off the screen."}));
    let contents: Vec<_> = (1..4).map(|index| &stopped["results"][index]["content"]).collect();
    assert_eq!(contents, [NOT_EXECUTED, "own ran", NOT_EXECUTED]);
    oracle.same_failure(json!({"turn": turn, "confirm": "no"}));
}

/// The table in `docs/toolset.md`.
fn differences_are_the_documented_ones(oracle: &mut Oracle) {
    let one = |name, input| json!({"members": ["execute"], "calls": [member(name, input)]});
    let unguarded = json!({
        "confirm": null, "configs": off(&["type"]),
        "calls": [member("left_click", json!({"text": "ctrl"}))],
    });
    let mut fails = |scenario| oracle.both(scenario).map(|it| it["results"][0]["is_error"] == true);
    for only_we_refuse in [
        one("left_click", json!({"coordinates": [1, 2]})),
        one("wait", json!({"duration": 301})),
        one("key", json!({"text": "no_such_key"})),
        one("type", json!({"text": "a\u{8}"})),
        unguarded,
    ] {
        assert_eq!(fails(only_we_refuse), [false, true]);
    }
    for only_they_refuse in [one("wait", json!({"duration": 0.5})), one("Screenshot", json!({}))] {
        assert_eq!(fails(only_they_refuse), [true, false]);
    }

    let older = json!({"calls": [tool_use("computer", json!({"action": "screenshot"}))]});
    assert_eq!(oracle.both(older).map(|it| it == "usage error"), [true, false]);
    for configs in [off(&FEW), json!({"type": {"defer_loading": true}})] {
        assert_eq!(
            oracle.both(json!({"configs": configs})).map(|it| it == "usage error"),
            [false, true]
        );
    }

    let crashed = oracle.both(json!({"crash": "hunter2", "calls": [valid_call("type")]}));
    assert_eq!(crashed.map(|it| it.to_string().contains("hunter2")), [true, false]);
    let pressed = oracle.both(one("key", json!({"text": "Control+A"})));
    let texts = pressed.map(|it| it["results"][0]["content"][0]["text"].clone());
    assert_eq!(texts, ["Pressed Control+A.", "Pressed ctrl+a."]);
}
