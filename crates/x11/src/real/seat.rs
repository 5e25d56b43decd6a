//! The person's side of a display: their keys, their modifiers and the focus.

use std::{collections::VecDeque, io::IoSlice, rc::Rc};

use deskhand_core::{
    ToolError,
    person::{Seat, Window},
    picture::Rect,
};
use x11rb::{
    CURRENT_TIME,
    connection::{Connection, RequestConnection},
    protocol::{
        xkb::{ConnectionExt as _, ID},
        xproto::{
            self, AtomEnum, ConnectionExt as _, InputFocus, KEY_RELEASE_EVENT, KeyButMask, ModMask,
        },
    },
};

use super::ledger::{Ledger, Modifiers, modifiers_request};
use crate::{Area, Link, Result, error::unless_refused};

/// Dialogs of dialogs are followed this far, which also ends a loop of them.
const MAX_NESTING: usize = 8;
/// How many parts of a frame are searched for the window in it.
const MAX_FRAME_PARTS: usize = 128;

pub struct XSeat {
    link: Rc<Link>,
    area: Area,
    set_aside: Modifiers,
}

impl XSeat {
    /// `link` is the one that sends the agent's input.
    pub fn new(link: Rc<Link>, area: Area) -> Self {
        Self { link, area, set_aside: Modifiers::default() }
    }

    fn ledger(&self) -> Result<&Ledger> {
        Ok(self.link.ledger.as_deref().ok_or_else(|| ToolError::unexpected("no ledger"))?)
    }

    fn anything_down(&self, except_left: bool) -> Result<bool> {
        let x = &self.link.x;
        let (keys, pointer) = (x.query_keymap()?, x.query_pointer(self.link.root)?);
        let mut buttons = KeyButMask::BUTTON2 | KeyButMask::BUTTON3;
        if !except_left {
            buttons |= KeyButMask::BUTTON1;
        }
        Ok(keys.reply()?.keys != [0; 32] || pointer.reply()?.mask.intersects(buttons))
    }

    fn focused(&self) -> Result<Option<Window>> {
        let (link, x) = (&self.link, &self.link.x);
        let Some(window) = link.focus_window()? else { return Ok(None) };
        let (size, place) =
            (x.get_geometry(window)?, x.translate_coordinates(window, link.root, 0, 0)?);
        let found = unless_refused(size.reply())?.zip(unless_refused(place.reply())?);
        Ok(found.zip(link.family(Some(window))?).map(|((size, place), family)| {
            let (x, y) = (place.dst_x.into(), place.dst_y.into());
            let rect = Rect { x, y, width: size.width.into(), height: size.height.into() };
            Window { id: window.into(), family, in_sight: self.area.place(rect).is_some() }
        }))
    }

    fn activate(&self, window: xproto::Window) -> Result<()> {
        let link = &self.link;
        if link.window_manager()?.is_some() {
            return link.activate(window);
        }
        link.x.set_input_focus(InputFocus::PARENT, window, CURRENT_TIME)?.ignore_error();
        link.sync()
    }

    fn take_devices(&mut self) -> Result<()> {
        let x = &self.link.x;
        self.ledger()?.books().guardian.check()?;
        let (state, buttons) =
            (x.xkb_get_state(ID::USE_CORE_KBD.into())?, x.get_pointer_mapping()?);
        let (state, buttons) = (state.reply()?, buttons.reply()?.map);
        self.ledger()?.books().buttons = buttons;
        // The keyboard itself deals with Caps Lock, Num Lock and the level locks.
        let sticky = ModMask::SHIFT | ModMask::CONTROL | ModMask::M1 | ModMask::M4;
        self.set_aside =
            Modifiers { locked: state.locked_mods & sticky, latched: state.latched_mods };
        self.ledger()?.owe_modifiers(self.set_aside)?;
        self.set_modifiers(Modifiers::default())?;
        // Applications read keys by the map of the keyboard that was last used. Releasing a key that
        // is not down makes that ours, before any of its spare keys is lent.
        self.link.fake(KEY_RELEASE_EVENT, x.setup().min_keycode, None)?;
        self.link.sync()
    }

    fn return_devices(&mut self) -> Result<()> {
        self.set_modifiers(self.set_aside)?;
        self.set_aside = Modifiers::default();
        self.link.sync()?;
        self.ledger()?.balance()
    }

    fn set_modifiers(&self, to: Modifiers) -> Result<()> {
        if self.set_aside != Modifiers::default() {
            let request = modifiers_request(&self.link, self.set_aside, to)?;
            self.link.x.send_request_without_reply(&[IoSlice::new(&request)], Vec::new())?;
        }
        Ok(())
    }
}

impl Seat for XSeat {
    fn catch_up(&mut self) {
        _ = self.ledger().map(|ledger| ledger.watcher.catch_up());
    }

    fn is_held(&mut self, except_left: bool) -> deskhand_core::Result<bool> {
        Ok(self.anything_down(except_left)?)
    }

    fn focus(&mut self) -> deskhand_core::Result<Option<Window>> {
        Ok(self.focused()?)
    }

    fn under_pointer(&mut self) -> deskhand_core::Result<Option<u64>> {
        Ok(self.link.family_under_pointer()?)
    }

    fn give_focus(&mut self, window: Window) -> deskhand_core::Result<()> {
        Ok(self.activate(window.id as xproto::Window)?)
    }

    fn borrow(&mut self) -> deskhand_core::Result<()> {
        Ok(self.take_devices()?)
    }

    fn hand_back(&mut self) -> deskhand_core::Result<()> {
        Ok(self.return_devices()?)
    }
}

impl Link {
    pub(super) fn focus_window(&self) -> Result<Option<xproto::Window>> {
        Ok(self.focused()?.map(|target| target.window))
    }

    /// A title bar or a border counts as part of the window that it frames.
    pub(super) fn family_under_pointer(&self) -> Result<Option<u64>> {
        let top = self.top_level(self.window_under_pointer()?)?;
        let mut inside = VecDeque::from_iter(top);
        for _ in 0..MAX_FRAME_PARTS {
            let Some(window) = inside.pop_front() else { break };
            if !self.numbers(window, self.atoms.WM_STATE)?.is_empty() {
                return self.family(Some(window));
            }
            let tree = unless_refused(self.x.query_tree(window)?.reply())?;
            inside.extend(tree.into_iter().flat_map(|tree| tree.children).rev());
        }
        self.family(top)
    }

    /// The window that `window` is a dialog of, or else itself.
    pub(super) fn family(&self, window: Option<xproto::Window>) -> Result<Option<u64>> {
        let Some(mut window) = window else { return Ok(None) };
        for _ in 0..MAX_NESTING {
            match self.numbers(window, AtomEnum::WM_TRANSIENT_FOR)?[..] {
                [owner] if owner != x11rb::NONE && owner != self.root => window = owner,
                _ => break,
            }
        }
        Ok(Some(window.into()))
    }
}
