//! What an action does to a desktop. Every policy decides from this, and none from a list of tools.

use std::slice;

use deskhand_keys::Chord;

use crate::geometry::{Place, Point};

/// The effects of one step. There is no default on purpose: each tool states every field, and a new
/// field does not compile until every tool has stated it.
#[derive(Clone, Debug, PartialEq)]
pub struct Effects<'a> {
    /// What it does with the keyboard.
    pub keyboard: KeyboardUse<'a>,
    /// What it does with the pointer.
    pub pointer: PointerUse,
    /// What it changes without the keyboard or the pointer.
    pub changes: Changes,
    /// What it shows the model of the screen.
    pub shows: Shows,
    /// Why it needs approval, apart from its chords, which the gate judges for itself.
    pub risk: Risk,
}

/// What a step does with the keyboard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyboardUse<'a> {
    /// No key goes down.
    None,
    /// It enters text key by key.
    Types,
    /// It enters text as one paste, which not every desktop can do.
    Pastes,
    /// It presses these chords in order.
    Presses(&'a [Chord]),
    /// It holds this chord while it uses the pointer.
    HoldsForPointer(&'a Chord),
}

/// What a step does with the pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PointerUse {
    /// The pointer and its buttons stay as they are.
    None,
    /// It hovers or turns the wheel, which leaves the keyboard focus where it is.
    Hovers(Route),
    /// It presses a button, which gives the window under it the keyboard focus.
    Presses(Route),
    /// It only lets go of a button.
    Releases,
}

/// Where the pointer goes during a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    /// It acts wherever it is, so the step relies on nobody having moved it.
    InPlace,
    /// It goes to these points, which can be checked before anything acts.
    Through(Vec<Point>),
    /// The desktop works out the place when the step runs.
    FoundLater,
}

/// What a step changes without the keyboard or the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    /// It changes nothing in that way.
    Nothing,
    /// It replaces data, such as the clipboard's, and leaves the windows alone.
    Data,
    /// It changes a window, which may move the keyboard focus.
    Window,
    /// It starts a program, whose window takes the keyboard focus.
    Programs,
}

/// What a step shows the model of the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shows {
    /// The model learns nothing of how the screen looks.
    Nothing,
    /// Its result is a picture.
    Picture,
    /// Its result is the text of the focused window.
    WindowText,
    /// A screenshot follows it, unless it is a step of a batch.
    ScreenshotAfter,
}

/// Why a step needs approval. The sentence is shown to the person who is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    /// It is harmless in itself.
    None,
    /// It is dangerous on any desktop.
    Always(&'static str),
    /// It is dangerous only on a person's own desktop.
    OnPersonalDesktop(&'static str),
}

impl<'a> Effects<'a> {
    /// Whether it changes anything, the pointer's place included. Such a step must wait for a
    /// person who is using the desktop.
    pub fn acts(&self) -> bool {
        self.uses_keyboard() || self.uses_pointer() || self.changes != Changes::Nothing
    }

    /// Whether any key goes down, held keys included.
    pub fn uses_keyboard(&self) -> bool {
        self.keyboard != KeyboardUse::None
    }

    /// Whether keys go to the window that has the focus as the step begins.
    pub fn sends_keys_to_focus(&self) -> bool {
        match self.keyboard {
            KeyboardUse::None => false,
            KeyboardUse::Types | KeyboardUse::Pastes | KeyboardUse::Presses(_) => true,
            // Held keys go down before the click, and only modifiers wait for it.
            KeyboardUse::HoldsForPointer(_) => self.holds_more_than_modifiers(),
        }
    }

    /// The chord that it holds while it uses the pointer.
    pub fn held(&self) -> Option<&'a Chord> {
        if let KeyboardUse::HoldsForPointer(chord) = self.keyboard { Some(chord) } else { None }
    }

    /// Whether it holds a key that is no modifier while it uses the pointer, and so presses it.
    pub fn holds_more_than_modifiers(&self) -> bool {
        self.held().is_some_and(|held| held.keys().iter().any(|key| !key.is_modifier()))
    }

    /// Every chord that it presses or holds.
    pub fn chords(&self) -> &'a [Chord] {
        match self.keyboard {
            KeyboardUse::None | KeyboardUse::Types | KeyboardUse::Pastes => &[],
            KeyboardUse::Presses(chords) => chords,
            KeyboardUse::HoldsForPointer(chord) => slice::from_ref(chord),
        }
    }

    /// Whether it moves the pointer, or uses a button or the wheel.
    pub fn uses_pointer(&self) -> bool {
        self.pointer != PointerUse::None
    }

    /// Whether it acts wherever the pointer already is.
    pub fn starts_at_pointer(&self) -> bool {
        self.route() == Some(&Route::InPlace)
    }

    /// The points that it is known to move the pointer to.
    pub fn points(&self) -> &[Point] {
        if let Some(Route::Through(points)) = self.route() { points } else { &[] }
    }

    /// Whether it decides for itself which window has the keyboard focus afterwards.
    pub fn picks_window(&self) -> bool {
        match self.changes {
            Changes::Window | Changes::Programs => true,
            Changes::Nothing | Changes::Data => matches!(self.pointer, PointerUse::Presses(_)),
        }
    }

    fn route(&self) -> Option<&Route> {
        match &self.pointer {
            PointerUse::Hovers(route) | PointerUse::Presses(route) => Some(route),
            PointerUse::None | PointerUse::Releases => None,
        }
    }
}

impl From<Place> for Route {
    fn from(place: Place) -> Self {
        match place {
            Place::Point(point) => Self::Through(vec![point]),
            Place::Pointer => Self::InPlace,
            Place::Centre => Self::FoundLater,
        }
    }
}
