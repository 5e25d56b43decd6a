//! The loop as a library, on a driver that only takes pictures.

use std::{
    future::ready,
    sync::atomic::{AtomicU32, Ordering},
    thread,
};

use deskhand_agent::{Agent, Error};
use deskhand_core::{
    Context, Driver, ErrorKind, Reply, Result, ToolError,
    picture::Image,
    toolset::{NOT_EXECUTED, Toolset},
};
use rig::{
    Value,
    api::{Api, KEY, as_reply, member, text, tool_use},
    json,
};

use super::{block_on, png};

struct Camera {
    picture: Image,
    shots: AtomicU32,
}

impl Driver for Camera {
    async fn screenshot(&self, _: &Context) -> Result<Image> {
        self.shots.fetch_add(1, Ordering::Relaxed);
        Ok(self.picture.clone())
    }

    async fn left_mouse_down(&self, _: &Context) -> Result<Reply> {
        Err(ToolError::of(ErrorKind::Stopped, "stopped"))
    }
}

/// Runs a task of at most 9 turns while `model` answers. Gives the result and the pictures taken.
fn run(width: u32, model: impl FnOnce(&Api) + Send) -> (Result<String, Error>, u32) {
    let (api, camera) = (Api::start(), Camera { picture: png(width, 1), shots: 0.into() });
    let toolset = Toolset::builder(camera).build().unwrap();
    let client = deskhand_agent::Api::new(&format!("{}/", api.url()), &format!("{KEY}\r\n"));
    let echo = |input: Value| match input["text"].as_str() {
        Some(text) => ready(Ok(text.into())),
        None => ready(Err(ToolError::unexpected("hunter2"))),
    };
    let agent = Agent::new(client.unwrap(), &toolset).max_turns(9).instructions("Be brief.");
    let mut agent = agent.tool("screenshot", "Echoes.", json!({"type": "object"}), echo);
    let result = thread::scope(|scope| {
        // If the model fails, its listener closes, which ends the run.
        let model = scope.spawn(move || {
            model(&api);
            api
        });
        let run: Box<dyn Future<Output = _> + Send> = Box::new(agent.run("The task."));
        let result = block_on(Box::into_pin(run));
        assert!(model.join().unwrap().is_idle());
        result
    });
    (result, toolset.driver().shots.load(Ordering::Relaxed))
}

fn shots(count: usize) -> Vec<Value> {
    (0..count).map(|_| member("screenshot", json!({}))).collect()
}

#[test]
fn own_tools_run_beside_a_turn_that_has_failed() {
    let (answer, taken) = run(2, |api| {
        let request = api.request();
        let body = &request.body;
        assert!(body["system"][0]["text"].as_str().unwrap().ends_with("Be brief."));
        assert!(
            body["cache_control"].is_object() && body["system"][0]["cache_control"].is_object()
        );
        assert_eq!(body["context_management"]["edits"][0]["type"], "clear_tool_uses_20250919");
        request.call([
            tool_use("screenshot", json!({})),
            tool_use("no_such_tool", json!({})),
            member("screenshot", json!({})),
            member("zoom", json!({})),
            tool_use("screenshot", json!({"text": "echo"})),
            member("screenshot", json!({})),
        ]);
        let request = api.request();
        let results: Vec<_> = request.results().iter().map(as_reply).collect();
        let failed: Vec<_> = results.iter().map(|result| result.is_error()).collect();
        assert_eq!(failed, [true, true, false, true, false, true]);
        assert_eq!([results[4].text(), results[5].text()], ["echo", NOT_EXECUTED]);
        assert!(!request.body.to_string().contains("hunter2"));
        request.finish("Done.");
    });
    assert_eq!((answer.unwrap().as_str(), taken), ("Done.", 1));
}

#[test]
fn each_stop_reason_has_its_ending_and_only_tool_use_runs_calls() {
    for (reason, ending) in [
        ("end_turn", "Said."),
        ("stop_sequence", "Said."),
        ("max_tokens", "cut off"),
        ("model_context_window_exceeded", "context window"),
        ("refusal", "declined"),
        ("server_timeout", "out of time"),
        ("schema_enforcement_failed", "schema"),
        ("invented_later", "\"invented_later\""),
    ] {
        let blocks = [text("Said."), member("screenshot", json!({}))];
        let (result, taken) = run(2, |api| api.request().reply(reason, blocks));
        assert_eq!((result.is_ok(), taken), (ending == "Said.", 0), "{reason}");
        assert!(result.unwrap_or_else(|error| error.to_string()).contains(ending), "{reason}");
    }
    for paused in ["pause_turn", "compaction"] {
        let (result, _) = run(2, |api| {
            api.request().reply(paused, [text("So far.")]);
            let request = api.request();
            assert_eq!(request.results()[1], text("So far."));
            request.finish("Done.");
        });
        assert_eq!(result.unwrap(), "Done.");
    }
}

#[test]
fn a_run_ends_at_its_limit_or_when_a_person_stops_it() {
    let (result, taken) = run(2, |api| (0..9).for_each(|_| api.request().call(shots(1))));
    assert!(matches!((result, taken), (Err(Error::TurnLimit(9)), 9)));
    let (result, _) = run(2, |api| api.request().call([member("left_mouse_down", json!({}))]));
    assert!(matches!(result, Err(Error::Stopped)));
}

#[test]
fn what_will_not_pass_is_not_retried_and_no_redirect_is_followed() {
    let elsewhere = Api::start();
    let location = format!("Location: {}/v1/messages", elsewhere.url());
    for (status, header) in [(401, "a: b"), (500, "x-should-retry: false"), (307, &location)] {
        let (result, _) = run(2, |api| api.request().fail(status, &[header], "No."));
        assert!(matches!(result, Err(Error::Status { status: got, .. }) if got == status));
    }
    assert!(elsewhere.is_idle());
    let (result, _) = run(2, |api| api.request().respond(200, &[], "<html>"));
    assert!(matches!(result, Err(Error::MalformedReply)));
}

/// The scripted API refuses too many pictures, and a thinking block whose history has changed.
#[test]
fn a_long_run_starts_afresh_from_notes_before_it_passes_the_limits() {
    for (width, limit) in [(2000, 100), (2001, 20)] {
        let (result, _) = run(width, |api| {
            api.request().call(shots(limit / 2));
            api.request().call(shots(limit / 2));
            for (notes, held, more) in [("Notes one.", limit, 2), ("Notes two.", 2, limit + 5)] {
                let request = api.request();
                assert_eq!(request.images(), held);
                assert_eq!(request.body.to_string().contains("Notes one."), held == 2);
                request.call(shots(more));
                let request = api.request();
                assert_eq!(request.body["tool_choice"]["type"], "none");
                request.finish(notes);
            }
            let request = api.request();
            let messages = &request.body["messages"];
            assert_eq!((&messages[0]["content"], request.images()), (&json!("The task."), limit));
            assert!(messages[1]["content"][0]["text"].as_str().unwrap().ends_with("Notes two."));
            assert!(as_reply(&request.results()[4]).text().contains("left out"));
            request.finish("Done.");
        });
        assert_eq!(result.unwrap(), "Done.");
    }
    let (result, _) = run(2001, |api| {
        (0..2).for_each(|_| api.request().call(shots(11)));
        api.request().finish(" ");
    });
    assert!(matches!(result, Err(Error::NoNotes)));
}
