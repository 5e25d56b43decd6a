//! Where in its application an object is.

use deskhand_core::backend::ControlKind;

use crate::{
    bus::{Bus, Object},
    vocabulary::{AtspiRole, Role, SWITCH},
};

/// A parent can be its own ancestor in a broken tree.
const MAX_DEPTH: usize = 200;

pub const DIALOGS: [u32; 5] = [
    AtspiRole::Alert as u32,
    AtspiRole::ColorChooser as u32,
    DIALOG,
    AtspiRole::FileChooser as u32,
    AtspiRole::FontChooser as u32,
];
const MENUS: [u32; 2] = [AtspiRole::Menu as u32, AtspiRole::PopupMenu as u32];
const MENU_BAR: u32 = AtspiRole::MenuBar as u32;
const BUTTONS: [u32; 7] = [
    AtspiRole::CheckBox as u32,
    AtspiRole::Button as u32,
    AtspiRole::RadioButton as u32,
    AtspiRole::ToggleButton as u32,
    AtspiRole::Link as u32,
    AtspiRole::PushButtonMenu as u32,
    SWITCH,
];
const COMBO_BOX: u32 = AtspiRole::ComboBox as u32;
const DIALOG: u32 = AtspiRole::Dialog as u32;
const FRAME: u32 = AtspiRole::Frame as u32;
const INTERNAL_FRAME: u32 = AtspiRole::InternalFrame as u32;
const PANEL: u32 = AtspiRole::Panel as u32;
const APPLICATION: u32 = AtspiRole::Application as u32;
const WEB_PAGE: u32 = AtspiRole::DocumentWeb as u32;

/// An object and its ancestors, each with its role.
#[derive(Clone)]
pub struct Place {
    pub object: Object,
    role: u32,
    /// The nearest first.
    ancestors: Vec<(Object, u32)>,
}

impl Place {
    /// `None` if the object has gone.
    pub async fn of(bus: &Bus, object: &Object) -> Option<Self> {
        let (role, mut next) = tokio::join!(bus.role_number(object), bus.parent(object));
        let mut place = Self { object: object.clone(), role: role?, ancestors: Vec::new() };
        while let Some(object) = next.take().filter(|_| place.ancestors.len() < MAX_DEPTH) {
            let (role, parent) = tokio::join!(bus.role_number(&object), bus.parent(&object));
            let Some(role) = role.filter(|&role| role != APPLICATION) else { break };
            // Firefox's prompt is a document in a frame, and at first has no role of its own.
            if let (INTERNAL_FRAME, Some((_, inner @ PANEL))) = (role, place.ancestors.last_mut()) {
                *inner = DIALOG;
            }
            place.ancestors.push((object, role));
            next = parent;
        }
        Some(place)
    }

    /// The dialogs that it is or is in, the nearest first.
    pub fn dialogs(&self) -> impl Iterator<Item = &Object> {
        self.line().filter(|(_, role)| DIALOGS.contains(role)).map(|(object, _)| object)
    }

    pub fn is_in_page(&self) -> bool {
        self.is_in(&[WEB_PAGE])
    }

    pub fn is_frame(&self) -> bool {
        self.role == FRAME
    }

    pub fn may_be_menu(role: u32) -> bool {
        MENUS.contains(&role)
    }

    /// A combo box has its options in a menu too.
    pub fn is_command_menu(&self) -> bool {
        MENUS.contains(&self.role) && !self.is_in(&[COMBO_BOX])
    }

    pub fn word(&self) -> &'static str {
        Some(Role::from_number(self.role).word).filter(|word| !word.is_empty()).unwrap_or("control")
    }

    pub fn kind(&self) -> ControlKind {
        if self.is_in(&[COMBO_BOX]) {
            ControlKind::Other
        } else if self.is_in(&MENUS) || self.is_in(&[MENU_BAR]) {
            ControlKind::Menu
        } else if BUTTONS.contains(&self.role) {
            ControlKind::Button
        } else {
            ControlKind::Other
        }
    }

    fn is_in(&self, roles: &[u32]) -> bool {
        self.line().any(|(_, role)| roles.contains(&role))
    }

    fn line(&self) -> impl Iterator<Item = (&Object, u32)> {
        let ancestors = self.ancestors.iter().map(|(object, role)| (object, *role));
        [(&self.object, self.role)].into_iter().chain(ancestors)
    }
}
