//! Pages for a [`Browser`](crate::Browser). Each file says what its scripts offer.

/// Six one-digit boxes that pass the focus on from a timer.
pub const CODE_BOXES: &str = include_str!("../pages/code-boxes.html");
/// A page of documentation, which can change all over or in one line.
pub const DOCS: &str = include_str!("../pages/docs.html");
/// A panel that takes its next colour when clicked: at once, after some work, or in a fade.
pub const PANEL: &str = include_str!("../pages/panel.html");
/// A picture with the detail and grain of a photograph, filling the screen.
pub const PHOTO: &str = include_str!("../pages/photo.html");
/// Records clicks, and has an item to drag and room to scroll.
pub const POINTER: &str = include_str!("../pages/pointer.html");
/// The page of a [`Form`](crate::Form).
pub const QUESTION: &str = include_str!("../pages/question.html");
/// A name, a password, a text area and a button.
pub const SIGN_IN: &str = include_str!("../pages/sign-in.html");
/// One text area, which has the focus.
pub const TEXT: &str = include_str!("../pages/text.html");

/// The colour of [`PANEL`] after this many clicks.
pub fn panel_colour(clicks: u32) -> u32 {
    [0xcc2200, 0x22aa44, 0x2244cc][clicks as usize % 3]
}

/// A point on [`PANEL`] for this click, away from the last few so that none is a double click.
pub fn panel_point(click: u32) -> (u32, u32) {
    (200 + click % 16 * 50, 600)
}
