//! What happens on a desktop, as JSON: the lines of a recording and the live view's timeline.
//!
//! This is a stored format, which `docs/recording.md` defines. Every name is spelled out here or in
//! the `record` of a tool's definition, so that no other change can alter it.

use std::time::{Duration, SystemTime};

use deskhand_core::{
    Attempt, Decision, ErrorKind, Mode, Outcome, Question, Result,
    protocol::{Point, TypedText},
};
use serde_json::{Map, Value, json};

use crate::screen::ObservedScreen;

const FORMAT: &str = "deskhand-recording";
const VERSION: u32 = 1;

pub fn start(text: TypedText) -> Value {
    let (deskhand, typed_text) = (env!("CARGO_PKG_VERSION"), text != TypedText::Omit);
    let fields = json!({"format": FORMAT, "version": VERSION, "deskhand": deskhand, "typed_text": typed_text});
    event("start", fields)
}

pub fn call(attempt: &Attempt, text: TypedText) -> Value {
    let fields = json!({
        "call": attempt.number,
        "intent": attempt.intent.as_ref().map(|intent| text.sentence(intent, &attempt.action)),
        "action": text.record(&attempt.action),
        "queued_ms": milliseconds(attempt.arrived.elapsed()),
    });
    event("call", fields)
}

pub fn question(attempt: &Attempt, question: &Question) -> Value {
    event("question", json!({"call": attempt.number, "dangers": question.dangers}))
}

pub fn decision(attempt: &Attempt, decision: Decision) -> Value {
    let by = if decision.by_observer { "view" } else { "caller" };
    event("decision", json!({"call": attempt.number, "approved": decision.approved, "by": by}))
}

pub fn result(
    attempt: &Attempt,
    result: &Result<Outcome>,
    screen: &ObservedScreen,
    text: TypedText,
) -> Value {
    let (outcome, error) = (result.as_ref().ok(), result.as_ref().err());
    let shown = text.keeps_notes_of(&attempt.action);
    let fields = json!({
        "call": attempt.number,
        "ok": result.is_ok(),
        "took_ms": milliseconds(attempt.arrived.elapsed()),
        "desktop": screen.name(),
        "size": screen.size(),
        "pointer": outcome.and_then(|it| it.position).map(point),
        "notes": outcome.map(|it| &it.notes).filter(|notes| shown && !notes.is_empty()),
        "error": error.map(|error| json!({
            "kind": kind(error.kind()),
            "message": text.sentence(&error.to_string(), &attempt.action),
        })),
    });
    event("result", fields)
}

pub fn mode(mode: Mode) -> Value {
    event("mode", json!({"mode": mode_name(mode)}))
}

pub fn mode_name(mode: Mode) -> &'static str {
    match mode {
        Mode::Running => "running",
        Mode::Paused => "paused",
        Mode::Control => "control",
        Mode::Stopped => "stopped",
    }
}

pub fn gap(lost: u64) -> Value {
    event("gap", json!({"lost": lost}))
}

pub fn end() -> Value {
    event("end", json!({}))
}

fn event(kind: &str, fields: Value) -> Value {
    let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    merge([json!({"type": kind, "time": time}), fields])
}

/// One object from several, without the fields that are null.
fn merge<const N: usize>(parts: [Value; N]) -> Value {
    let fields = parts.into_iter().flat_map(|part| match part {
        Value::Object(fields) => fields,
        _ => Map::new(),
    });
    Value::Object(fields.filter(|(_, value)| !value.is_null()).collect())
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

fn point(point: Point) -> [i32; 2] {
    [point.x, point.y]
}

fn kind(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Invalid => "invalid",
        ErrorKind::Disabled => "disabled",
        ErrorKind::Unsupported => "unsupported",
        ErrorKind::Declined => "declined",
        ErrorKind::Unconfirmed => "unconfirmed",
        ErrorKind::Deferred => "deferred",
        ErrorKind::Interrupted => "interrupted",
        ErrorKind::Stopped => "stopped",
        ErrorKind::Cancelled => "cancelled",
        ErrorKind::Closed => "closed",
        ErrorKind::Lost => "lost",
        ErrorKind::Unexpected => "unexpected",
        _ => "failed",
    }
}
