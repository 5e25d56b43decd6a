//! What the comparison with the Python SDK cannot show: time, panics and hooks.

use std::{
    future::ready,
    io,
    sync::{Arc, Mutex},
    time::Duration,
};

use deskhand_protocol::{Action, Click, Press, Tool};
use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::*;
use crate::{Context, Driver, Gate, Outcome, Reply, Result, Session};

#[derive(Default)]
struct Recorder {
    seen: Mutex<Vec<String>>,
    wake: Notify,
}

impl Recorder {
    fn record(&self, what: impl Into<String>) -> Result<Reply> {
        self.seen.lock().unwrap().push(what.into());
        Ok(None)
    }

    fn seen(&self) -> Vec<String> {
        self.seen.lock().unwrap().clone()
    }
}

impl Driver for Recorder {
    async fn left_click(&self, _: &Context, click: Click) -> Result<Reply> {
        self.record(click.held.map_or("click".into(), |held| format!("{held}+click")))
    }

    async fn right_click(&self, _: &Context, _: Click) -> Result<Reply> {
        panic!("hunter2")
    }

    async fn key(&self, _: &Context, press: Press) -> Result<Reply> {
        self.record(press.keys.to_string())
    }

    async fn wait(&self, _: &Context, _: Duration) -> Result<Reply> {
        self.wake.notified().await;
        self.record("wait")
    }

    async fn close(&self) {
        _ = self.record("close");
    }
}

fn approving<D: Driver>(driver: D) -> Toolset<D> {
    Toolset::builder(driver).confirm(|_| ready(Ok(true))).build().unwrap()
}

fn call(name: &str, input: Value) -> ToolUse {
    ToolUse::member("toolu_1", name, input)
}

fn key(text: &str) -> ToolUse {
    call("key", json!({"text": text}))
}

#[tokio::test]
async fn close_waits_for_accepted_calls_and_refuses_later_ones() {
    let toolset = approving(Recorder::default());
    let (slow, queued) = (call("wait", json!({"duration": 1})), key("a"));
    let late = async {
        assert_eq!(toolset.tool_result(&key("b")).await, Err(UsageError::Closed));
        assert!(toolset.driver().seen().is_empty());
        toolset.driver().wake.notify_one();
    };
    let (slow, queued, (), ()) = tokio::join!(
        biased;
        toolset.tool_result(&slow),
        toolset.tool_result(&queued),
        toolset.close(),
        late
    );
    assert_eq!([slow.unwrap().text(), queued.unwrap().text()], ["Waited 1s.", "Pressed a."]);
    assert_eq!(toolset.driver().seen(), ["wait", "a", "close"]);
}

#[tokio::test]
async fn a_dropped_call_frees_the_queue() {
    let toolset = approving(Recorder::default());
    assert!(toolset.tool_result(&call("wait", json!({"duration": 1}))).now_or_never().is_none());
    toolset.tool_result(&key("a")).await.unwrap();
    assert_eq!(toolset.driver().seen(), ["a"]);
}

#[tokio::test]
async fn a_confirm_that_fails_or_panics_refuses_and_its_text_stays_private() {
    let failures: [fn() -> Result<bool>; 2] =
        [|| Err(io::Error::other("hunter2").into()), || panic!("hunter2")];
    for fail in failures {
        let builder = Toolset::builder(Recorder::default());
        let toolset = builder.confirm(move |_| ready(fail())).build().unwrap();
        let result = toolset.tool_result(&key("a")).await.unwrap();
        assert!(result.is_error && result.text().contains("nothing was done"), "{result:?}");
        assert!(!result.text().contains("hunter2") && toolset.driver().seen().is_empty());
    }
}

#[tokio::test]
async fn a_member_that_panics_fails_only_its_own_call() {
    let toolset = approving(Recorder::default());
    let result = toolset.tool_result(&call("right_click", json!({}))).await.unwrap();
    assert!(result.is_error && !result.text().contains("hunter2"), "{result:?}");
    assert!(!toolset.tool_result(&key("a")).await.unwrap().is_error);
}

#[tokio::test]
async fn a_question_tells_keyboard_and_dangerous_calls_apart() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = asked.clone();
    let builder = Toolset::builder(Recorder::default()).confirm(move |question| {
        log.lock().unwrap().push((question.uses_keyboard(), question.is_dangerous()));
        ready(Ok(true))
    });
    let toolset = builder.build().unwrap();
    let held = |keys: &str| call("left_click", json!({"text": keys}));
    for call in [held(""), held("shift"), held("alt+F4"), key("a"), key("alt+F4")] {
        toolset.tool_result(&call).await.unwrap();
    }
    let expected = [(false, false), (true, false), (true, true), (true, false), (true, true)];
    assert_eq!(*asked.lock().unwrap(), expected);
}

#[tokio::test]
async fn a_hook_runs_after_confirm_and_keeps_the_drivers_members() {
    let hooked = Hooked::new(Recorder::default(), |driver, cx, action| async move {
        driver.record(format!("before {}", cx.tool_use().map_or("nothing", |call| &call.id)))?;
        Ok(driver.execute(&cx, action).await?.note("Hooked."))
    });
    let builder = Toolset::builder(hooked);
    let toolset = builder.confirm(|question| ready(Ok(!question.is_dangerous()))).build().unwrap();
    assert_eq!(toolset.entry(), approving(Recorder::default()).entry());

    assert!(toolset.tool_result(&key("alt+F4")).await.unwrap().is_error);
    assert_eq!(toolset.tool_result(&key("a")).await.unwrap().text(), "Pressed a.\nHooked.");
    let (cx, click) = (Context::default(), Click { at: None, held: None });
    assert_eq!(toolset.driver().left_click(&cx, click).await.unwrap().unwrap(), "Hooked.");
    toolset.close().await;
    let seen = toolset.driver().inner().seen();
    assert_eq!(seen, ["before toolu_1", "a", "before nothing", "click", "close"]);
}

/// Answers every tool with two lines and nothing else.
struct Everything;

impl Driver for Everything {
    async fn execute(&self, _: &Context, _: Action) -> Result<Outcome> {
        Ok(Outcome::default().note("one\ntwo"))
    }

    fn serves(&self, _: Tool) -> bool {
        true
    }

    fn is_personal(&self) -> bool {
        true
    }
}

#[test]
fn a_hook_keeps_a_desktop_personal() {
    let pass_on =
        |driver: Arc<Everything>, cx, action| async move { driver.execute(&cx, action).await };
    assert!(Hooked::new(Everything, pass_on).is_personal());
}

#[tokio::test]
async fn a_look_that_gives_nothing_is_an_error() {
    for member in ["screenshot", "cursor_position"] {
        let result = approving(Everything).tool_result(&call(member, json!({}))).await.unwrap();
        assert!(result.is_error, "{result:?}");
    }
}

#[tokio::test]
async fn extras_are_off_by_default_and_are_never_members() {
    let read = ToolUse { toolset_name: None, ..call("computer_read", json!({})) };
    let plain = approving(Everything);
    assert!(plain.extras().is_empty() && !plain.handles(&read));

    let toolset = Toolset::from_session(Session::new(Everything, Gate::default()), None).unwrap();
    assert!(toolset.extras().iter().any(|tool| tool["name"] == "computer_read"));
    assert_eq!(toolset.tool_result(&read).await.unwrap().text(), "one\ntwo");
    assert!(toolset.tool_result(&call("read", json!({}))).await.unwrap().is_error);
}

#[tokio::test]
async fn the_builder_offers_the_extras_that_it_is_given_behind_confirm() {
    let extra = |name, input| ToolUse { toolset_name: None, ..call(name, input) };
    let builder = Toolset::builder(Everything).extras([Tool::Read, Tool::Clipboard]);
    let toolset = builder.confirm(|question| ready(Ok(!question.is_dangerous()))).build().unwrap();
    let mut names: Vec<_> = toolset.extras().iter().map(|tool| tool["name"].to_string()).collect();
    names.sort();
    assert_eq!(names, [r#""computer_clipboard""#, r#""computer_read""#]);
    assert!(!toolset.handles(&extra("computer_launch", json!({}))));

    let read = toolset.tool_result(&extra("computer_read", json!({}))).await.unwrap();
    assert_eq!(read.text(), "one\ntwo");
    let private = toolset.tool_result(&extra("computer_clipboard", json!({}))).await.unwrap();
    assert!(private.is_error && private.text().contains("declined"), "{private:?}");
}

#[test]
fn extras_that_cannot_be_offered_are_refused_at_the_start() {
    let no_keyboard = [Tool::Type, Tool::Key, Tool::HoldKey].map(|it| (it, Config::DISABLED));
    let refusal =
        |tool| Toolset::builder(Everything).configs(no_keyboard).extras([tool]).build().err();
    assert_eq!(refusal(Tool::Launch), Some(UsageError::ConfirmRequired(Tool::Launch)));
    assert_eq!(refusal(Tool::Batch), Some(UsageError::NotAnExtra(Tool::Batch)));
    assert_eq!(refusal(Tool::Zoom), Some(UsageError::NotAnExtra(Tool::Zoom)));
    let lacking = Toolset::builder(Recorder::default()).extras([Tool::Read]).build().err();
    assert_eq!(lacking, Some(UsageError::NotImplemented(Tool::Read)));

    let yes = |_| ready(Ok(true));
    let all = Toolset::builder(Everything).all_extras().confirm(yes).build().unwrap();
    assert_eq!(all.extras().len(), Tool::extras().count() - 1);
    let none = Toolset::builder(Recorder::default()).all_extras().confirm(yes).build().unwrap();
    assert!(none.extras().is_empty());
}

#[tokio::test]
async fn a_built_toolset_can_be_held_by_a_person() {
    let hold = crate::PersonHold::default();
    let given = hold.clone();
    let builder = Toolset::builder(Recorder::default()).map_session(|it| it.held_by(given));
    let toolset = builder.confirm(|_| ready(Ok(true))).build().unwrap();
    hold.stop();
    assert!(toolset.tool_result(&key("a")).await.unwrap().text().contains("the user stopped"));
    assert!(toolset.driver().seen().is_empty());
}

#[test]
fn an_older_call_is_the_member_that_its_action_names() {
    let older = |input| ToolUse { toolset_name: None, ..call("computer", input) };
    let toolset = approving(Recorder::default()).blocking().unwrap();
    for (input, succeeds) in [
        (json!({"action": "left_click", "coordinate": [1, 2], "text": "shift"}), true),
        (json!({"action": "left_click", "key": "ctrl"}), true),
        (json!({"action": "left_click", "key": "ctrl", "text": "shift"}), false),
        (json!({"action": "launch"}), false),
        (json!({"text": "a"}), false),
        (json!("left_click"), false),
    ] {
        let result = toolset.tool_result(&older(input.clone())).unwrap();
        assert_eq!((!result.is_error, result.toolset_name), (succeeds, None), "{input}");
    }
    assert_eq!(toolset.toolset().driver().seen(), ["shift+click", "ctrl+click"]);
}

#[tokio::test]
async fn a_turn_can_run_on_another_task() {
    let other = ToolUse { toolset_name: None, ..key("b") };
    let calls = [key("no_such_key"), key("a"), other];
    let results = tokio::spawn(async move {
        let toolset = approving(Recorder::default());
        toolset.tool_results(&calls, |call| ready(ToolResult::success(call, "ran"))).await
    });
    let texts: Vec<_> = results.await.unwrap().unwrap().iter().map(ToolResult::text).collect();
    assert_eq!(texts[1..], [NOT_EXECUTED, "ran"]);
}
