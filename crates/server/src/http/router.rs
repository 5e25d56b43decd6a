//! Which desktop a call is for: the one that its handle names, or else its session's.

use std::sync::{Arc, Mutex};

use deskhand_core::{
    CancellationToken, ErrorKind, Result, ToolError,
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

use super::{
    Settings,
    desktops::{Desktops, Lease, Limit},
};
use crate::{Server, handler, instructions, lock, results};

const WITH_SESSION: &str = "This session has a desktop of its own. For one that outlasts it, or \
for more than one, use computer_desktop.";
const WITHOUT_SESSION: &str = "Before anything else, open a desktop with computer_desktop.";
const OPEN_ONE: &str = "call computer_desktop with action \"open\" for a new desktop, and pass its \
handle as `desktop` in every call";
/// Some clients start a session for every call, and would never see their last call's effect.
const FRESH: &str = "This is a new desktop, which ends with this MCP session. If you expected an \
earlier one, your client does not keep sessions: use computer_desktop.";

#[derive(Clone)]
pub struct Router {
    desktops: Arc<Desktops>,
    tools: Arc<[Tool]>,
    instructions: Arc<str>,
}

/// What an MCP session's calls without a handle go to. Its requests carry it as an extension.
#[derive(Clone, Default)]
pub struct Seat(Arc<Mutex<Occupant>>);

#[derive(Default)]
enum Occupant {
    #[default]
    Nobody,
    /// A desktop of the session's own. No client learns this handle.
    Own(String),
    /// The session works with handles, so a call without one has forgotten it.
    Handles,
}

impl Seat {
    /// The handle of the session's own desktop.
    pub fn own(&self) -> Option<String> {
        match &*lock(&self.0) {
            Occupant::Own(handle) => Some(handle.clone()),
            _ => None,
        }
    }

    /// Gives up the session's own desktop, and has the session open no other by itself.
    pub fn leave(&self) -> Option<String> {
        match std::mem::replace(&mut *lock(&self.0), Occupant::Handles) {
            Occupant::Own(handle) => Some(handle),
            _ => None,
        }
    }

    fn saw_handle(&self) {
        if let occupant @ Occupant::Nobody = &mut *lock(&self.0) {
            *occupant = Occupant::Handles;
        }
    }
}

impl Router {
    pub fn new(server: &Server, settings: &Settings) -> Self {
        // It is never started, and its thread ends here.
        let sample = (server.new_session)();
        let limit = if sample.driver().backend().exclusive {
            Limit::Exclusive
        } else {
            Limit::AtMost(settings.max_desktops)
        };
        let desktops = Desktops::new(server.clone(), limit, settings.idle_timeout);
        Self {
            desktops: Arc::new(desktops),
            tools: sample.tools().collect(),
            instructions: instructions::of(&sample).into(),
        }
    }

    pub fn desktops(&self) -> Arc<Desktops> {
        self.desktops.clone()
    }

    /// The desktop for a call, and whether it was opened for it.
    fn find(&self, handle: Option<String>, seat: Option<&Seat>) -> Result<(Lease, bool)> {
        if let Some(handle) = handle {
            let lease = self.desktops.lease(&handle).map_err(|error| error.and(OPEN_ONE))?;
            seat.inspect(|seat| seat.saw_handle());
            return Ok((lease, false));
        }
        let mut occupant = lock(&seat.ok_or_else(no_handle)?.0);
        match &*occupant {
            Occupant::Handles => Err(no_handle()),
            Occupant::Own(handle) => {
                self.desktops.lease(handle).map(|it| (it, false)).map_err(|error| {
                    *occupant = Occupant::Nobody;
                    error.and("the next call starts a new desktop")
                })
            }
            Occupant::Nobody => {
                let (handle, lease) = self.desktops.open()?;
                *occupant = Occupant::Own(handle);
                Ok((lease, true))
            }
        }
    }

    async fn open(&self, seat: Option<&Seat>, cancel: &CancellationToken) -> Result<String> {
        let (handle, lease) = self.desktops.open()?;
        let started = cancel.run_until_cancelled(lease.handler().session.driver().start()).await;
        match started.unwrap_or_else(|| Err(ToolError::new("the call was cancelled"))) {
            Ok(name) => {
                seat.inspect(|seat| seat.saw_handle());
                tracing::info!(name, "opened");
                Ok(format!("Opened. Pass \"desktop\": \"{handle}\" in every call. [{name}]"))
            }
            // Nobody has its handle, so nobody else could close it.
            Err(error) => {
                self.desktops.close(&handle).await;
                Err(error)
            }
        }
    }

    async fn close(
        &self,
        handle: Option<String>,
        seat: Option<&Seat>,
        force: bool,
    ) -> Result<String> {
        let missing = || ToolError::of(ErrorKind::Invalid, "`desktop` must say which one to close");
        let handle = handle.or_else(|| seat?.own()).ok_or_else(missing)?;
        let lease = self.desktops.lease(&handle)?;
        let session = &lease.handler().session;
        let name = session.driver().name();
        if !force {
            lease.stop_other_calls();
            session.until_free().await;
            let stays = "the desktop stays open; `force`: true closes it and loses that work";
            session.driver().close_windows().await.map_err(|error| error.and(stays))?;
        }
        self.desktops.close(&handle).await;
        tracing::info!(name, "closed");
        let name = name.map(|name| format!(" [{name}]")).unwrap_or_default();
        Ok(match session.driver().loss() {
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
        let (handle, seat) = (handles::take(&mut arguments)?, request.extensions.get());
        let text = match handles::Request::parse(&arguments.into())? {
            handles::Request::Open if handle.is_some() => {
                let why = "open makes a new desktop, so `desktop` has no effect on it; leave it \
                           out, or pass it to the other tools to go on with that desktop";
                return Err(ToolError::of(ErrorKind::Invalid, why));
            }
            handles::Request::Open => self.open(seat, &request.ct).await?,
            handles::Request::Close { force } => self.close(handle, seat, force).await?,
        };
        Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
    }
}

impl ServerHandler for Router {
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
        let mut call = std::pin::pin!(lease.handler().call_tool(params, request));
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

fn no_handle() -> ToolError {
    let why = "`desktop` is missing, so nothing was done; pass the handle that you have, or";
    ToolError::of(ErrorKind::Invalid, format!("{why} {OPEN_ONE}"))
}
