//! What a valid call asks for.

use std::{ops::Deref, slice, time::Duration};

use deskhand_keys::{Chord, Sequence};

use crate::Tool;

/// One validated call. Points are checked against the screen when it runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Capture the whole screen.
    Screenshot,
    /// Capture a region at the display's own resolution.
    Zoom(Region),
    /// Report where the pointer is.
    CursorPosition,
    /// Move the pointer.
    MouseMove(Point),
    /// Click once, twice or three times.
    Click(ClickKind, Click),
    /// Drag with the left button.
    Drag(Drag),
    /// Press the left button and leave it down.
    MouseDown,
    /// Release the left button.
    MouseUp,
    /// Turn the wheel.
    Scroll(Scroll),
    /// Enter text, by keys or by pasting it.
    Type(Text),
    /// Press a sequence of chords.
    Key(Press),
    /// Hold a chord down.
    HoldKey(Hold),
    /// Do nothing for a while.
    Wait(Duration),
    /// Start an application, or list the installed ones.
    Launch(Option<Launch>),
    /// List the windows, or change the one that the text names.
    Windows(Option<(WindowChange, String)>),
    /// Write the text to the clipboard, or read it.
    Clipboard(Option<String>),
    /// Read the focused window as text: all of it, or the lines that hold the text.
    Read(Option<String>),
    /// Wait for text or a window to appear.
    WaitFor(WaitFor),
    /// Run several actions in order. None is itself a batch.
    Batch(Vec<Action>),
}

/// A position in screenshot pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    /// Pixels from the left edge.
    pub x: i32,
    /// Pixels from the top edge.
    pub y: i32,
}

/// A rectangle in screenshot pixels, at least one pixel each way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The top-left corner, included.
    pub start: Point,
    /// The bottom-right corner, excluded.
    pub end: Point,
}

/// Which button is clicked, and how often.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClickKind {
    /// The left button, once.
    Left,
    /// The right button, once.
    Right,
    /// The middle button, once.
    Middle,
    /// The left button, twice.
    Double,
    /// The left button, three times.
    Triple,
}

/// The input of a click.
#[derive(Clone, Debug, PartialEq)]
pub struct Click {
    /// Where to click; `None` is at the pointer.
    pub at: Option<Point>,
    /// Keys held meanwhile.
    pub held: Option<Chord>,
}

/// The input of a drag.
#[derive(Clone, Debug, PartialEq)]
pub struct Drag {
    /// Where the button goes down.
    pub from: Point,
    /// Where it comes up.
    pub to: Point,
    /// Keys held meanwhile.
    pub held: Option<Chord>,
}

/// The input of a scroll.
#[derive(Clone, Debug, PartialEq)]
pub struct Scroll {
    /// Which way the view moves.
    pub direction: Direction,
    /// Wheel notches.
    pub amount: u32,
    /// Where the pointer goes first.
    pub at: Place,
    /// Keys held meanwhile.
    pub held: Option<Chord>,
}

/// Where a scroll happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// At this point.
    Point(Point),
    /// Wherever the pointer is: the toolset's default.
    Pointer,
    /// At the centre of the screen: the default over MCP.
    Centre,
}

/// A direction of scrolling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Towards the top.
    Up,
    /// Towards the bottom.
    Down,
    /// Towards the left.
    Left,
    /// Towards the right.
    Right,
}

/// The input of `type`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    /// The text. It has no control characters but tab, newline and carriage return.
    pub string: String,
    /// Whether it goes in whole, as one paste, and not key by key.
    pub paste: bool,
}

/// Text to type key by key.
impl<S: Into<String>> From<S> for Text {
    fn from(string: S) -> Self {
        Self { string: string.into(), paste: false }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.string
    }
}

/// The input of `key`.
#[derive(Clone, Debug, PartialEq)]
pub struct Press {
    /// The chords, in order.
    pub keys: Sequence,
    /// How often the whole sequence is pressed.
    pub repeat: u32,
}

/// The input of `hold_key`.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    /// The keys.
    pub chord: Chord,
    /// How long they stay down.
    pub duration: Duration,
}

/// An application to start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// Its name or program.
    pub app: String,
    /// Its arguments, passed as they are.
    pub args: Vec<String>,
}

/// What to do with a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowChange {
    /// Raise it and give it the keyboard.
    Focus,
    /// Make it fill the screen.
    Maximize,
    /// Ask it to close.
    Close,
}

/// What to wait for: text, a window, or both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WaitFor {
    /// Text in the focused window.
    pub text: Option<String>,
    /// Part of a window's title.
    pub window: Option<String>,
    /// How long to wait at most.
    pub timeout: Duration,
}

impl Action {
    /// The tool that this is a call of.
    pub fn tool(&self) -> Tool {
        match self {
            Self::Screenshot => Tool::Screenshot,
            Self::Zoom(_) => Tool::Zoom,
            Self::CursorPosition => Tool::CursorPosition,
            Self::MouseMove(_) => Tool::MouseMove,
            Self::Click(ClickKind::Left, _) => Tool::LeftClick,
            Self::Click(ClickKind::Right, _) => Tool::RightClick,
            Self::Click(ClickKind::Middle, _) => Tool::MiddleClick,
            Self::Click(ClickKind::Double, _) => Tool::DoubleClick,
            Self::Click(ClickKind::Triple, _) => Tool::TripleClick,
            Self::Drag(_) => Tool::LeftClickDrag,
            Self::MouseDown => Tool::LeftMouseDown,
            Self::MouseUp => Tool::LeftMouseUp,
            Self::Scroll(_) => Tool::Scroll,
            Self::Type(_) => Tool::Type,
            Self::Key(_) => Tool::Key,
            Self::HoldKey(_) => Tool::HoldKey,
            Self::Wait(_) => Tool::Wait,
            Self::Launch(_) => Tool::Launch,
            Self::Windows(_) => Tool::Windows,
            Self::Clipboard(_) => Tool::Clipboard,
            Self::Read(_) => Tool::Read,
            Self::WaitFor(_) => Tool::WaitFor,
            Self::Batch(_) => Tool::Batch,
        }
    }

    /// The steps of a batch, or else this action alone.
    pub fn steps(&self) -> &[Action] {
        match self {
            Self::Batch(steps) => steps,
            action => slice::from_ref(action),
        }
    }

    /// The keys held during a pointer action.
    pub fn held(&self) -> Option<&Chord> {
        match self {
            Self::Click(_, Click { held, .. })
            | Self::Drag(Drag { held, .. })
            | Self::Scroll(Scroll { held, .. }) => held.as_ref(),
            _ => None,
        }
    }

    /// Whether a pointer action holds a key that is no modifier, and so presses it.
    pub fn holds_more_than_modifiers(&self) -> bool {
        self.held().is_some_and(|held| held.keys().iter().any(|key| !key.is_modifier()))
    }

    /// Every chord that this step presses or holds.
    pub fn chords(&self) -> &[Chord] {
        match self {
            Self::Key(press) => press.keys.chords(),
            Self::HoldKey(hold) => slice::from_ref(&hold.chord),
            action => action.held().map_or(&[], slice::from_ref),
        }
    }

    /// Every point that this step moves the pointer to.
    pub fn points(&self) -> Vec<Point> {
        match *self {
            Self::MouseMove(at)
            | Self::Click(_, Click { at: Some(at), .. })
            | Self::Scroll(Scroll { at: Place::Point(at), .. }) => vec![at],
            Self::Drag(Drag { from, to, .. }) => vec![from, to],
            _ => Vec::new(),
        }
    }

    /// Whether any key goes down, held keys included.
    pub fn uses_keyboard(&self) -> bool {
        self.steps().iter().any(|step| matches!(step, Self::Type(_)) || !step.chords().is_empty())
    }
}
