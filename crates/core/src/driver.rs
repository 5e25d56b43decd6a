//! The extension point: something that carries out actions.

use std::{
    any::TypeId,
    marker::PhantomData,
    pin::Pin,
    sync::Arc,
    task::{self, Poll},
    time::Duration,
};

use deskhand_keys::{Chord, Key};
use deskhand_picture::Image;
use deskhand_protocol::{Action, Click, ClickKind, Drag, Hold, Point, Press, Region, Scroll, Tool};

use crate::{Context, LiveDesktop, Outcome, Result, ToolError, backend::Service, live::CallsOnly};

/// What most members return: nothing, or one more line for the model.
pub type Reply = Option<String>;

/// Declares the members once: as methods, and in the test of which ones a driver has written.
macro_rules! driver {
    ($($(#[$doc:meta])* $tool:ident: $method:ident($($name:ident: $input:ty)?) -> $output:ty;)*) => {
        /// Carries out actions. Write the members that you support as `async fn`s: the others are
        /// found to be missing and are not offered to the model.
        ///
        /// Points are in screenshot pixels, and ranges are already checked. Scale points to your
        /// display, and refuse one that is off it.
        ///
        /// ```
        /// use deskhand_core::{Context, Driver, Reply, Result, protocol::Tool};
        ///
        /// struct Typewriter;
        ///
        /// impl Driver for Typewriter {
        ///     async fn type_text(&self, _: &Context, text: String) -> Result<Reply> {
        ///         Ok(Some(format!("{} keys struck.", text.chars().count())))
        ///     }
        /// }
        ///
        /// assert!(Typewriter.serves(Tool::Type) && !Typewriter.serves(Tool::Screenshot));
        /// ```
        #[allow(unused_variables)]
        pub trait Driver: Sized + Send + Sync + 'static {
            $(
                $(#[$doc])*
                fn $method(&self, cx: &Context $(, $name: $input)?)
                    -> impl Future<Output = Result<$output>> + Send
                {
                    Missing::<$output>(Tool::$tool, PhantomData)
                }
            )*

            /// Runs any action that has passed the gate. Write this instead of the members to
            /// forward them all elsewhere, or to run code around [`dispatch`]. Every member then
            /// counts as served.
            fn execute(&self, cx: &Context, action: Action)
                -> impl Future<Output = Result<Outcome>> + Send
            {
                by_member(self, cx, action)
            }

            /// Whether the model is offered `tool`. By default: whether its method is written.
            fn serves(&self, tool: Tool) -> bool {
                if returned_by!(execute, action) != returned::<Self, _, _>(by_member) {
                    return tool.is_member();
                }
                match tool {
                    $(Tool::$tool => {
                        returned_by!($method $(, $name)?) != TypeId::of::<Missing<$output>>()
                    })*
                    _ => false,
                }
            }

            /// Every key that an application may take `chord` to hold under the active layout.
            /// The gate judges these.
            fn keys_pressed(&self, chord: &Chord) -> impl Future<Output = Result<Vec<Key>>> + Send {
                async { Ok(chord.keys().to_vec()) }
            }

            /// The services that `action` would open to confined applications. The gate asks the
            /// user about each, whatever else it is set to ask.
            fn services_opened(&self, action: &Action)
                -> impl Future<Output = Result<Vec<Service>>> + Send
            {
                async { Ok(Vec::new()) }
            }

            /// Whether the desktop is a person's own, so that its clipboard may hold their secrets.
            /// There is only one such screen, so a server opens one desktop at a time on it.
            fn is_personal(&self) -> bool {
                false
            }

            /// The desktop's name, its live pictures, and a mouse and keyboard for a person. A
            /// driver without them can still be served, watched and recorded.
            fn live(&self) -> Arc<dyn LiveDesktop> {
                Arc::new(CallsOnly)
            }

            /// Gets the desktop ready when a client asks for one, so that a failure shows at once.
            /// Calls may also come without it.
            fn open(&self) -> impl Future<Output = Result<()>> + Send {
                async { Ok(()) }
            }

            /// Asks the applications to close when a client is done with the desktop. An error
            /// says that work would be lost, and the desktop then stays open.
            fn close_windows(&self) -> impl Future<Output = Result<()>> + Send {
                async { Ok(()) }
            }

            /// What was lost when the driver closed, as a clause that the model reads.
            fn lost_work(&self) -> Option<&'static str> {
                None
            }

            /// Frees what the driver holds. No call follows, and none is in flight unless it has
            /// ignored its [cancellation](Context::cancellation) for a second.
            fn close(&self) -> impl Future<Output = ()> + Send {
                async {}
            }
        }
    };
}

/// The type of the future behind a method, without calling it. Each default body returns a type of
/// its own, so this tells a written method from a missing one.
macro_rules! returned_by {
    ($method:ident) => {
        returned::<Self, (), _>(|driver, cx, ()| driver.$method(cx))
    };
    ($method:ident, $input:ident) => {
        returned::<Self, _, _>(|driver, cx, $input| driver.$method(cx, $input))
    };
}

fn returned<D, I, F: 'static>(_: fn(&'static D, &'static Context, I) -> F) -> TypeId {
    TypeId::of::<F>()
}

driver! {
    /// Captures the screen, at the same size every time and within the model's limits.
    Screenshot: screenshot() -> Image;
    /// Captures a region from the display's own pixels.
    Zoom: zoom(region: Region) -> Image;
    /// Tells where the pointer is.
    CursorPosition: cursor_position() -> Point;
    /// Moves the pointer.
    MouseMove: mouse_move(to: Point) -> Reply;
    /// Clicks the left button.
    LeftClick: left_click(click: Click) -> Reply;
    /// Clicks the right button.
    RightClick: right_click(click: Click) -> Reply;
    /// Clicks the middle button.
    MiddleClick: middle_click(click: Click) -> Reply;
    /// Clicks the left button twice.
    DoubleClick: double_click(click: Click) -> Reply;
    /// Clicks the left button three times.
    TripleClick: triple_click(click: Click) -> Reply;
    /// Drags with the left button.
    LeftClickDrag: left_click_drag(drag: Drag) -> Reply;
    /// Presses the left button and leaves it down.
    LeftMouseDown: left_mouse_down() -> Reply;
    /// Releases the left button.
    LeftMouseUp: left_mouse_up() -> Reply;
    /// Turns the wheel.
    Scroll: scroll(scroll: Scroll) -> Reply;
    /// Types text: the member `type`.
    Type: type_text(text: String) -> Reply;
    /// Presses a sequence of chords.
    Key: key(press: Press) -> Reply;
    /// Holds a chord down.
    HoldKey: hold_key(hold: Hold) -> Reply;
    /// Lets time pass.
    Wait: wait(duration: Duration) -> Reply;
}

/// Calls the member of `driver` that `action` is for: what [`Driver::execute`] does by default.
pub async fn dispatch(driver: &impl Driver, cx: &Context, action: Action) -> Result<Outcome> {
    let reply = match action {
        Action::Screenshot => return Ok(driver.screenshot(cx).await?.into()),
        Action::Zoom(region) => return Ok(driver.zoom(cx, region.into_inner()).await?.into()),
        Action::CursorPosition => return Ok(driver.cursor_position(cx).await?.into()),
        Action::MouseMove(to) => driver.mouse_move(cx, to).await,
        Action::Click(ClickKind::Left, click) => driver.left_click(cx, click).await,
        Action::Click(ClickKind::Right, click) => driver.right_click(cx, click).await,
        Action::Click(ClickKind::Middle, click) => driver.middle_click(cx, click).await,
        Action::Click(ClickKind::Double, click) => driver.double_click(cx, click).await,
        Action::Click(ClickKind::Triple, click) => driver.triple_click(cx, click).await,
        Action::Drag(drag) => driver.left_click_drag(cx, drag).await,
        Action::MouseDown => driver.left_mouse_down(cx).await,
        Action::MouseUp => driver.left_mouse_up(cx).await,
        Action::Scroll(scroll) => driver.scroll(cx, scroll.into_inner()).await,
        Action::Type(text) if text.paste => Err(ToolError::cannot_paste()),
        Action::Type(text) => driver.type_text(cx, text.into_inner().string).await,
        Action::Key(press) => driver.key(cx, press.into_inner()).await,
        Action::HoldKey(hold) => driver.hold_key(cx, hold.into_inner()).await,
        Action::Wait(duration) => driver.wait(cx, duration.into_inner()).await,
        extra => Err(ToolError::unsupported(extra.tool())),
    };
    reply.map(Outcome::from)
}

/// Writes every member as a call of `execute`, for a driver that does its work there. This cannot be
/// the default: an `execute` that calls [`dispatch`] would never return from a missing member.
macro_rules! members_through_execute {
    () => {
        members_through_execute! {
            screenshot() -> deskhand_picture::Image = Screenshot;
            zoom(it: deskhand_protocol::Region) -> deskhand_picture::Image = Zoom(Valid::new(it)?);
            cursor_position() -> deskhand_protocol::Point = CursorPosition;
            mouse_move(it: deskhand_protocol::Point) -> Option<String> = MouseMove(it);
            left_click(it: deskhand_protocol::Click) -> Option<String> = Click(Left, it);
            right_click(it: deskhand_protocol::Click) -> Option<String> = Click(Right, it);
            middle_click(it: deskhand_protocol::Click) -> Option<String> = Click(Middle, it);
            double_click(it: deskhand_protocol::Click) -> Option<String> = Click(Double, it);
            triple_click(it: deskhand_protocol::Click) -> Option<String> = Click(Triple, it);
            left_click_drag(it: deskhand_protocol::Drag) -> Option<String> = Drag(it);
            left_mouse_down() -> Option<String> = MouseDown;
            left_mouse_up() -> Option<String> = MouseUp;
            scroll(it: deskhand_protocol::Scroll) -> Option<String> = Scroll(Valid::new(it)?);
            type_text(it: String) -> Option<String> = Type(Valid::new(it.into())?);
            key(it: deskhand_protocol::Press) -> Option<String> = Key(Valid::new(it)?);
            hold_key(it: deskhand_protocol::Hold) -> Option<String> = HoldKey(Valid::new(it)?);
            wait(it: std::time::Duration) -> Option<String> = Wait(Valid::new(it)?);
        }
    };
    ($($method:ident($($name:ident: $input:ty)?) -> $output:ty = $action:expr;)+) => {$(
        async fn $method(&self, cx: &Context $(, $name: $input)?) -> Result<$output> {
            #[allow(unused_imports)]
            use $crate::protocol::{Action::*, ClickKind::*, Valid};
            $crate::driver::Output::pick(self.execute(cx, $action).await?)
        }
    )+};
}
pub(crate) use members_through_execute;

/// What a member returns, as a part of an outcome.
pub(crate) trait Output: Sized {
    fn pick(outcome: Outcome) -> Result<Self>;
}

impl Output for Image {
    fn pick(mut outcome: Outcome) -> Result<Self> {
        outcome.images.pop().ok_or_else(|| ToolError::new("the driver gave no picture"))
    }
}

impl Output for Point {
    fn pick(outcome: Outcome) -> Result<Self> {
        outcome.position.ok_or_else(|| ToolError::new("the driver gave no position"))
    }
}

impl Output for Reply {
    fn pick(outcome: Outcome) -> Result<Self> {
        Ok((!outcome.notes.is_empty()).then(|| outcome.notes.join(" ")))
    }
}

/// The future of a member that is not written.
struct Missing<T>(Tool, PhantomData<fn() -> T>);

impl<T> Future for Missing<T> {
    type Output = Result<T>;

    fn poll(self: Pin<&mut Self>, _: &mut task::Context<'_>) -> Poll<Result<T>> {
        Poll::Ready(Err(ToolError::unsupported(self.0)))
    }
}

/// The body of an `execute` that is not written. One that only returns [`dispatch`] is written.
async fn by_member(driver: &impl Driver, cx: &Context, action: Action) -> Result<Outcome> {
    dispatch(driver, cx, action).await
}
