//! A person's side of a desktop: the live [`View`], and the [`Recorder`].
//!
//! Both observe a [`Session`], so they work with any driver, and whichever door its calls come in by.
//!
//! ```no_run
//! use deskhand_core::{Desktop, Gate, Session, backend::{Options, Registration}};
//! use deskhand_view::{Oversight, Recorder, TypedText, View};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let oversight = Oversight {
//!     view: Some(View::start("127.0.0.1:0".parse()?)?),
//!     recorder: Some(Recorder::start("recordings".as_ref(), TypedText::Omit)?),
//! };
//! let desktop = Desktop::new(Registration::find("virtual")?, Options::default());
//! let session = oversight.attach(Session::new(desktop, Gate::default()));
//! # Ok(())
//! # }
//! ```

mod event;
mod live;
mod page;
mod recorder;
mod screen;

use std::sync::Arc;

pub use deskhand_core::protocol::TypedText;
use deskhand_core::{Driver, Session};
pub use live::{Invitation, View};
pub use recorder::Recorder;
use screen::ObservedScreen;

/// Whatever oversees the sessions of a program.
#[derive(Default)]
pub struct Oversight {
    /// The live view.
    pub view: Option<View>,
    /// The recorder.
    pub recorder: Option<Recorder>,
}

impl Oversight {
    /// Has `session` shown and recorded from its first call on. One with no calls leaves no trace.
    pub fn attach<D: Driver>(&self, session: Session<D>) -> Session<D> {
        if self.view.is_none() && self.recorder.is_none() {
            return session;
        }
        // It comes first, so that the others find it up to date.
        let screen = Arc::new(ObservedScreen::new(session.driver().live()));
        let mut session = session.observed_by(screen.clone());
        if let Some(view) = &self.view {
            session = view.attach(session, screen.clone());
        }
        if let Some(recorder) = &self.recorder {
            session = recorder.attach(session, screen);
        }
        session
    }
}
