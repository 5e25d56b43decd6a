//! Top-level windows, as the window manager lists and changes them (EWMH).

use deskhand_core::{
    backend::{Window, Windows},
    picture::Rect,
    protocol::WindowChange,
};
use x11rb::{
    CURRENT_TIME,
    protocol::xproto::{self, Atom, AtomEnum, ConnectionExt as _},
    wrapper::ConnectionExt as _,
};

use crate::{Address, Area, Link, Result, error::unless_refused, link::FROM_PAGER};

const ADD_STATE: u32 = 1;
/// The 32-bit units of a title that are fetched.
const TEXT_UNITS: u32 = 1024;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        AT_SPI_BUS,
        _GTK_FRAME_EXTENTS,
        _NET_CLIENT_LIST,
        _NET_CLOSE_WINDOW,
        _NET_WM_NAME,
        _NET_WM_STATE,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DOCK,
        _NET_WM_WINDOW_TYPE_NOTIFICATION,
        _NET_WM_WINDOW_TYPE_SPLASH,
    }
}

/// The windows of a display.
pub struct WindowList {
    link: Link,
    atoms: Atoms,
    screen: Area,
}

impl WindowList {
    /// Connects to the display at `address`, of which only `screen` counts.
    pub fn open(address: &Address, screen: Area) -> Result<Self> {
        let link = Link::connect(address)?;
        let atoms = Atoms::new(&link.x)?.reply()?;
        Ok(Self { link, atoms, screen })
    }

    /// The address of the accessibility bus, where the display's applications look for it.
    pub fn accessibility_bus(&self) -> Result<Option<String>> {
        self.text(self.link.root, self.atoms.AT_SPI_BUS)
    }

    /// Tells applications that start from now on where the accessibility bus is.
    pub fn announce_accessibility_bus(&self, address: &str) -> Result<()> {
        let (Link { x, root, .. }, mode) = (&self.link, xproto::PropMode::REPLACE);
        x.change_property8(
            mode,
            *root,
            self.atoms.AT_SPI_BUS,
            AtomEnum::STRING,
            address.as_bytes(),
        )?;
        self.link.sync()
    }

    fn window(&self, id: xproto::Window) -> Result<Option<Window>> {
        let Self { link, atoms, screen } = self;
        let furniture = [
            atoms._NET_WM_WINDOW_TYPE_DESKTOP,
            atoms._NET_WM_WINDOW_TYPE_DOCK,
            atoms._NET_WM_WINDOW_TYPE_NOTIFICATION,
            atoms._NET_WM_WINDOW_TYPE_SPLASH,
        ];
        let kinds = link.numbers(id, link.atoms._NET_WM_WINDOW_TYPE)?;
        if kinds.iter().any(|kind| furniture.contains(kind)) {
            return Ok(None);
        }
        let title = match self.text(id, atoms._NET_WM_NAME)? {
            None => self.text(id, AtomEnum::WM_NAME.into())?,
            title => title,
        };
        // The instance's name, then the application's.
        let class = self.text(id, AtomEnum::WM_CLASS.into())?.unwrap_or_default();
        let states = link.numbers(id, atoms._NET_WM_STATE)?;
        let is = |state| states.contains(&state);
        let (dialog, process) = (link.is_dialog(id)?, link.processes(id)?.pop());
        Ok(self.area(id)?.and_then(|area| screen.place(area)).map(|area| Window {
            id: id.into(),
            title: title.unwrap_or_default(),
            application: class.split_terminator('\0').next_back().unwrap_or_default().into(),
            maximized: is(atoms._NET_WM_STATE_FULLSCREEN)
                || is(atoms._NET_WM_STATE_MAXIMIZED_HORZ) && is(atoms._NET_WM_STATE_MAXIMIZED_VERT),
            minimized: is(atoms._NET_WM_STATE_HIDDEN),
            corner: screen.origin(),
            process,
            area,
            dialog,
        }))
    }

    fn area(&self, id: xproto::Window) -> Result<Option<Rect>> {
        let Link { x, root, .. } = &self.link;
        let (size, place) = (x.get_geometry(id)?, x.translate_coordinates(id, *root, 0, 0)?);
        let shadow = self.link.numbers(id, self.atoms._GTK_FRAME_EXTENTS)?;
        let [left, right, top, bottom] =
            <[u32; 4]>::try_from(shadow).unwrap_or_default().map(|side| side as u16);
        let found = unless_refused(size.reply())?.zip(unless_refused(place.reply())?);
        Ok(found.map(|(size, place)| Rect {
            x: i32::from(place.dst_x) + i32::from(left),
            y: i32::from(place.dst_y) + i32::from(top),
            width: size.width.saturating_sub(left).saturating_sub(right).into(),
            height: size.height.saturating_sub(top).saturating_sub(bottom).into(),
        }))
    }

    fn text(&self, window: xproto::Window, property: Atom) -> Result<Option<String>> {
        let reply = self.link.x.get_property(false, window, property, AtomEnum::ANY, 0, TEXT_UNITS);
        let reply = unless_refused(reply?.reply())?.filter(|reply| reply.format == 8);
        Ok(reply.map(|reply| decode(reply.type_, &reply.value)))
    }

    fn ask_manager(&self, window: xproto::Window, change: WindowChange) -> Result<()> {
        let atoms = &self.atoms;
        let (across, down) =
            (atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT);
        let (kind, data) = match change {
            WindowChange::Focus => return self.link.activate(window),
            WindowChange::Maximize => {
                (atoms._NET_WM_STATE, [ADD_STATE, across, down, FROM_PAGER, 0])
            }
            WindowChange::Close => (atoms._NET_CLOSE_WINDOW, [CURRENT_TIME, FROM_PAGER, 0, 0, 0]),
        };
        self.link.ask_manager(window, kind, data)
    }
}

/// The text in a property of type `kind`: X defines `STRING` as Latin-1.
pub fn decode(kind: Atom, bytes: &[u8]) -> String {
    if kind == Atom::from(AtomEnum::STRING) {
        bytes.iter().copied().map(char::from).collect()
    } else {
        String::from_utf8_lossy(bytes).into_owned()
    }
}

impl Windows for WindowList {
    fn ids(&mut self) -> deskhand_core::Result<Vec<u64>> {
        let ids = self.link.numbers(self.link.root, self.atoms._NET_CLIENT_LIST)?;
        // Every client is told of each change of the keymap.
        self.link.drop_events()?;
        Ok(ids.into_iter().map(u64::from).collect())
    }

    fn describe(&mut self, id: u64) -> deskhand_core::Result<Option<Window>> {
        Ok(self.window(id as u32)?)
    }

    fn change(&mut self, id: u64, change: WindowChange) -> deskhand_core::Result<()> {
        Ok(self.ask_manager(id as u32, change)?)
    }
}
