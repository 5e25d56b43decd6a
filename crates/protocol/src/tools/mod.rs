//! The list of tools. Each is defined in the file of its family.

mod applications;
mod batch;
mod clipboard;
mod keyboard;
mod looking;
mod pointer;
mod scroll;
mod waiting;

use std::time::Duration;

pub use applications::{Launch, WindowChange, WindowRequest};
pub use clipboard::ClipboardText;
pub use keyboard::{Hold, Press, Text};
pub use looking::{Region, Search};
pub use pointer::{Click, ClickKind, Drag};
pub use scroll::{Direction, Scroll};
pub use waiting::WaitFor;

use crate::{
    arguments::Arguments,
    definition::{Definition, Field, Listing},
    effects::Effects,
    geometry::Point,
    valid::{Result, Valid},
};

/// One valid call. Only its points are left to check, against the screen, when it runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Capture the whole screen.
    Screenshot,
    /// Capture a region at the display's own resolution.
    Zoom(Valid<Region>),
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
    Scroll(Valid<Scroll>),
    /// Enter text, by keys or by pasting it.
    Type(Valid<Text>),
    /// Press a sequence of chords.
    Key(Valid<Press>),
    /// Hold a chord down.
    HoldKey(Valid<Hold>),
    /// Do nothing for a while.
    Wait(Valid<Duration>),
    /// Start an application, or list the installed ones.
    Launch(Option<Valid<Launch>>),
    /// Change a window, or list them all.
    Windows(Option<Valid<WindowRequest>>),
    /// Write the text to the clipboard, or read it.
    Clipboard(Option<Valid<ClipboardText>>),
    /// Read the focused window as text: the lines that match the search, or all of it.
    Read(Option<Valid<Search>>),
    /// Wait for text or a window to appear.
    WaitFor(Valid<WaitFor>),
    /// Run several actions in order. None is itself a batch.
    Batch(Valid<Vec<Action>>),
}

/// Makes [`Tool`] from rows of the form `Tool: definition, input => action`, and sends every
/// question about an action to its definition. An action without a row does not compile.
macro_rules! tools {
    ($($tool:ident: $definition:expr, $input:tt => $action:ident $(($($part:tt)*))?;)*) => {
        /// A tool: one of the toolset's 17 members, or an extra.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Tool {
            $(#[doc = concat!("The tool behind [`Action::", stringify!($action), "`].")] $tool,)*
        }

        impl Tool {
            /// Every tool, members first.
            pub const ALL: &[Self] = &[$(Self::$tool),*];

            pub(crate) fn listing(self) -> &'static Listing {
                match self {
                    $(Self::$tool => &$definition.listing,)*
                }
            }

            pub(crate) fn parse(self, arguments: &Arguments) -> Result<Action> {
                match self {
                    $(Self::$tool => {
                        let $input = ($definition.parse)(arguments)?;
                        Ok(Action::$action $(($($part)*))?)
                    })*
                }
            }
        }

        impl Action {
            /// The tool that this is a call of.
            #[allow(unused_variables)]
            pub fn tool(&self) -> Tool {
                match self {
                    $(Self::$action $(($($part)*))? => Tool::$tool,)*
                }
            }

            /// The line that tells the model that this is done; `None` where pictures or notes
            /// say it all.
            pub fn done_message(&self) -> Option<String> {
                match self {
                    $(Self::$action $(($($part)*))? => ($definition.done)(&$input),)*
                }
            }

            pub(crate) fn own_effects(&self) -> Effects<'_> {
                match self {
                    $(Self::$action $(($($part)*))? => ($definition.effects)(&$input),)*
                }
            }

            pub(crate) fn own_words(&self) -> String {
                match self {
                    $(Self::$action $(($($part)*))? => ($definition.describe)(&$input),)*
                }
            }

            pub(crate) fn own_fields(&self) -> Vec<Field<'_>> {
                match self {
                    $(Self::$action $(($($part)*))? => ($definition.record)(&$input),)*
                }
            }
        }
    };
}

// Clients list the tools in this order.
tools! {
    Screenshot: looking::SCREENSHOT, () => Screenshot;
    Zoom: looking::ZOOM, region => Zoom(region);
    CursorPosition: pointer::CURSOR_POSITION, () => CursorPosition;
    MouseMove: pointer::MOUSE_MOVE, to => MouseMove(to);
    LeftClick: pointer::LEFT_CLICK, click => Click(ClickKind::Left, click);
    RightClick: pointer::RIGHT_CLICK, click => Click(ClickKind::Right, click);
    MiddleClick: pointer::MIDDLE_CLICK, click => Click(ClickKind::Middle, click);
    DoubleClick: pointer::DOUBLE_CLICK, click => Click(ClickKind::Double, click);
    TripleClick: pointer::TRIPLE_CLICK, click => Click(ClickKind::Triple, click);
    LeftClickDrag: pointer::DRAG, drag => Drag(drag);
    LeftMouseDown: pointer::MOUSE_DOWN, () => MouseDown;
    LeftMouseUp: pointer::MOUSE_UP, () => MouseUp;
    Scroll: scroll::SCROLL, scroll => Scroll(scroll);
    Type: keyboard::TYPE, text => Type(text);
    Key: keyboard::KEY, press => Key(press);
    HoldKey: keyboard::HOLD_KEY, hold => HoldKey(hold);
    Wait: waiting::WAIT, duration => Wait(duration);
    Launch: applications::LAUNCH, launch => Launch(launch);
    Windows: applications::WINDOWS, request => Windows(request);
    Clipboard: clipboard::CLIPBOARD, text => Clipboard(text);
    Read: looking::READ, search => Read(search);
    WaitFor: waiting::WAIT_FOR, awaited => WaitFor(awaited);
    Batch: Definition::BATCH, steps => Batch(steps);
}
