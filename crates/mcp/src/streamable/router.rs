//! Which desktop a call is for: the one that its handle names, or else its session's.

use deskhand_core::{
    CancellationToken, Driver, ErrorKind, Result, Session, ToolError,
    protocol::{Tool, handles},
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, DiscoverResult,
        ListToolsResult, PaginatedRequestParams, ServerConfig, ToolAnnotations,
    },
    service::RequestContext,
};

use super::desktops::{
    DefaultDesktop, DesktopLease, Desktops, OPEN_ONE, cannot_lease, cannot_open, no_handle,
};
use crate::{Handler, handler, instructions, results};

const WITH_SESSION: &str = "This session has a desktop of its own. For one that outlasts it, or \
for more than one, use computer_desktop.";
const WITHOUT_SESSION: &str = "Before anything else, open a desktop with computer_desktop.";
/// Some clients start a session for every call, and would never see their last call's effect.
const FRESH: &str = "This is a new desktop, which ends with this MCP session. If you expected an \
earlier one, your client does not keep sessions: use computer_desktop.";

/// The rmcp handler of every HTTP client. It serves `computer_desktop`, and passes other calls on.
pub struct CallRouter<D> {
    desktops: Desktops<D>,
    tools: Vec<Tool>,
    instructions: String,
}

impl<D: Driver> CallRouter<D> {
    /// `sample` shows what every session of `desktops` offers.
    pub fn new(desktops: Desktops<D>, sample: &Session<D>) -> Self {
        Self { desktops, tools: sample.tools().collect(), instructions: instructions::of(sample) }
    }

    /// The desktop for a call, and whether it was opened for it.
    fn find(
        &self,
        handle: Option<String>,
        default: Option<&DefaultDesktop>,
    ) -> Result<(DesktopLease<D>, bool)> {
        let Some(handle) = handle else {
            return default.ok_or_else(no_handle)?.lease(&self.desktops);
        };
        let lease = self.desktops.lease(&handle).map_err(|it| cannot_lease(it).and(OPEN_ONE))?;
        if let Some(default) = default {
            default.note_use_of_handle();
        }
        Ok((lease, false))
    }

    async fn open(
        &self,
        default: Option<&DefaultDesktop>,
        cancel: &CancellationToken,
    ) -> Result<String> {
        let (handle, lease) = self.desktops.open().map_err(cannot_open)?;
        let opened = cancel.run_until_cancelled(lease.session().driver().open()).await;
        if let Err(error) = opened.unwrap_or_else(|| Err(ToolError::new("the call was cancelled")))
        {
            // Nobody has its handle, so nobody else could close it.
            self.desktops.close(&handle).await;
            return Err(error);
        }
        if let Some(default) = default {
            default.note_use_of_handle();
        }
        let name = lease.session().desktop_name();
        tracing::info!(name, "opened");
        Ok(format!("Opened. Pass \"desktop\": \"{handle}\" in every call.{}", results::label(name)))
    }

    async fn close(
        &self,
        handle: Option<String>,
        default: Option<&DefaultDesktop>,
        force: bool,
    ) -> Result<String> {
        let missing = || ToolError::of(ErrorKind::Invalid, "`desktop` must say which one to close");
        let handle = handle.or_else(|| default?.handle()).ok_or_else(missing)?;
        let lease = self.desktops.lease(&handle).map_err(cannot_lease)?;
        let name = lease.session().desktop_name();
        if !force {
            let stays = "the desktop stays open; `force`: true closes it and loses that work";
            lease.close_windows().await.map_err(|error| error.and(stays))?;
        }
        self.desktops.close(&handle).await;
        tracing::info!(name, "closed");
        let name = results::label(name);
        Ok(match lease.session().driver().lost_work() {
            Some(loss) => format!("Closed, and {loss}.{name}"),
            None => format!("Closed. Saved files are kept.{name}"),
        })
    }

    async fn manage(
        &self,
        params: CallToolRequestParams,
        request: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult> {
        let mut arguments = params.arguments.unwrap_or_default();
        let (handle, default) = (handles::take(&mut arguments)?, request.extensions.get());
        let text = match handles::Request::parse(&arguments.into())? {
            handles::Request::Open if handle.is_some() => {
                let why = "open makes a new desktop, so `desktop` has no effect on it; leave it \
                           out, or pass it to the other tools to go on with that desktop";
                return Err(ToolError::of(ErrorKind::Invalid, why));
            }
            handles::Request::Open => self.open(default, &request.ct).await?,
            handles::Request::Close { force } => self.close(handle, default, force).await?,
        };
        Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
    }
}

impl<D: Driver> ServerHandler for CallRouter<D> {
    fn get_info(&self) -> ServerConfig {
        let instructions = format!("{} {WITH_SESSION}", self.instructions);
        handler::identity().with_instructions(instructions)
    }

    async fn discover(&self, _: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        let instructions = format!("{WITHOUT_SESSION} {}", self.instructions);
        let info = handler::identity().with_instructions(instructions);
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into(), info))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools =
            self.tools.iter().map(|&it| handler::describe(it, handles::input_schema_of(it)));
        let desktop = (!self.tools.is_empty()).then(|| {
            rmcp::model::Tool::new(handles::NAME, handles::DESCRIPTION, handles::input_schema())
                .with_annotations(ToolAnnotations::new().read_only(false).destructive(true))
        });
        Ok(ListToolsResult::with_all_items(tools.chain(desktop).collect()))
    }

    async fn call_tool(
        &self,
        mut params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let failure = |error| results::failure(&error, None);
        if self.tools.is_empty() {
            return Err(ErrorData::invalid_params("this server has no tools switched on", None));
        }
        if handles::is_named(&params.name) {
            return Ok(self.manage(params, &request).await.unwrap_or_else(failure).into());
        }
        handler::tool_named(&params.name)?;
        let handle = handles::take(params.arguments.get_or_insert_default()).map_err(Into::into);
        let (lease, is_fresh) = match handle.and_then(|it| self.find(it, request.extensions.get()))
        {
            Ok(found) => found,
            Err(error) => return Ok(failure(error).into()),
        };

        let cancel = request.ct.clone();
        let handler =
            Handler { session: lease.session().clone(), questions: lease.attachment().clone() };
        let mut call = std::pin::pin!(handler.call_tool(params, request));
        let mut response = tokio::select! {
            biased;
            response = &mut call => response?,
            () = lease.revoked() => {
                cancel.cancel();
                call.await?
            }
        };
        if is_fresh && let CallToolResponse::Complete(result) = &mut response {
            result.content.push(ContentBlock::text(FRESH));
        }
        Ok(response)
    }
}
