//! Asking the user through the client.
//!
//! Before 2026-07-28 the server sends `elicitation/create` and waits. From then on it answers
//! `input_required`, and the client repeats the call with the user's answer.

use std::{
    collections::VecDeque,
    sync::{Mutex, OnceLock},
    time::{Duration, Instant},
};

use deskhand_core::{
    Approver, BoxFuture, ErrorKind, LiveDesktop, Question, Result, ToolError, lock, secret,
};
use rmcp::{
    RoleServer,
    model::{
        CallToolRequestParams, ElicitRequestParams, ElicitResult, ElicitationAction,
        InputRequiredResult, RequestStateCodec, SealOptions,
    },
    service::{RequestContext, ServiceError},
};
use serde_json::{Value, json};

const FIELD: &str = "approve";
const MAX_OPEN: usize = 1024;
/// Nobody sees a question, reads it and refuses in less.
const TIME_TO_READ: Duration = Duration::from_secs(1);

/// The questions that a client has been sent away with. A state is signed together with the
/// question, which spells out the call, under a key of this desktop's own, and it is good for one
/// answer.
#[derive(Default)]
pub struct OpenQuestions {
    codec: OnceLock<RequestStateCodec>,
    unanswered: Mutex<VecDeque<(Instant, [u8; 16])>>,
}

impl OpenQuestions {
    fn open(&self, prompt: &str) -> Result<String> {
        let codec =
            RequestStateCodec::try_new(secret::bytes::<32>()?).map_err(ToolError::unexpected)?;
        let (codec, nonce) = (self.codec.get_or_init(|| codec), secret::bytes()?);
        let mut unanswered = lock(&self.unanswered);
        if unanswered.len() == MAX_OPEN {
            unanswered.pop_front();
        }
        unanswered.push_back((Instant::now(), nonce));
        Ok(codec.seal_with(&nonce, &SealOptions::new().associated_data(prompt.as_bytes())))
    }

    /// Other input may have moved the focus, so what was asked is no longer what would happen.
    pub fn withdraw_all(&self) {
        lock(&self.unanswered).clear();
    }

    /// Gives the time at which the question was asked, if an answer to it still counts.
    fn close(&self, prompt: &str, state: &str, desktop: &dyn LiveDesktop) -> Option<Instant> {
        let nonce = self.codec.get()?.open_with(state, prompt.as_bytes()).ok()?;
        let mut unanswered = lock(&self.unanswered);
        let index = unanswered.iter().position(|(_, open)| *open == *nonce)?;
        let (asked, _) = unanswered.remove(index)?;
        // Other calls run while this one is away, and on a real screen they could press "yes".
        if asked.elapsed() >= Question::TIME_TO_ANSWER || desktop.agent_acted_since(asked) {
            return None;
        }
        Some(asked)
    }
}

/// The client of one call, as an approver.
pub struct Elicitation<'a> {
    request: &'a RequestContext<RoleServer>,
    params: &'a CallToolRequestParams,
    questions: &'a OpenQuestions,
    desktop: &'a dyn LiveDesktop,
    deferred: OnceLock<InputRequiredResult>,
}

impl<'a> Elicitation<'a> {
    /// `None` if the client cannot show a form.
    pub fn offered(
        request: &'a RequestContext<RoleServer>,
        params: &'a CallToolRequestParams,
        questions: &'a OpenQuestions,
        desktop: &'a dyn LiveDesktop,
    ) -> Option<Self> {
        let modes = request.client_capabilities()?.elicitation?;
        (modes.form.is_some() || modes.url.is_none()).then(|| Self {
            request,
            params,
            questions,
            desktop,
            deferred: OnceLock::new(),
        })
    }

    /// The question to return in place of a result, if the call ended on one.
    pub fn into_deferred(self) -> Option<InputRequiredResult> {
        self.deferred.into_inner()
    }

    async fn ask_now(&self, question: &Question) -> Result<bool> {
        let form: ElicitRequestParams =
            serde_json::from_value(form(&question.to_string())).map_err(ToolError::unexpected)?;
        let (asked, limit) = (Instant::now(), Some(Question::TIME_TO_ANSWER));
        match self.request.peer.create_elicitation_with_timeout(form, limit).await {
            Ok(answer) => is_approved(question, answer, asked),
            Err(ServiceError::McpError(_)) => Err(question.unanswerable()),
            Err(_) => Err(unconfirmed("the client gave no answer from the user")),
        }
    }

    fn ask_by_retry(&self, question: &Question) -> Result<bool> {
        let prompt = &question.to_string();
        let answer = self.params.input_responses.as_ref().and_then(|answers| answers.get(FIELD));
        if let (Some(state), Some(answer)) = (&self.params.request_state, answer) {
            let stale = || {
                unconfirmed(
                    "the approval is used, expired or for another call or desktop, or other \
                     input was sent while it was asked for",
                )
            };
            let asked = self.questions.close(prompt, state, self.desktop).ok_or_else(stale)?;
            return match serde_json::from_value(answer.clone()) {
                Ok(answer) => is_approved(question, answer, asked),
                Err(_) => Err(question.unanswerable()),
            };
        }
        let requests = json!({FIELD: {"method": "elicitation/create", "params": form(prompt)}});
        let requests = serde_json::from_value(requests).map_err(ToolError::unexpected)?;
        _ = self
            .deferred
            .set(InputRequiredResult::new(requests, Some(self.questions.open(prompt)?)));
        Err(ToolError::of(ErrorKind::Deferred, "the user is being asked in the MCP client"))
    }
}

impl Approver for Elicitation<'_> {
    fn approve<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            match self.request.protocol_version() {
                Some(version) if !version.has_initialize() => self.ask_by_retry(question),
                _ => self.ask_now(question).await,
            }
        })
    }
}

/// One required field and no title: some clients accept an empty form by themselves, and some cancel
/// one that has a title.
fn form(prompt: &str) -> Value {
    json!({"mode": "form", "message": prompt, "requestedSchema": {
        "type": "object",
        "properties": {FIELD: {"type": "boolean", "description": "Run it"}},
        "required": [FIELD],
    }})
}

/// A client with nobody at it declines at once, cancels, or sends the form back empty. None of that
/// is the user's no, so the model is told the ways out, and the live view can still answer.
fn is_approved(question: &Question, answer: ElicitResult, asked: Instant) -> Result<bool> {
    let choice = answer.content.and_then(|form| form[FIELD].as_bool());
    match (answer.action, choice) {
        (ElicitationAction::Accept, Some(choice)) => Ok(choice),
        (ElicitationAction::Cancel, _) => Err(question.unanswerable()),
        _ if asked.elapsed() < TIME_TO_READ => Err(question.unanswerable()),
        _ => Ok(false),
    }
}

fn unconfirmed(why: &str) -> ToolError {
    ToolError::of(ErrorKind::Unconfirmed, format!("{why}, so nothing was done"))
}
