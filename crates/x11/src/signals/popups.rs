//! Menus and lists that lie over the windows, where no window manager lists them.

use deskhand_core::{
    backend::{Popup, PopupKind},
    picture::Rect,
};
use x11rb::{
    CURRENT_TIME, NONE,
    protocol::{
        Event,
        xproto::{ConnectionExt as _, EventMask, GrabMode, GrabStatus, MapState, Window},
    },
};

use super::grabs::Grab;
use crate::{Link, Result, error::unless_refused};

/// The children of the root that show and bypass the window manager. Mostly there are none, and
/// then asking about them costs nothing.
#[derive(Clone, Default)]
pub struct Unmanaged(Vec<Window>);

impl Unmanaged {
    /// Those that show already.
    pub fn find(link: &Link) -> Result<Self> {
        let children = link.x.query_tree(link.root)?.reply()?.children;
        let asked: Vec<_> = children.iter().map(|&it| link.x.get_window_attributes(it)).collect();
        let mut found = Vec::new();
        for (window, asked) in children.into_iter().zip(asked) {
            let attributes = unless_refused(asked?.reply())?;
            if attributes
                .is_some_and(|it| it.override_redirect && it.map_state == MapState::VIEWABLE)
            {
                found.push(window);
            }
        }
        Ok(Self(found))
    }

    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::MapNotify(map) if map.override_redirect => self.0.push(map.window),
            Event::UnmapNotify(unmap) => self.0.retain(|&window| window != unmap.window),
            _ => {}
        }
    }

    /// Those that take input. Tooltips, notifications and other applications' panels do not.
    pub fn popups(&self, link: &Link) -> Result<Vec<Popup>> {
        let mut popups = Vec::new();
        for &window in &self.0 {
            if let Some(kind) = kind_of(link, window)?
                && let Some(at) = unless_refused(link.x.get_geometry(window)?.reply())?
            {
                let (width, height) = (at.width.into(), at.height.into());
                popups.push(Popup {
                    area: Rect { x: at.x.into(), y: at.y.into(), width, height },
                    kind,
                });
            }
        }
        Ok(popups)
    }
}

/// GTK and Qt give a menu a type of its own, and grab the keyboard for it. Chromium gives menus and
/// lists of options one type, but keeps only menus above. Firefox makes no difference at all.
fn kind_of(link: &Link, window: Window) -> Result<Option<PopupKind>> {
    let atoms = &link.atoms;
    let types = link.numbers(window, atoms._NET_WM_WINDOW_TYPE)?;
    let is = |kind| types.contains(&kind);
    let is_popup_menu =
        is(atoms._NET_WM_WINDOW_TYPE_POPUP_MENU) || is(atoms._NET_WM_WINDOW_TYPE_DROPDOWN_MENU);
    let is_menu = is(atoms._NET_WM_WINDOW_TYPE_MENU);
    let is_list = is(atoms._NET_WM_WINDOW_TYPE_COMBO);
    if !is_popup_menu && !is_menu && !is_list {
        return Ok(None);
    }
    let focus = link.x.get_input_focus()?.reply()?.focus;
    if link.client_of(window) != link.client_of(focus) && !pointer_is_grabbed(link)? {
        return Ok(None);
    }
    if is_list {
        return Ok(Some(PopupKind::List));
    }
    let is_sure = if is_popup_menu {
        Grab::exists(link)?
    } else {
        link.numbers(window, atoms._NET_WM_STATE)?.contains(&atoms._NET_WM_STATE_ABOVE)
    };
    Ok(Some(if is_sure { PopupKind::Menu } else { PopupKind::MenuOrList }))
}

/// As with the keyboard, a grab of an unmapped window fails, and the reason tells.
fn pointer_is_grabbed(link: &Link) -> Result<bool> {
    let (events, mode) = (EventMask::NO_EVENT, GrabMode::ASYNC);
    let probe =
        link.x.grab_pointer(false, link.window, events, mode, mode, NONE, NONE, CURRENT_TIME)?;
    Ok(probe.reply()?.status == GrabStatus::ALREADY_GRABBED)
}
