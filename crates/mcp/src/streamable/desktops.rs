//! The pool of desktops as MCP uses it: which one is a session's own, and how refusals are worded.

use std::{
    mem,
    sync::{Arc, Mutex},
};

use deskhand_core::{
    Driver, ErrorKind, Result, ToolError, lock,
    pool::{Applications, CloseReason, Lease, LeaseError, OpenError, Pool},
};

use crate::confirm::OpenQuestions;

pub type Desktops<D> = Arc<Pool<D, Arc<OpenQuestions>>>;
pub type DesktopLease<D> = Lease<D, Arc<OpenQuestions>>;

pub const OPEN_ONE: &str = "call computer_desktop with action \"open\" for a new desktop, and pass \
its handle as `desktop` in every call";

/// Where an MCP session's calls go when they pass no handle. Its requests carry it as an extension.
#[derive(Clone, Default)]
pub struct DefaultDesktop(Arc<Mutex<Choice>>);

#[derive(Default)]
enum Choice {
    #[default]
    Undecided,
    /// A desktop of the session's own. No client learns this handle.
    Own(String),
    /// The session works with handles, so a call without one has forgotten it.
    HandlesOnly,
}

impl DefaultDesktop {
    /// The session's own desktop, and whether it was opened for this call.
    pub fn lease<D: Driver>(&self, desktops: &Desktops<D>) -> Result<(DesktopLease<D>, bool)> {
        let mut choice = lock(&self.0);
        match &*choice {
            Choice::HandlesOnly => Err(no_handle()),
            Choice::Own(handle) => match desktops.lease(handle) {
                Ok(lease) => Ok((lease, false)),
                Err(error) => {
                    *choice = Choice::Undecided;
                    Err(cannot_lease(error).and("the next call starts a new desktop"))
                }
            },
            Choice::Undecided => {
                let (handle, lease) = desktops.open().map_err(cannot_open)?;
                *choice = Choice::Own(handle);
                Ok((lease, true))
            }
        }
    }

    /// The handle of the session's own desktop.
    pub fn handle(&self) -> Option<String> {
        match &*lock(&self.0) {
            Choice::Own(handle) => Some(handle.clone()),
            _ => None,
        }
    }

    /// Gives up the session's own desktop, and has the session open no other by itself.
    pub fn give_up(&self) -> Option<String> {
        match mem::replace(&mut *lock(&self.0), Choice::HandlesOnly) {
            Choice::Own(handle) => Some(handle),
            _ => None,
        }
    }

    pub fn note_use_of_handle(&self) {
        if let choice @ Choice::Undecided = &mut *lock(&self.0) {
            *choice = Choice::HandlesOnly;
        }
    }
}

pub fn no_handle() -> ToolError {
    let why = "`desktop` is missing, so nothing was done; pass the handle that you have, or";
    ToolError::of(ErrorKind::Invalid, format!("{why} {OPEN_ONE}"))
}

pub fn cannot_open(error: OpenError) -> ToolError {
    match error {
        OpenError::Stopping => ToolError::new(error.to_string()),
        OpenError::RealScreenInUse => ToolError::new(
            "this server has one real screen, and it is in use; it is free again when that desktop \
             is closed or goes idle",
        ),
        OpenError::Full(limit) => ToolError::new(format!(
            "the server has all the desktops open that --max-desktops allows ({limit}); close one \
             of yours with computer_desktop, or try again later"
        )),
        OpenError::Io(error) => error.into(),
    }
}

pub fn cannot_lease(error: LeaseError) -> ToolError {
    let LeaseError::Closed(reason, applications) = error else {
        let why = "no desktop has this handle: it is mistyped, or the server was restarted";
        return ToolError::of(ErrorKind::Invalid, why);
    };
    let how = match reason {
        CloseReason::Requested => "on request".into(),
        CloseReason::Idle(time) => {
            format!("after {} without a call", humantime::format_duration(time))
        }
    };
    let outcome = match applications {
        Applications::Closing => "its applications are closing",
        Applications::Ended => {
            "its applications have ended, and the files that they saved are kept"
        }
        Applications::LostWork(loss) => loss,
    };
    let why = format!("the desktop was closed {how}, so nothing was done; {outcome}");
    ToolError::of(ErrorKind::Closed, why)
}
