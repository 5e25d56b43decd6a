//! What a desktop's thread publishes about its screen.

use deskhand_picture::Size;

use super::Operator;
use crate::backend::Twin;

/// What other threads may know of an opened screen.
#[derive(Clone)]
pub struct Opened {
    pub name: String,
    pub picture: Size,
    pub twin: Option<Twin>,
}

impl Opened {
    pub fn of(operator: &Operator) -> Self {
        let Operator { parts, scale, .. } = operator;
        Self { name: parts.name.clone(), picture: scale.picture, twin: parts.twin.clone() }
    }
}
