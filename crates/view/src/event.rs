//! What happens on a desktop, as JSON: the lines of a recording and the live view's timeline.
//!
//! This is a stored format, which `docs/recording.md` defines. Every name is spelled out here, so
//! that no change elsewhere can alter it.

use std::time::{Duration, SystemTime};

use deskhand_core::{
    Attempt, Decision, ErrorKind, Mode, Outcome, Question, Result,
    keys::Chord,
    protocol::{Action, Place, Point, types_text},
};
use serde_json::{Map, Value, json};

use crate::screen::ObservedScreen;

const FORMAT: &str = "deskhand-recording";
const VERSION: u32 = 1;

/// Whether to keep what the agent types, and what else could hold a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypedText {
    /// Keep only its length.
    Omit,
    /// Keep this many characters of it.
    Clip(usize),
    /// Keep all of it.
    Keep,
}

pub fn start(text: TypedText) -> Value {
    let (deskhand, typed_text) = (env!("CARGO_PKG_VERSION"), text != TypedText::Omit);
    let fields = json!({"format": FORMAT, "version": VERSION, "deskhand": deskhand, "typed_text": typed_text});
    event("start", fields)
}

pub fn call(attempt: &Attempt, text: TypedText) -> Value {
    let fields = json!({
        "call": attempt.number,
        "intent": attempt.intent.as_ref().map(|intent| text.scrub(intent, &attempt.action)),
        "action": text.action(&attempt.action),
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
    // The tools beyond the 17 report what is in windows and on the clipboard.
    let shown = text == TypedText::Keep || attempt.action.tool().is_member();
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
            "message": text.scrub(&error.to_string(), &attempt.action),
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

impl TypedText {
    fn action(self, action: &Action) -> Value {
        let fields = match action {
            Action::Screenshot | Action::CursorPosition | Action::MouseDown | Action::MouseUp => {
                Value::Null
            }
            Action::Launch(None) | Action::Windows(None) => Value::Null,
            Action::Clipboard(None) | Action::Read(None) => Value::Null,
            Action::Zoom(region) => json!({"from": point(region.start), "to": point(region.end)}),
            Action::MouseMove(to) => json!({"at": point(*to)}),
            Action::Click(_, click) => json!({"at": click.at.map(point)}),
            Action::Drag(drag) => json!({"from": point(drag.from), "to": point(drag.to)}),
            Action::Scroll(scroll) => merge([
                json!({"direction": scroll.direction.to_string(), "amount": scroll.amount}),
                match scroll.at {
                    Place::Point(at) => json!({"at": point(at)}),
                    Place::Centre => json!({"centre": true}),
                    Place::Pointer => Value::Null,
                },
            ]),
            Action::Type(text) => self.text(text),
            Action::Clipboard(Some(text)) | Action::Read(Some(text)) => self.text(text),
            Action::Key(press) => {
                json!({"keys": self.chords(press.keys.chords()), "repeat": press.repeat})
            }
            Action::HoldKey(hold) => {
                json!({"keys": self.chords(action.chords()), "seconds": hold.duration.as_secs_f64()})
            }
            Action::Wait(duration) => json!({"seconds": duration.as_secs_f64()}),
            Action::Launch(Some(launch)) => {
                let args: Vec<_> = launch.args.iter().map(|arg| self.kept(arg)).collect();
                json!({"app": launch.app, "args": args})
            }
            Action::Windows(Some((change, window))) => {
                json!({"change": change.to_string(), "window": window})
            }
            Action::WaitFor(wait) => merge([
                wait.text.as_ref().map_or(Value::Null, |text| self.text(text)),
                json!({"window": wait.window, "seconds": wait.timeout.as_secs_f64()}),
            ]),
            Action::Batch(steps) => {
                json!({"steps": steps.iter().map(|step| self.action(step)).collect::<Vec<_>>()})
            }
        };
        let held = action.held().map(|_| self.chords(action.chords()));
        merge([json!({"tool": action.tool().name()}), fields, json!({"held": held})])
    }

    fn text(self, text: &str) -> Value {
        json!({"length": text.chars().count(), "text": self.kept(text)})
    }

    fn kept(self, text: &str) -> Option<String> {
        match self {
            Self::Omit => None,
            Self::Clip(limit) => Some(text.chars().take(limit).collect()),
            Self::Keep => Some(text.to_owned()),
        }
    }

    fn chords(self, chords: &[Chord]) -> Vec<Option<String>> {
        let shown = |chord: &Chord| self != Self::Omit || !types_text(chord);
        chords.iter().map(|chord| shown(chord).then(|| chord.to_string())).collect()
    }

    /// Takes the action's own text out of a sentence about it.
    fn scrub(self, sentence: &str, action: &Action) -> String {
        if self == Self::Omit { action.hide_text_in(sentence) } else { sentence.to_owned() }
    }
}
