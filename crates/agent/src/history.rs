//! The conversation, kept within what one request may hold.
//!
//! The API clears old results from the model's context, but they are still sent each time. Taking
//! any out would invalidate every later thinking block. So a conversation only grows, and when it
//! is full a new one starts from the task and the model's notes.

use std::{borrow::Cow, io, ops::Add};

use deskhand_core::toolset::{Block, Content, ToolResult};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Error;

/// The API takes 32 MB, of which some must stay free for the tools and the system prompt.
const BYTES: usize = 30_000_000;
/// What every model takes.
const IMAGES: usize = 100;
/// A request with a picture longer than [`LARGE_SIDE`] may hold only this many.
const IMAGES_BESIDE_A_LARGE_ONE: usize = 20;
const LARGE_SIDE: u32 = 2000;

const LEFT_OUT: &str = "This picture is left out: the turn took more than one request can hold.";

#[derive(Serialize)]
#[serde(tag = "role", content = "content")]
pub enum Message {
    #[serde(rename = "user")]
    Text(Cow<'static, str>),
    #[serde(rename = "user")]
    Results(Vec<ToolResult>),
    /// A reply's blocks, exactly as they came.
    #[serde(rename = "assistant")]
    Reply(Vec<Value>),
}

impl Message {
    pub const fn text(text: &'static str) -> Self {
        Self::Text(Cow::Borrowed(text))
    }
}

/// A reply, and the results of its calls if it made any.
pub struct Exchange {
    pub reply: Vec<Value>,
    pub results: Vec<ToolResult>,
}

pub struct History {
    messages: Vec<Message>,
    load: Load,
}

impl History {
    pub fn new(task: &str) -> Result<Self, Error> {
        let load = Load::of_json(&task);
        let messages = vec![Message::Text(task.to_owned().into())];
        if load.fits() { Ok(Self { messages, load }) } else { Err(Error::TooLarge) }
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Whether to [`restart`](Self::restart) before `exchange`: it does not fit, and that helps.
    pub fn is_too_full_for(&self, exchange: &Exchange) -> bool {
        self.messages.len() > 1 && !(self.load + exchange.load()).fits()
    }

    /// Forgets all but the task. `exchange` gains the notes, and loses its thinking, which is bound
    /// to the old conversation.
    pub fn restart(&mut self, notes: &str, exchange: &mut Exchange) {
        self.messages.truncate(1);
        self.load = Load::of_json(&self.messages);
        let is_thinking =
            |block: &Value| block["type"] == "thinking" || block["type"] == "redacted_thinking";
        exchange.reply.retain(|block| !is_thinking(block));
        // They stay the model's own words: notes on a screen must not gain the user's authority.
        let text = format!("My notes on the work so far:\n\n{}", notes.trim_end());
        exchange.reply.insert(0, json!({"type": "text", "text": text}));
    }

    /// Adds `exchange`, without its earliest pictures if they do not all fit.
    pub fn push(&mut self, mut exchange: Exchange) -> Result<(), Error> {
        loop {
            let load = self.load + exchange.load();
            if load.fits() {
                self.load = load;
                break;
            }
            *exchange.first_image().ok_or(Error::TooLarge)? = Block::Text { text: LEFT_OUT.into() };
        }
        let Exchange { reply, results } = exchange;
        self.messages.extend((!reply.is_empty()).then_some(Message::Reply(reply)));
        self.messages.extend((!results.is_empty()).then_some(Message::Results(results)));
        Ok(())
    }
}

impl Exchange {
    fn load(&self) -> Load {
        let images = || self.results.iter().flat_map(ToolResult::images);
        Load {
            images: images().count(),
            has_large: images().any(|it| it.size().width.max(it.size().height) > LARGE_SIDE),
            ..Load::of_json(&(&self.reply, &self.results))
        }
    }

    fn first_image(&mut self) -> Option<&mut Block> {
        self.results.iter_mut().find_map(|result| match &mut result.content {
            Content::Blocks(blocks) => {
                blocks.iter_mut().find(|it| matches!(it, Block::Image { .. }))
            }
            Content::Text(_) => None,
        })
    }
}

/// What counts against a request's limits.
#[derive(Clone, Copy, Default)]
struct Load {
    bytes: usize,
    images: usize,
    has_large: bool,
}

impl Load {
    fn of_json(value: &impl Serialize) -> Self {
        let mut load = Self::default();
        serde_json::to_writer(&mut load, value).expect("a message is plain JSON");
        load
    }

    fn fits(self) -> bool {
        let images = if self.has_large { IMAGES_BESIDE_A_LARGE_ONE } else { IMAGES };
        self.bytes <= BYTES && self.images <= images
    }
}

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            images: self.images + other.images,
            has_large: self.has_large || other.has_large,
        }
    }
}

impl io::Write for Load {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use deskhand_core::toolset::ToolUse;

    use super::*;

    fn exchange(bytes: usize) -> Exchange {
        let call = ToolUse::member("toolu_1", "wait", json!({}));
        let results = vec![ToolResult::success(&call, "x".repeat(bytes))];
        Exchange { reply: vec![json!({"type": "thinking"}), json!(call)], results }
    }

    #[test]
    fn bytes_fill_it_and_a_restart_empties_it() {
        let mut history = History::new("task").unwrap();
        history.push(exchange(BYTES - 1000)).unwrap();
        assert!(!history.is_too_full_for(&exchange(10)));

        let mut last = exchange(1000);
        assert!(history.is_too_full_for(&last));
        history.restart("notes", &mut last);
        history.push(last).unwrap();
        let kinds = json!(history.messages())[1]["content"].clone();
        assert_eq!([&kinds[0]["type"], &kinds[1]["type"]], ["text", "tool_use"]);
        assert!(matches!(history.push(exchange(BYTES - 1000)), Err(Error::TooLarge)));
    }
}
