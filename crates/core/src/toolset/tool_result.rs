//! The one place that builds `tool_result` blocks.

use std::ops::Not;

use deskhand_picture::Image;
use deskhand_protocol::{Action, disrupts_line};
use serde::{Serialize, Serializer};

use super::ToolUse;
use crate::{ErrorKind, Outcome, Result, ToolError};

/// The most characters in a driver's line or an error.
const TEXT_LIMIT: usize = 4096;

/// A `tool_result` block. Serialize it into the next request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename = "tool_result")]
pub struct ToolResult {
    /// The `id` of the call.
    pub tool_use_id: String,
    /// The `toolset_name` of the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toolset_name: Option<String>,
    /// What the model reads.
    pub content: Content,
    /// Whether the call failed or was refused.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_error: bool,
    /// What went wrong, for the program; it is not sent. A skipped call has none.
    #[serde(skip)]
    pub error_kind: Option<ErrorKind>,
}

/// The two forms of a result's `content`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Content {
    /// A bare string.
    Text(String),
    /// A list of blocks.
    Blocks(Vec<Block>),
}

/// A part of a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    /// Text.
    Text {
        /// It must not be empty.
        text: String,
    },
    /// A picture.
    Image {
        /// It is sent as base64.
        #[serde(serialize_with = "base64_source")]
        source: Image,
    },
}

impl ToolResult {
    /// The answer to a call that succeeded.
    pub fn success(call: &ToolUse, content: impl Into<Content>) -> Self {
        let (tool_use_id, toolset_name) = (call.id.clone(), call.toolset_name.clone());
        Self {
            tool_use_id,
            toolset_name,
            content: content.into(),
            is_error: false,
            error_kind: None,
        }
    }

    /// The answer to a call that failed.
    pub fn failure(call: &ToolUse, error: &ToolError) -> Self {
        let mut text: String = error.to_string().chars().take(TEXT_LIMIT).collect();
        // The API rejects an error that has no text.
        if text.trim().is_empty() {
            text = "the call failed, and no reason was given".into();
        }
        let error_kind = Some(error.kind());
        Self { is_error: true, error_kind, ..Self::success(call, vec![Block::Text { text }]) }
    }

    /// Its text blocks, one a line.
    pub fn text(&self) -> String {
        let blocks = match &self.content {
            Content::Text(text) => return text.clone(),
            Content::Blocks(blocks) => blocks.iter(),
        };
        let texts = blocks.filter_map(|block| match block {
            Block::Text { text } => Some(text.as_str()),
            Block::Image { .. } => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }

    /// Its pictures.
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        let blocks = if let Content::Blocks(blocks) = &self.content { &blocks[..] } else { &[] };
        blocks.iter().filter_map(|block| match block {
            Block::Image { source } => Some(source),
            Block::Text { .. } => None,
        })
    }

    pub(super) fn of(call: &ToolUse, action: &Action, outcome: Outcome) -> Result<Self> {
        let (summary, is_member) = (outcome.summary(action), action.tool().is_member());
        if is_member && summary.is_none() && outcome.images.is_empty() {
            return Err(ToolError::new(format!("the driver gave no result for {}", action.tool())));
        }
        let notes = outcome.notes.join("\n");
        let notes = Some(if is_member { one_line(&notes) } else { notes });
        let text = |text: Option<String>| {
            text.filter(|text| !text.trim().is_empty()).map(|text| Block::Text { text })
        };
        let images = outcome.images.into_iter().map(|source| Block::Image { source });
        let blocks: Vec<_> = text(summary).into_iter().chain(images).chain(text(notes)).collect();
        Ok(Self::success(call, blocks))
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Vec<Block>> for Content {
    fn from(blocks: Vec<Block>) -> Self {
        Self::Blocks(blocks)
    }
}

/// Each run of characters that would break or reorder the line becomes a space.
fn one_line(text: &str) -> String {
    let pieces: Vec<_> = text.split(disrupts_line).filter(|piece| !piece.is_empty()).collect();
    pieces.join(" ").trim().chars().take(TEXT_LIMIT).collect()
}

fn base64_source<S: Serializer>(image: &Image, serializer: S) -> Result<S::Ok, S::Error> {
    let fields = [("type", "base64"), ("media_type", image.media_type()), ("data", image.base64())];
    serializer.collect_map(fields)
}
