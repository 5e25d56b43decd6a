//! The optional abilities behind the tools beyond the 17.

use std::{process::ExitStatus, time::Instant};

use deskhand_picture::{DisplayPoint, Rect, Size};
use deskhand_protocol::{Launch, WindowChange};
use tokio_util::sync::CancellationToken;

use super::{InputMethod, Paster, Service};
use crate::Result;

/// What a screen can do beyond pointer, keyboard and pixels. Each field names the tools that a
/// backend which fills it lists in its [`Registration`](super::Registration).
#[derive(Default)]
#[non_exhaustive]
pub struct Abilities {
    /// For `windows`. With it, results also name new windows and the one that got the keys.
    pub windows: Option<Box<dyn Windows>>,
    /// For `clipboard`.
    pub clipboard: Option<Box<dyn Clipboard>>,
    /// For `type` with `paste`, and for text that keys cannot carry. It needs no entry there.
    pub paster: Option<Box<dyn Paster>>,
    /// For exact text where a person may have an input method on. It needs no entry there.
    pub input_method: Option<Box<dyn InputMethod>>,
    /// For `read` and `wait_for`, together with `windows`.
    pub reader: Option<Box<dyn Reader>>,
    /// For `launch`, together with `windows`.
    pub launcher: Option<Box<dyn Launcher>>,
    /// For no tool of its own, together with `windows`: it keeps keys from dialogs.
    pub key_filter: Option<Box<dyn super::KeyFilter>>,
}

/// The top-level windows.
pub trait Windows {
    /// The ids of all of them, oldest first. It is called after every action, so it must be cheap.
    fn ids(&mut self) -> Result<Vec<u64>>;

    /// The window with this id; `None` if it has closed, is on another monitor, or is a panel,
    /// splash screen or the like.
    fn describe(&mut self, id: u64) -> Result<Option<Window>>;

    /// Asks for a change. The desktop sees for itself whether it comes about.
    fn change(&mut self, id: u64, change: WindowChange) -> Result<()>;
}

/// A top-level window. Its texts are the application's, and untrusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// The system's number for it, as in [`Focus`](super::Focus).
    pub id: u64,
    /// Its title.
    pub title: String,
    /// What its application calls itself.
    pub application: String,
    /// The process behind it.
    pub process: Option<u32>,
    /// Where its content is, without frame or shadow.
    pub area: Rect,
    /// Where its application takes the screen's corner to be: the screen may be one monitor.
    pub corner: DisplayPoint,
    /// Whether it is a dialog.
    pub dialog: bool,
    /// Whether it fills the screen.
    pub maximized: bool,
    /// Whether it is out of sight.
    pub minimized: bool,
}

/// The text that copy and paste go through.
pub trait Clipboard {
    /// Its text, if it holds any.
    fn read(&mut self) -> Result<Option<String>>;

    /// Replaces what it holds.
    fn write(&mut self, text: &str) -> Result<()>;
}

/// What applications tell assistive technology.
pub trait Reader {
    /// What shows of a window and its open menus; `None` if its application tells nothing.
    fn read(&mut self, request: &ReadRequest<'_>) -> Result<Option<Reading>>;
}

/// What to read, and by when.
#[non_exhaustive]
pub struct ReadRequest<'a> {
    /// The window.
    pub window: &'a Window,
    /// The size of the screen.
    pub screen: Size,
    /// The time of a change that the reading must show. Some applications tell of one late.
    pub changed: Option<Instant>,
    /// When to return with what there is.
    pub deadline: Instant,
    /// Cancelled when the reading is no longer wanted.
    pub stop: &'a CancellationToken,
}

/// The content of a window.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// Its text and controls, in the application's order.
    pub elements: Vec<Element>,
    /// Whether a limit of time or size cut it short.
    pub partial: bool,
}

/// A control or a piece of text. Its name and value are the application's, and untrusted.
#[derive(Clone, Debug)]
pub struct Element {
    /// What it is, such as `button`.
    pub role: &'static str,
    /// Its label, or the text that it is.
    pub name: String,
    /// What a field holds. Never a password.
    pub value: Option<String>,
    /// Words such as `checked`.
    pub states: Vec<&'static str>,
    /// Where a click hits it.
    pub at: DisplayPoint,
}

/// Starts applications, which end when it is dropped.
pub trait Launcher {
    /// The installed applications, worded for the model.
    fn installed(&mut self) -> Vec<String>;

    /// Fails if `launch` is bound to, and starts nothing.
    fn check(&mut self, launch: &Launch) -> Result<()>;

    /// The services that the arguments of `launch` name, and that applications cannot reach.
    fn closed_services(&mut self, launch: &Launch) -> Vec<Service>;

    /// Lets applications reach `service` from now on.
    fn open_service(&mut self, service: Service);

    /// Catches up with changes on the machine. It is called before every action, so it must be cheap.
    fn refresh(&mut self);

    /// The closed services that applications have tried to reach since the last call.
    fn take_refusals(&mut self) -> Vec<Service>;

    /// Starts an application, without waiting for it.
    fn start(&mut self, launch: &Launch) -> Result<Box<dyn Started>>;

    /// Where applications can save files, worded for the model.
    fn surroundings(&self) -> String;
}

/// A program that a [`Launcher`] has started. It runs on when this is dropped.
pub trait Started {
    /// How it is doing.
    fn progress(&mut self) -> Progress;
}

/// How far a started program is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It runs, or it has succeeded and left others running.
    Running,
    /// It has failed, or has ended with all that it started.
    Ended {
        /// How it ended.
        status: ExitStatus,
        /// The end of what it wrote to standard error. It is untrusted.
        last_output: String,
        /// What its confinement may have to do with a failure, worded for the model.
        explanation: Option<String>,
    },
}
