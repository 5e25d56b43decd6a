//! A connection to a display.

use std::{
    os::{
        fd::AsFd,
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixStream},
    },
    time::Duration,
};

use deskhand_core::{ToolError, picture::Rect};
use rustix::event::PollFlags;
use x11rb::{
    COPY_DEPTH_FROM_PARENT, COPY_FROM_PARENT, CURRENT_TIME, NONE,
    connection::{Connection, RequestConnection},
    protocol::{
        Event,
        damage::{ConnectionExt as _, Damage, ReportLevel},
        xfixes::{ConnectionExt as _, Region},
        xkb::{DeviceSpec, ID},
        xproto::{
            AccessControl, Atom, AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent,
            ConnectionExt as _, EventMask, Family, HostMode, Window, WindowClass,
        },
    },
    reexports::x11rb_protocol::{
        parse_display::{ParsedDisplay, parse_display},
        xauth::{self, get_auth},
    },
    rust_connection::{DefaultStream, RustConnection},
    wrapper::ConnectionExt as _,
};

use crate::{
    Error, Result,
    error::unless_refused,
    real::Ledger,
    stream::{BoundedStream, ready},
};

/// Marks a request as the user's own, which a manager does not second-guess.
pub const FROM_PAGER: u32 = 2;
const EXTENSIONS: [&str; 8] =
    ["BIG-REQUESTS", "DAMAGE", "MIT-SHM", "RANDR", "X-Resource", "XFIXES", "XKEYBOARD", "XTEST"];

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        WM_PROTOCOLS,
        WM_STATE,
        XIM_SERVERS,
        _DESKHAND_FENCE,
        _NET_ACTIVE_WINDOW,
        _NET_FRAME_EXTENTS,
        _NET_REQUEST_FRAME_EXTENTS,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_ABOVE,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_COMBO,
        _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
        _NET_WM_WINDOW_TYPE_MENU,
        _NET_WM_WINDOW_TYPE_POPUP_MENU,
    }
}

/// Where a display is, and how to be let in.
#[derive(Clone)]
pub struct Address {
    /// As in `DISPLAY`.
    pub display: String,
    /// An MIT-MAGIC-COOKIE-1. Without one, the user's Xauthority file is read.
    pub cookie: Option<[u8; 16]>,
}

/// A connection to a display. Each reader of events has its own.
pub struct Link {
    pub(crate) x: RustConnection<BoundedStream>,
    pub(crate) root: Window,
    pub(crate) atoms: Atoms,
    /// An unmapped window that receives answers.
    pub(crate) window: Window,
    /// Scratch space for fetching damage.
    region: Region,
    /// The keyboard whose map is read and changed. The core keyboard stands for all of them.
    pub(crate) keyboard: DeviceSpec,
    /// On a real screen, where the agent's input is entered.
    pub(crate) ledger: Option<Box<Ledger>>,
}

/// Where the folder of sockets is read-only, as on WSL2, a local display has only this one.
fn abstract_socket(display: &ParsedDisplay) -> Option<(DefaultStream, (xauth::Family, Vec<u8>))> {
    if !display.host.is_empty() {
        return None;
    }
    let name =
        SocketAddr::from_abstract_name(format!("/tmp/.X11-unix/X{}", display.display)).ok()?;
    DefaultStream::from_unix_stream(UnixStream::connect_addr(&name).ok()?).ok()
}

impl Link {
    /// Connects to the display at `address`.
    pub fn connect(address: &Address) -> Result<Self> {
        let unreachable = || ToolError::new("there is no X display to connect to; check DISPLAY");
        let display = parse_display(Some(&address.display)).map_err(|_| unreachable())?;
        let connected =
            display.connect_instruction().find_map(|at| DefaultStream::connect(&at).ok());
        let connected = connected.or_else(|| abstract_socket(&display));
        let (stream, (family, peer)) = connected.ok_or_else(unreachable)?;
        let (scheme, secret) = match address.cookie {
            Some(cookie) => (b"MIT-MAGIC-COOKIE-1".into(), cookie.into()),
            None => get_auth(family, &peer, display.display).ok().flatten().unwrap_or_default(),
        };
        let (stream, screen) = (BoundedStream::from(stream), display.screen.into());
        let x = RustConnection::connect_to_stream_with_auth_info(stream, screen, scheme, secret)?;

        let (root, window, region) =
            (x.setup().roots[screen].root, x.generate_id()?, x.generate_id()?);
        let (depth, class) = (COPY_DEPTH_FROM_PARENT, WindowClass::INPUT_ONLY);
        x.create_window(
            depth,
            window,
            root,
            0,
            0,
            1,
            1,
            0,
            class,
            COPY_FROM_PARENT,
            &Default::default(),
        )?;
        // x11rb remembers a failed look-up for ever, so none may fall into a later stall.
        for extension in EXTENSIONS {
            x.extension_information(extension)?;
        }
        x.xfixes_query_version(5, 0)?;
        x.damage_query_version(1, 1)?;
        x.xfixes_create_region(region, &[])?;
        let atoms = Atoms::new(&x)?.reply()?;
        Ok(Self { x, root, atoms, window, region, keyboard: ID::USE_CORE_KBD.into(), ledger: None })
    }

    /// Lets processes of the local user `uid` connect without the cookie, and nobody else.
    pub fn admit_user(&self, uid: u32) -> Result<()> {
        let rule = format!("localuser\0#{uid}");
        self.x.change_hosts(HostMode::INSERT, Family::SERVER_INTERPRETED, rule.as_bytes())?;
        self.x.set_access_control(AccessControl::ENABLE)?;
        self.sync()
    }

    /// Whether a window manager has reached its event loop; each call asks it again. It announces
    /// itself earlier than that, and may lose a window that opens in between.
    pub fn window_manager_answers(&self) -> Result<bool> {
        let request =
            ClientMessageEvent::new(32, self.window, self.atoms._NET_REQUEST_FRAME_EXTENTS, [0; 5]);
        self.x.send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT, request)?;
        Ok(!self.numbers(self.window, self.atoms._NET_FRAME_EXTENTS)?.is_empty())
    }

    /// The window that a running window manager shows as its sign of life.
    pub(crate) fn window_manager(&self) -> Result<Option<Window>> {
        let check = self.atoms._NET_SUPPORTING_WM_CHECK;
        let Some(&window) = self.numbers(self.root, check)?.first() else { return Ok(None) };
        // A manager that has died leaves the root's property behind.
        Ok((self.numbers(window, check)? == [window]).then_some(window))
    }

    /// Returns once the server has carried out every request. Events are dropped.
    pub(crate) fn sync(&self) -> Result<()> {
        self.x.sync()?;
        self.drop_events()
    }

    /// Fails if a request that has no reply was refused.
    pub(crate) fn drop_events(&self) -> Result<()> {
        while let Some(event) = self.x.poll_for_event()? {
            if let Event::Error(error) = event {
                return Err(Error::Refused(error));
            }
        }
        Ok(())
    }

    /// Has this connection told of `events` on `window`, and of no others there.
    pub(crate) fn listen(&self, window: Window, events: EventMask) -> Result<()> {
        let events = ChangeWindowAttributesAux::new().event_mask(events);
        self.x.change_window_attributes(window, &events)?;
        Ok(())
    }

    /// Sends the window manager a request about `window`.
    pub(crate) fn ask_manager(&self, window: Window, kind: Atom, data: [u32; 5]) -> Result<()> {
        let request = ClientMessageEvent::new(32, window, kind, data);
        let manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        self.x.send_event(false, self.root, manager, request)?;
        self.sync()
    }

    /// Asks the window manager to raise `window` and give it the keyboard.
    pub(crate) fn activate(&self, window: Window) -> Result<()> {
        self.ask_manager(window, self.atoms._NET_ACTIVE_WINDOW, [FROM_PAGER, CURRENT_TIME, 0, 0, 0])
    }

    /// The next event, if one comes within `timeout`; `None` for that waits for ever.
    pub(crate) fn next_event(&self, timeout: Option<Duration>) -> Result<Option<Event>> {
        self.x.flush()?;
        if let Some(event) = self.x.poll_for_event()? {
            return Ok(Some(event));
        }
        ready(self.x.stream().as_fd(), PollFlags::IN, timeout)?;
        Ok(self.x.poll_for_event()?)
    }

    /// A property of 32-bit values; empty if it or its window does not exist.
    pub(crate) fn numbers(&self, window: Window, property: impl Into<Atom>) -> Result<Vec<u32>> {
        let reply = self.x.get_property(false, window, property, AtomEnum::ANY, 0, 4096)?.reply();
        Ok(unless_refused(reply)?.and_then(|it| Some(it.value32()?.collect())).unwrap_or_default())
    }

    /// Starts recording where the screen is drawn on. One event announces that there is something.
    pub(crate) fn track_damage(&self) -> Result<Damage> {
        let damage = self.x.generate_id()?;
        self.x.damage_create(damage, self.root, ReportLevel::NON_EMPTY)?.check()?;
        Ok(damage)
    }

    /// Empties `damage`, which may be another connection's, and returns what it held.
    pub(crate) fn take_damage(&self, damage: Damage) -> Result<Vec<Rect>> {
        self.x.damage_subtract(damage, NONE, self.region)?;
        let rectangles = self.x.xfixes_fetch_region(self.region)?.reply()?.rectangles;
        let rects = rectangles.iter().map(|it| Rect {
            x: it.x.into(),
            y: it.y.into(),
            width: it.width.into(),
            height: it.height.into(),
        });
        Ok(rects.collect())
    }
}
