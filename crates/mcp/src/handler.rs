//! MCP requests, turned into actions.

use std::sync::{Arc, Mutex};

use deskhand_core::{
    Context, Desktop, Driver, ErrorKind, Outcome, Result, Session, Ticket, ToolError,
    protocol::{Call, Dialect, Tool},
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, Implementation, JsonObject, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
        ToolAnnotations,
    },
    service::RequestContext,
};

use crate::{
    confirm::{Elicitation, OpenQuestions},
    instructions, results,
};

/// One client's connection to its desktop, as an rmcp handler.
pub struct Handler<D = Desktop> {
    pub(crate) session: Arc<Session<D>>,
    pub(crate) questions: Arc<OpenQuestions>,
}

impl<D> Clone for Handler<D> {
    fn clone(&self) -> Self {
        Self { session: self.session.clone(), questions: self.questions.clone() }
    }
}

/// A call's place in the queue, taken by a transport that knows the order of arrival: rmcp runs each
/// request in a task of its own.
#[derive(Clone)]
pub struct Arrival(Arc<Mutex<Option<Result<Ticket>>>>);

impl Arrival {
    pub fn new(session: &Session<impl Driver>) -> Self {
        Self(Arc::new(Mutex::new(Some(session.reserve()))))
    }

    fn take(&self) -> Option<Result<Ticket>> {
        self.0.lock().ok()?.take()
    }
}

impl<D: Driver> Handler<D> {
    /// Offers the tools of `session`.
    pub fn new(session: Arc<Session<D>>) -> Self {
        Self { session, questions: Arc::default() }
    }

    async fn run(
        &self,
        call: &Call,
        elicitation: Option<&Elicitation<'_>>,
        request: &RequestContext<RoleServer>,
    ) -> Result<Outcome> {
        let ticket = request.extensions.get().and_then(Arrival::take);
        let ticket = ticket.unwrap_or_else(|| self.session.reserve())?;
        let (reports, mut unsent) = tokio::sync::mpsc::unbounded_channel();
        let cx = Context::new(request.ct.clone())
            .with_intent(call.intent.clone())
            .with_progress(move |done, total| _ = reports.send((done, total)));
        let approver = elicitation.map(|it| it as _);
        let mut running =
            std::pin::pin!(self.session.run(ticket, &cx, call.action.clone(), approver));
        loop {
            tokio::select! {
                result = &mut running => return result,
                Some((done, total)) = unsent.recv() => {
                    if let Some(token) = request.meta.get_progress_token() {
                        let progress = ProgressNotificationParam::new(token, done as f64);
                        _ = request.peer.notify_progress(progress.with_total(total as f64)).await;
                    }
                }
            }
        }
    }
}

impl<D: Driver> ServerHandler for Handler<D> {
    fn get_info(&self) -> ServerConfig {
        identity().with_instructions(instructions::of(&self.session))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.session.tools().map(|tool| describe(tool, tool.input_schema()));
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        mut params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tool_named(&params.name)?;
        let arguments = params.arguments.take().unwrap_or_default().into();
        let desktop = self.session.driver().live();
        let call = match Call::parse(Dialect::Mcp, tool, &arguments) {
            Ok(call) => call,
            Err(invalid) => return Ok(results::failure(&invalid.into(), desktop.name()).into()),
        };
        let elicitation = Elicitation::offered(&request, &params, &self.questions, &*desktop);
        let result = self.run(&call, elicitation.as_ref(), &request).await;
        let refused = |error: &ToolError| {
            matches!(
                error.kind(),
                ErrorKind::Deferred | ErrorKind::Unconfirmed | ErrorKind::Declined
            )
        };
        if tool.is_destructive() && !result.as_ref().is_err_and(refused) {
            self.questions.withdraw_all();
        }
        Ok(match (result, elicitation.and_then(Elicitation::into_deferred)) {
            (Ok(outcome), _) => {
                results::success(&call.action, outcome, desktop.name()).await.into()
            }
            (Err(_), Some(question)) => question.into(),
            (Err(error), None) => results::failure(&error, desktop.name()).into(),
        })
    }
}

pub fn identity() -> ServerConfig {
    ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
        .with_server_info(Implementation::new("deskhand", env!("CARGO_PKG_VERSION")))
}

pub fn tool_named(name: &str) -> Result<Tool, ErrorData> {
    name.parse::<Tool>().map_err(|unknown| ErrorData::invalid_params(unknown.to_string(), None))
}

pub fn describe(tool: Tool, schema: JsonObject) -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new().read_only(tool.is_read_only());
    rmcp::model::Tool::new(tool.mcp_name(), tool.description(), schema)
        .with_annotations(annotations.destructive(tool.is_destructive()))
}
