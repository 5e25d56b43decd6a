//! What a desktop's thread tells other threads about its screen.

use std::sync::Mutex;

use deskhand_picture::Size;

use super::Operator;
use crate::{backend::Twin, lock, person::SharedTakeover};

#[derive(Default)]
pub struct Published {
    screen: Mutex<Option<OpenScreen>>,
    /// It outlasts the screen, because the live view's buttons do.
    takeover: Mutex<Option<SharedTakeover>>,
}

#[derive(Clone)]
pub struct OpenScreen {
    pub name: String,
    pub picture: Size,
    pub twin: Option<Twin>,
}

impl Published {
    /// `None` says that no screen is open.
    pub fn update(&self, operator: Option<&Operator>) {
        let Some(Operator { parts, scale, .. }) = operator else {
            *lock(&self.screen) = None;
            return;
        };
        let (name, twin) = (parts.name.clone(), parts.twin.clone());
        *lock(&self.screen) = Some(OpenScreen { name, picture: scale.picture, twin });
        if parts.seat.is_some() {
            *lock(&self.takeover) = Some(parts.takeover.clone());
        }
    }

    pub fn screen(&self) -> Option<OpenScreen> {
        lock(&self.screen).clone()
    }

    /// `None` until a screen that is shared with a person has been opened.
    pub fn takeover(&self) -> Option<SharedTakeover> {
        lock(&self.takeover).clone()
    }
}
