//! The display as a [`Backend`].

use std::rc::Rc;

use deskhand_core::{
    Result, ToolError,
    backend::{Backend, Button, Keymap, Parts, Route, Stroke},
    keys::{Chord, Key},
    picture::{DisplayPoint, Frame, Size},
    protocol::Direction,
};
use x11rb::{
    CURRENT_TIME,
    connection::Connection,
    protocol::{
        xproto::{
            BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, MOTION_NOTIFY_EVENT,
            Window,
        },
        xtest::ConnectionExt as _,
    },
};

use crate::{
    Address, Area, Link,
    capture::{self, Capture},
    keyboard::Keyboard,
    signals::{Applications, Scope},
};

/// The screen, pointer and keyboard of an X display.
pub struct Display {
    link: Rc<Link>,
    area: Area,
    capture: Capture,
    keyboard: Keyboard,
    /// The children of the root when the keyboard was last pinned, sorted.
    top_windows: Vec<Window>,
}

/// Opens the whole of a display that is the agent's alone.
pub fn open(address: &Address) -> crate::Result<Parts> {
    Display::on(Link::connect(address)?, Area::default())?.into_parts(address, Scope::AllClients)
}

impl Display {
    pub fn on(link: Link, area: Area) -> crate::Result<Self> {
        let link = Rc::new(link);
        Ok(Self {
            capture: Capture::new(&link)?,
            keyboard: Keyboard::new(link.clone())?,
            top_windows: Vec::new(),
            link,
            area,
        })
    }

    pub fn link(&self) -> Rc<Link> {
        self.link.clone()
    }

    /// Qt gives keys to a dialog from the moment that it is mapped, which is before the window manager
    /// has focused or listed it. By then the manager has made its frame, so any change among the
    /// root's children calls for another look.
    fn route_holds(&mut self, route: Route) -> crate::Result<bool> {
        let tree = self.link.x.query_tree(self.link.root)?;
        let keys_take_it = self.link.keys_take(route)?;
        let mut top_windows = tree.reply()?.children;
        top_windows.sort_unstable();
        let is_unchanged = top_windows == self.top_windows;
        self.top_windows = top_windows;
        Ok(keys_take_it && is_unchanged)
    }

    /// Adds its name, and the signals of the applications in `scope`.
    pub fn into_parts(self, address: &Address, scope: Scope) -> crate::Result<Parts> {
        let applications = Applications::watch(address, scope, self.area.clone())?;
        let mut parts = Parts::new(format!("DISPLAY={}", address.display), self);
        parts.signals = Some(Box::new(applications));
        Ok(parts)
    }
}

impl Link {
    /// Queues one input event: a key, a button, or a move to `at`.
    pub(crate) fn fake(&self, kind: u8, detail: u8, at: Option<DisplayPoint>) -> crate::Result<()> {
        let detail = self.ledger.as_ref().map_or(Ok(detail), |it| it.event(kind, detail, at))?;
        let (x, y) = at.map_or((0, 0), |at| (at.x as i16, at.y as i16));
        self.x.xtest_fake_input(kind, detail, CURRENT_TIME, self.root, x, y, 0)?;
        Ok(())
    }
}

impl Backend for Display {
    fn size(&mut self) -> Result<Size> {
        let area = self.area.measure(&self.link)?;
        Ok(Size::new(area.width, area.height))
    }

    fn capture(&mut self) -> Result<Frame<'_>> {
        Ok(self.capture.frame(&self.link, &self.area)?)
    }

    fn pointer(&mut self) -> Result<DisplayPoint> {
        let (at, origin) = (capture::pointer_position(&self.link)?, self.area.origin());
        Ok(DisplayPoint { x: at.x - origin.x, y: at.y - origin.y })
    }

    fn move_pointer(&mut self, to: DisplayPoint) -> Result<()> {
        let origin = self.area.origin();
        let on_root = DisplayPoint { x: to.x + origin.x, y: to.y + origin.y };
        self.link.fake(MOTION_NOTIFY_EVENT, 0, Some(on_root))?;
        if self.pointer()? != to {
            let why = "the pointer did not arrive: an application has confined or frozen it";
            return Err(ToolError::new(why));
        }
        Ok(())
    }

    fn button(&mut self, button: Button, stroke: Stroke) -> Result<()> {
        let kind = if stroke == Stroke::Press { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT };
        let number = match button {
            Button::Left => 1,
            Button::Middle => 2,
            Button::Right => 3,
        };
        self.link.fake(kind, number, None)?;
        Ok(self.link.sync()?)
    }

    fn wheel(&mut self, direction: Direction) -> Result<()> {
        let number = match direction {
            Direction::Up => 4,
            Direction::Down => 5,
            Direction::Left => 6,
            Direction::Right => 7,
        };
        self.link.fake(BUTTON_PRESS_EVENT, number, None)?;
        self.link.fake(BUTTON_RELEASE_EVENT, number, None)?;
        Ok(self.link.sync()?)
    }

    fn key(&mut self, key: Key, stroke: Stroke) -> Result<()> {
        match stroke {
            Stroke::Press => self.keyboard.press(key)?,
            Stroke::Release => self.keyboard.release(key)?,
        }
        Ok(self.link.sync()?)
    }

    fn type_text(&mut self, text: &[char]) -> Result<()> {
        for key in text.iter().map(|&c| Key::from_char(c)) {
            self.keyboard.press(key)?;
            self.keyboard.release(key)?;
        }
        Ok(self.link.sync()?)
    }

    /// While the server is grabbed it serves no other client, so none can move the focus or take
    /// the keyboard; and it delivers each of our keys before it reads our next request.
    fn pin_keyboard(&mut self, route: Route) -> Result<bool> {
        self.link.x.grab_server().map_err(crate::Error::from)?;
        let holds = self.route_holds(route);
        if !matches!(holds, Ok(true)) {
            self.unpin_keyboard()?;
        }
        Ok(holds?)
    }

    fn unpin_keyboard(&mut self) -> Result<()> {
        let x = &self.link.x;
        Ok(x.ungrab_server().and_then(|_| x.flush()).map_err(crate::Error::from)?)
    }

    fn keys_pressed(&mut self, chord: &Chord) -> Result<Vec<Key>> {
        self.keyboard.refresh()?;
        Ok(chord.keys().iter().flat_map(|&key| self.keyboard.meanings(key)).collect())
    }

    fn keymap(&mut self) -> Option<&mut dyn Keymap> {
        Some(&mut self.keyboard)
    }
}
