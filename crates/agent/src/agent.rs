//! The loop: ask the model, answer its calls, ask again.

use std::{collections::HashMap, time::Duration};

use deskhand_core::{
    BoxFuture, Driver, ErrorKind, ToolError,
    protocol::quote_start,
    toolset::{Content, ToolResult, ToolUse, Toolset},
};
use serde_json::{Value, json};

use crate::{
    Api, DEFAULT_MAX_TURNS, DEFAULT_MODEL, Error, Usage,
    history::{Exchange, History},
    reply::{Next, Reply},
    request::{Request, Settings},
};

/// Room for long thinking, yet few enough that a reply comes within the API's ten minutes.
const MAX_TOKENS: u32 = 16_000;

type OwnTool<'a> = Box<dyn FnMut(Value) -> BoxFuture<'a, Result<Content, ToolError>> + Send + 'a>;

/// A step of a run, as it happens. All that comes from the model is untrusted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The model said this on the way. Its final answer is what the run returns.
    Said(&'a str),
    /// This call is next.
    Calling(&'a ToolUse),
    /// The call has this result.
    Answered(&'a ToolResult),
    /// A request failed, and will be sent again.
    Retrying {
        /// How it failed.
        error: &'a Error,
        /// The wait before the next try.
        delay: Duration,
    },
    /// The conversation has filled a request, and starts afresh from the model's notes.
    Summarizing,
}

/// A model at a desktop. It never closes the toolset.
#[must_use]
pub struct Agent<'a, D> {
    api: Api,
    toolset: &'a Toolset<D>,
    settings: Settings,
    max_turns: u32,
    own_tools: HashMap<String, OwnTool<'a>>,
    report: Box<dyn FnMut(Event) + Send + 'a>,
    usage: Usage,
}

impl<'a, D: Driver> Agent<'a, D> {
    /// An agent that offers the model `toolset`, with its extras.
    pub fn new(api: Api, toolset: &'a Toolset<D>) -> Self {
        let settings = Settings {
            model: DEFAULT_MODEL.into(),
            max_tokens: MAX_TOKENS,
            instructions: None,
            tools: [toolset.entry().clone()].into_iter().chain(toolset.extras()).collect(),
        };
        let (own_tools, usage) = Default::default();
        let report = Box::new(|_: Event| {});
        Self { api, toolset, settings, max_turns: DEFAULT_MAX_TURNS, own_tools, report, usage }
    }

    /// Names the model.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.settings.model = model.into();
        self
    }

    /// Limits the replies in one run. Those that only write notes do not count.
    pub fn max_turns(self, max_turns: u32) -> Self {
        Self { max_turns, ..self }
    }

    /// Limits the tokens in one reply, in place of 16,000. A reply must still come in ten minutes.
    pub fn max_tokens(mut self, max_tokens: u32) -> Self {
        self.settings.max_tokens = max_tokens;
        self
    }

    /// Adds to the system prompt.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.settings.instructions = Some(instructions.into());
        self
    }

    /// Offers a tool of your own, in place of any that has its name. `run` gets the model's input,
    /// which nothing has checked or confirmed.
    pub fn tool<F>(
        mut self,
        name: &str,
        description: &str,
        input_schema: Value,
        mut run: impl FnMut(Value) -> F + Send + 'a,
    ) -> Self
    where
        F: Future<Output = Result<Content, ToolError>> + Send + 'a,
    {
        let tools = &mut self.settings.tools;
        tools.retain(|tool| tool["name"] != name);
        tools.push(json!({"name": name, "description": description, "input_schema": input_schema}));
        self.own_tools.insert(name.into(), Box::new(move |input| Box::pin(run(input))));
        self
    }

    /// Has `listener` told of each step.
    pub fn on_event(self, listener: impl FnMut(Event) + Send + 'a) -> Self {
        Self { report: Box::new(listener), ..self }
    }

    /// The tokens of all its runs so far, however they ended.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Has the model do `task`, and returns its answer. Dropping the future stops the run and the
    /// action in progress.
    pub async fn run(&mut self, task: &str) -> Result<String, Error> {
        if task.trim().is_empty() {
            return Err(Error::EmptyTask);
        }
        let mut history = History::new(task)?;
        let mut unrecorded = None;
        for _ in 0..self.max_turns {
            if let Some(exchange) = unrecorded.take() {
                self.record(&mut history, exchange).await?;
            }
            let reply = self.ask(self.settings.request(history.messages())).await?;
            let (next, text) = (reply.next(), reply.text());
            if !matches!(next, Ok(Next::Done)) && !text.trim().is_empty() {
                (self.report)(Event::Said(&text));
            }
            let Next::Continue(calls) = next? else { return Ok(text) };
            let results = self.answer(&calls).await?;
            unrecorded = Some(Exchange { reply: reply.content, results });
        }
        Err(Error::TurnLimit(self.max_turns))
    }

    async fn ask(&mut self, request: Request<'_>) -> Result<Reply, Error> {
        let reply = self.api.send(&request, &mut self.report).await?;
        self.usage += reply.usage;
        Ok(reply)
    }

    async fn answer(&mut self, calls: &[ToolUse]) -> Result<Vec<ToolResult>, Error> {
        let (mut turn, mut results) = (self.toolset.turn(), Vec::new());
        for call in calls {
            (self.report)(Event::Calling(call));
            let own = self.own_tools.get_mut(&call.name).filter(|_| call.toolset_name.is_none());
            let result = match own {
                Some(tool) => match tool(call.input.clone()).await {
                    Ok(content) => ToolResult::success(call, content),
                    Err(error) => ToolResult::failure(call, &error),
                },
                None if self.toolset.handles(call) => turn.tool_result(call).await?,
                None => {
                    let message = format!("there is no tool {}", quote_start(&call.name, 40));
                    ToolResult::failure(call, &ToolError::of(ErrorKind::Invalid, message))
                }
            };
            (self.report)(Event::Answered(&result));
            if result.error_kind == Some(ErrorKind::Stopped) {
                return Err(Error::Stopped);
            }
            results.push(result);
        }
        Ok(results)
    }

    async fn record(&mut self, history: &mut History, mut exchange: Exchange) -> Result<(), Error> {
        if history.is_too_full_for(&exchange) {
            (self.report)(Event::Summarizing);
            let notes = self.ask(self.settings.request_for_notes(history.messages())).await?;
            notes.next()?;
            let notes = Some(notes.text()).filter(|notes| !notes.trim().is_empty());
            history.restart(&notes.ok_or(Error::NoNotes)?, &mut exchange);
        }
        history.push(exchange)
    }
}
