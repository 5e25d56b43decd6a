//! Stopping keys inside an application, which alone knows where it will put them.

/// Follows the keyboard focus from control to control, and has applications ask before they handle
/// a key.
///
/// The system can only see to it that a key reaches the right window. GTK then hands it to a modal
/// dialog that has opened while the key was queued, and a browser's own prompt is no window at all.
/// Nothing here fails: an application that tells nothing is simply not heard.
pub trait KeyFilter {
    /// Begins to follow the focus, unless that has begun. It does not wait.
    fn follow(&mut self);

    /// Notes that the model has seen the dialog that has the focus now, if one does.
    fn mark_seen(&mut self);

    /// From now on, withholds the keys that `process` is about to handle once a dialog or a menu
    /// other than the present one has taken its keyboard. `in_dialog` says that the focused window
    /// is itself a dialog.
    fn start(&mut self, process: u32, in_dialog: bool);

    /// What has happened since the start.
    fn report(&mut self) -> Filtered;

    /// Lets all keys pass again.
    fn stop(&mut self);
}

/// What a [`KeyFilter`] has found.
#[derive(Clone, Debug, Default)]
pub struct Filtered {
    /// Whether the application has asked about a key, so that later keys are sure to be filtered.
    pub asks: bool,
    /// The control that has the focus, if the application has told.
    pub control: Option<Control>,
    /// What has taken the keyboard.
    pub intruder: Option<Intruder>,
    /// How many keys were withheld since then, not counting modifiers.
    pub withheld: usize,
    /// Whether every key before those is sure to have arrived.
    pub exact: bool,
}

/// Something that has taken the keyboard within an application.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Intruder {
    /// A dialog, with its untrusted title. It has none while it is still opening.
    Dialog(Option<String>),
    /// A menu.
    Menu,
}

/// The control that has the keyboard focus. Its texts are the application's, and untrusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Control {
    /// Tells it from other controls.
    pub id: String,
    /// What it is, such as `entry`.
    pub role: &'static str,
    /// Its label.
    pub name: String,
    /// What it does with keys.
    pub kind: ControlKind,
    /// The title of the dialog that it is in, unless the model had seen that dialog by the start.
    pub unseen_dialog: Option<String>,
}

/// What a control does with keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControlKind {
    /// A space or Return presses it.
    Button,
    /// It is a menu of commands, or part of one.
    Menu,
    /// Anything else, such as a field or a list of options.
    Other,
}
