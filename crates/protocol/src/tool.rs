//! The table of tools.

use std::{fmt, str::FromStr};

use serde_json::{Map, Value};

use crate::{Dialect, param::*, quote_start};

const PREFIX: &str = "computer_";

struct Spec {
    name: &'static str,
    about: &'static str,
    mcp: &'static [Param],
    /// `None` for an extra, which is no member of the toolset.
    toolset: Option<&'static [Param]>,
}

macro_rules! tools {
    ($($variant:ident $name:literal $mcp:expr, $toolset:expr, $about:literal;)*) => {
        /// A tool: one of the toolset's 17 members, or an extra.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Tool {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Tool {
            /// Every tool, members first.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        const SPECS: &[Spec] =
            &[$(Spec { name: $name, about: $about, mcp: $mcp, toolset: $toolset }),*];
    };
}

const CLICK: &[Param] = &[X, Y, MODIFIERS];
const TOOLSET_CLICK: Option<&[Param]> = Some(&[COORDINATE.optional(), HELD]);

tools! {
    Screenshot "screenshot" &[], Some(&[]),
        "See the desktop. It waits for your last action to take effect, so there is no need to \
         wait first. Every x and y in these tools is a pixel of this picture, from its top left.";
    Zoom "zoom" &[X0, Y0, X1, Y1], Some(&[REGION]),
        "See a region of the screenshot enlarged, in the display's full detail, to read small \
         text. Points for other tools still come from the whole screenshot.";
    CursorPosition "cursor_position" &[], Some(&[]),
        "Tell where the pointer is, in screenshot pixels.";
    MouseMove "mouse_move" &[X, Y], Some(&[COORDINATE]),
        "Move the pointer to a screenshot pixel, for example to hover.";
    LeftClick "left_click" CLICK, TOOLSET_CLICK,
        "Click at a screenshot pixel.";
    RightClick "right_click" CLICK, TOOLSET_CLICK,
        "Right-click at a screenshot pixel, usually for a context menu.";
    MiddleClick "middle_click" CLICK, TOOLSET_CLICK,
        "Middle-click at a screenshot pixel.";
    DoubleClick "double_click" CLICK, TOOLSET_CLICK,
        "Double-click at a screenshot pixel, to open an item or select a word.";
    TripleClick "triple_click" CLICK, TOOLSET_CLICK,
        "Triple-click at a screenshot pixel, to select a line or a whole field.";
    LeftClickDrag "left_click_drag"
        &[FROM_X, FROM_Y, X, Y, MODIFIERS], Some(&[START, COORDINATE, HELD]),
        "Drag from (from_x, from_y) and drop at (x, y), in screenshot pixels.";
    LeftMouseDown "left_mouse_down" &[], Some(&[]),
        "Press the left button at the pointer and keep it down until computer_left_mouse_up.";
    LeftMouseUp "left_mouse_up" &[], Some(&[]),
        "Let go of the left button at the pointer.";
    Scroll "scroll" &[DIRECTION, AMOUNT, X.optional(), Y.optional(), MODIFIERS],
        Some(&[DIRECTION, LONG_AMOUNT, COORDINATE.optional(), HELD]),
        "Turn the wheel over the screenshot pixel (x, y), or else over the centre of the screen.";
    Type "type" &[TEXT, PASTE], Some(&[TEXT]),
        "Type text in any language where the keyboard focus is; click the field first. A newline \
         presses Return and a tab presses Tab. Other keys and shortcuts go through computer_key.";
    Key "key" &[KEYS, REPEAT], Some(&[KEYS, REPEAT]),
        "Press keys. A key is one character or an X key name (Return, Escape, Page_Down, F5, \
         super), never a key code. + joins a chord and spaces separate chords: \"ctrl+a \
         BackSpace\". The plus key is +, as in \"ctrl++\".";
    HoldKey "hold_key" &[KEYS, DURATION], Some(&[KEYS, LONG_DURATION]),
        "Keep one key or chord down for a time, then let go. Keys are named as in computer_key.";
    Wait "wait" &[DURATION], Some(&[LONG_DURATION]),
        "Let time pass, for slow work such as a download.";
    Launch "launch" &[APP, ARGS], None,
        "Start an installed application and see its window. No shell is involved. Without app, \
         list what is installed.";
    Windows "windows" &[WINDOW_ACTION, WINDOW], None,
        "List the open windows (the default), or focus, maximize or close one.";
    Clipboard "clipboard" &[CLIPBOARD], None,
        "Read the clipboard's text, or replace it when text is given.";
    Read "read" &[FIND], None,
        "Read the focused window's visible text and controls, a line each with role, name, state \
         and the screenshot pixel to click. Cheaper and more exact than a screenshot.";
    WaitFor "wait_for" &[AWAITED_TEXT, AWAITED_WINDOW, TIMEOUT], None,
        "Wait until text shows in the focused window, or a window with that title opens, then \
         take a screenshot.";
    Batch "batch" &[ACTIONS], None,
        "Run several steps in one call and end with a screenshot; it stops at the first failure. \
         A step is a tool's name without computer_ and its arguments: \
         {\"action\":\"left_click\",\"x\":9,\"y\":9}. For windows, give its own action as \
         window_action.";
}

impl Tool {
    fn spec(self) -> &'static Spec {
        &SPECS[self as usize]
    }

    /// The toolset's 17 members.
    pub fn members() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|tool| tool.is_member())
    }

    /// The tools beyond the 17.
    pub fn extras() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|tool| !tool.is_member())
    }

    /// Whether this is one of the toolset's 17 members.
    pub fn is_member(self) -> bool {
        self.spec().toolset.is_some()
    }

    /// The bare name, such as `left_click`.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// The name over MCP, such as `computer_left_click`.
    pub fn mcp_name(self) -> String {
        format!("{PREFIX}{}", self.name())
    }

    /// What the model is told.
    pub fn description(self) -> &'static str {
        self.spec().about
    }

    /// Whether it only looks. Waiting does not count: clients run read-only tools in parallel.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Screenshot | Self::Zoom | Self::CursorPosition | Self::Read)
    }

    /// Whether it can change anything on the desktop but the pointer's place.
    pub fn is_destructive(self) -> bool {
        !self.is_read_only() && !matches!(self, Self::MouseMove | Self::Wait | Self::WaitFor)
    }

    /// The JSON Schema of its arguments over MCP.
    pub fn input_schema(self) -> Map<String, Value> {
        object_schema(self.params(Dialect::Mcp))
    }

    pub(crate) fn params(self, dialect: Dialect) -> impl Iterator<Item = &'static Param> {
        let (own, intent) = match (dialect, self.spec().toolset) {
            (Dialect::Toolset, Some(params)) => (params, None),
            _ => (self.spec().mcp, Some(&INTENT)),
        };
        own.iter().chain(intent)
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A name that is no tool's.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "there is no tool {}; the tools are {}",
    quote_start(.0, 40),
    SPECS.iter().map(|spec| spec.name).collect::<Vec<_>>().join(", "),
)]
pub struct UnknownTool(String);

/// Takes the bare name or the MCP name, in any letter case.
impl FromStr for Tool {
    type Err = UnknownTool;

    fn from_str(name: &str) -> Result<Self, UnknownTool> {
        let lower = name.trim().to_ascii_lowercase();
        let bare = lower.strip_prefix(PREFIX).unwrap_or(&lower);
        let tool = Self::ALL.iter().find(|tool| tool.name() == bare);
        tool.copied().ok_or_else(|| UnknownTool(name.into()))
    }
}
