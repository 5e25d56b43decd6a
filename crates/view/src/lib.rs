//! A person's side of a desktop: the live [`View`], and the [`Recorder`].
//!
//! Both observe a [`Session`], so they serve whichever door its calls come in by.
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

pub use deskhand_core::protocol::TypedText;
use deskhand_core::{Desktop, Session};
pub use live::{Invitation, View};
pub use recorder::Recorder;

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
    pub fn attach(&self, mut session: Session<Desktop>) -> Session<Desktop> {
        let recording = self.recorder.as_ref().map(|it| it.recording(session.driver().screen()));
        if let Some(view) = &self.view {
            let overseer = view.overseer(&session, recording.as_ref());
            session = session.observed_by(overseer);
        }
        match recording {
            Some(recording) => session.observed_by(recording),
            None => session,
        }
    }
}
