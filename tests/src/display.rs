//! The rig's own view of an X display, which owes nothing to the server under test.

use std::{
    ffi::OsStr,
    process::{Command, Stdio},
};

use image::RgbImage;
use x11rb::{
    connection::Connection,
    protocol::{
        res::{ClientIdMask, ClientIdSpec, ConnectionExt as _},
        xkb::{self, ConnectionExt as _},
        xproto::{self, AtomEnum, ConnectionExt as _, ImageFormat, ModMask, Window},
        xtest::ConnectionExt as _,
    },
    rust_connection::RustConnection,
};

use crate::{App, PATIENCE, Person, Process, process::Signal, project, wait_until};

/// A window's place on the display.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// The left edge.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

/// A keyboard layout and its lock state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// As `setxkbmap` takes it: `de`, or `us,ru` for two groups.
    pub name: &'static str,
    /// The locked group, from 0.
    pub group: u8,
    /// Whether Caps Lock is on.
    pub caps_lock: bool,
}

impl Layout {
    /// The layout in its first group, with Caps Lock off.
    pub const fn named(name: &'static str) -> Self {
        Self { name, group: 0, caps_lock: false }
    }
}

/// A connection to an X display.
pub struct Display {
    name: String,
    connection: RustConnection,
    root: Window,
    /// What an [`App`] that starts on it gets in its environment, as from a login session.
    pub variables: Vec<(&'static str, String)>,
}

impl Display {
    /// Connects to a display such as `:123`.
    pub fn connect(name: &str) -> Self {
        let (connection, screen) = x11rb::connect(Some(name)).expect("the owner can connect");
        connection.xkb_use_extension(1, 0).unwrap().reply().expect("the display has XKB");
        let root = connection.setup().roots[screen].root;
        Self { name: name.to_owned(), connection, root, variables: Vec::new() }
    }

    /// The value of `DISPLAY`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The root window.
    pub fn root(&self) -> Window {
        self.root
    }

    /// The connection itself.
    pub fn connection(&self) -> &RustConnection {
        &self.connection
    }

    /// A command that has `PATH` and this `DISPLAY`, and no other variable.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = project::bare(program);
        command.env("DISPLAY", &self.name);
        command
    }

    /// Runs a program on the display to its end, and gives its output.
    #[track_caller]
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = self.command(program).args(arguments).output().expect(program);
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Where the pointer is.
    pub fn pointer(&self) -> (i16, i16) {
        let pointer = self.connection.query_pointer(self.root).unwrap().reply().unwrap();
        (pointer.root_x, pointer.root_y)
    }

    /// How many keys and buttons are down.
    pub fn held(&self) -> u32 {
        const BUTTONS: u16 = 0x1f00;
        let keys = self.connection.query_keymap().unwrap().reply().unwrap().keys;
        let mask = self.connection.query_pointer(self.root).unwrap().reply().unwrap().mask;
        let buttons = (u16::from(mask) & BUTTONS).count_ones();
        keys.iter().map(|byte| byte.count_ones()).sum::<u32>() + buttons
    }

    /// The colour of one pixel, as `0xRRGGBB`.
    pub fn colour(&self, x: u32, y: u32) -> u32 {
        let (x, y) = (x as i16, y as i16);
        let request = self.connection.get_image(ImageFormat::Z_PIXMAP, self.root, x, y, 1, 1, !0);
        let pixel = request.unwrap().reply().unwrap().data;
        u32::from_le_bytes([pixel[0], pixel[1], pixel[2], 0])
    }

    /// The whole screen, without the pointer.
    pub fn capture(&self) -> RgbImage {
        let Rect { width, height, .. } = self.rect(self.root);
        let (across, down) = (width as u16, height as u16);
        let request =
            self.connection.get_image(ImageFormat::Z_PIXMAP, self.root, 0, 0, across, down, !0);
        let bgrx = request.unwrap().reply().unwrap().data;
        let rgb = bgrx.chunks_exact(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect();
        RgbImage::from_raw(width, height, rgb).expect("four bytes a pixel")
    }

    /// Clicks through XTEST, with no server in between.
    pub fn click(&self, x: u32, y: u32) {
        for (kind, detail) in [
            (xproto::MOTION_NOTIFY_EVENT, 0),
            (xproto::BUTTON_PRESS_EVENT, 1),
            (xproto::BUTTON_RELEASE_EVENT, 1),
        ] {
            let (x, y) = (x as i16, y as i16);
            self.connection.xtest_fake_input(kind, detail, 0, self.root, x, y, 0).unwrap();
        }
        self.connection.flush().unwrap();
    }

    /// Switches the keyboard layout and its locks.
    pub fn set_layout(&self, layout: Layout) {
        self.run("setxkbmap", &[layout.name]);
        let none = ModMask::default();
        let locks = if layout.caps_lock { ModMask::LOCK } else { none };
        let (keyboard, group) = (xkb::ID::USE_CORE_KBD.into(), layout.group.into());
        self.connection
            .xkb_latch_lock_state(keyboard, ModMask::LOCK, locks, true, group, none, false, 0)
            .unwrap()
            .check()
            .unwrap();
        assert_eq!(self.locks(), (layout.group, layout.caps_lock));
    }

    /// The locked group, and whether Caps Lock is on.
    pub fn locks(&self) -> (u8, bool) {
        let request = self.connection.xkb_get_state(xkb::ID::USE_CORE_KBD.into());
        let state = request.unwrap().reply().unwrap();
        (state.locked_group.into(), state.locked_mods.contains(ModMask::LOCK))
    }

    /// The symbols of every key, one key a line.
    pub fn keymap(&self) -> Vec<String> {
        let source = self.run("xkbcomp", &["-w", "0", "-xkb", &self.name, "-"]);
        let (_, symbols) = source.split_once("xkb_symbols").expect("a symbols section");
        let symbols = symbols.split("xkb_geometry").next().unwrap_or(symbols);
        symbols.split(';').map(|key| key.split_whitespace().collect()).collect()
    }

    /// The windows that the window manager manages.
    pub fn windows(&self) -> Vec<Window> {
        self.root_property("_NET_CLIENT_LIST").unwrap_or_default()
    }

    /// The window that has the keyboard focus.
    pub fn active_window(&self) -> Option<Window> {
        self.root_property("_NET_ACTIVE_WINDOW")?.pop().filter(|&window| window != x11rb::NONE)
    }

    /// The window manager's process.
    pub fn manager(&self) -> u32 {
        let sign = self.root_property("_NET_SUPPORTING_WM_CHECK").and_then(|mut it| it.pop());
        sign.and_then(|window| self.owner(window)).expect("a window manager is running")
    }

    /// The title of the window that has the keyboard focus; empty if there is none.
    pub fn active_title(&self) -> String {
        let title = self.active_window().and_then(|window| self.property(window, "_NET_WM_NAME"));
        title.map(|title| String::from_utf8_lossy(&title.value).into_owned()).unwrap_or_default()
    }

    /// The process that made a window.
    pub fn owner(&self, window: Window) -> Option<u32> {
        let client = ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let reply = self.connection.res_query_client_ids(&[client]).unwrap().reply().ok()?;
        reply.ids.first()?.value.first().copied()
    }

    /// Where a window's contents are, without its frame.
    pub fn rect(&self, window: Window) -> Rect {
        let size = self.connection.get_geometry(window).unwrap().reply().unwrap();
        let request = self.connection.translate_coordinates(window, self.root, 0, 0);
        let origin = request.unwrap().reply().unwrap();
        Rect {
            x: origin.dst_x.try_into().expect("the window is on the screen"),
            y: origin.dst_y.try_into().expect("the window is on the screen"),
            width: size.width.into(),
            height: size.height.into(),
        }
    }

    /// Whether all of a window's contents lie on the screen.
    pub fn is_on_screen(&self, window: Window) -> bool {
        let size = self.connection.get_geometry(window).unwrap().reply().unwrap();
        let request = self.connection.translate_coordinates(window, self.root, 0, 0);
        let (origin, screen) = (request.unwrap().reply().unwrap(), self.rect(self.root));
        let fits = |start: i16, length: u16, limit: u32| {
            u32::try_from(start).is_ok_and(|start| start + u32::from(length) <= limit)
        };
        fits(origin.dst_x, size.width, screen.width)
            && fits(origin.dst_y, size.height, screen.height)
    }

    fn root_property(&self, name: &str) -> Option<Vec<Window>> {
        Some(self.property(self.root, name)?.value32()?.collect())
    }

    fn property(&self, window: Window, name: &str) -> Option<xproto::GetPropertyReply> {
        let atom = self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap();
        let request =
            self.connection.get_property(false, window, atom.atom, AtomEnum::ANY, 0, 1024);
        request.unwrap().reply().ok()
    }
}

/// An Xvfb and a window manager that the rig started, standing in for a user's real screen.
pub struct OwnDisplay {
    /// The connection to it.
    pub display: Display,
    _manager: App,
    _server: Server,
    /// The display that a nested one is shown in.
    outer: Option<(Display, Server)>,
}

impl OwnDisplay {
    /// Starts the display and waits for its window manager.
    pub fn start(width: u32, height: u32) -> Self {
        Self::managed(Server::xvfb(width, height), None)
    }

    /// The same in Xephyr, whose mouse and keyboard a [`person`](Self::person) can use.
    pub fn nested(width: u32, height: u32) -> Self {
        let outer = Server::xvfb(width, height);
        let mut xephyr = outer.0.command("Xephyr");
        xephyr.args(["-no-host-grab", "-screen", &format!("{width}x{height}x24+0+0")]);
        Self::managed(Server::start(&mut xephyr), Some(outer))
    }

    /// The person at a [`nested`](Self::nested) display.
    pub fn person(&self) -> Person<'_> {
        Person(&self.outer.as_ref().expect("a nested display").0)
    }

    fn managed((display, server): (Display, Server), outer: Option<(Display, Server)>) -> Self {
        // Openbox runs its start-up command once it is ready to manage windows.
        let manager = App::start(&display, "openbox", |command, _| {
            command.args(["--startup", "touch ready"]);
        });
        wait_until("the window manager", || manager.home().join("ready").exists());
        Self { display, _manager: manager, _server: server, outer }
    }
}

/// An X server's process.
struct Server(Process);

impl Server {
    fn xvfb(width: u32, height: u32) -> (Display, Self) {
        Self::start(project::bare("Xvfb").args(["-screen", "0", &format!("{width}x{height}x24")]))
    }

    fn start(command: &mut Command) -> (Display, Self) {
        command.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp"]);
        let mut server = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = server.output().read().expect("the server names its display");
        (Display::connect(&format!(":{number}")), Self(server))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Asked politely, it removes its socket. A test may have ended it already.
        if crate::process::is_alive(self.0.id()) {
            self.0.signal_group(Signal::TERM);
            self.0.exit_within(PATIENCE);
        }
    }
}
