//! AT-SPI's roles and states, by their numbers in `AtspiRole` and `AtspiStateType`.

/// How an object is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It only holds others.
    Group,
    /// It holds others, and hides what lies outside it.
    Viewport,
    /// A menu or window that lies over the rest.
    Popup,
    /// Text on lines of its own.
    Block,
    /// Text that may run within other text.
    Inline,
    Link,
    /// Something to click, known by its name.
    Control,
    /// Text that can be changed.
    Field,
    /// A field whose text is never fetched.
    Password,
    /// One of several options.
    Choice,
    /// A number.
    Gauge,
    /// Of no use to a reader, and neither is what it holds.
    Decoration,
}

#[derive(Clone, Copy, Debug)]
pub struct Role {
    /// What the model reads.
    pub word: &'static str,
    pub kind: Kind,
}

impl Role {
    pub fn from_number(number: u32) -> Self {
        let (word, kind) = match number {
            2 | 101 | 102 => ("alert", Kind::Block),
            7 => ("checkbox", Kind::Control),
            8 | 35 | 45 => ("menuitem", Kind::Control),
            10 | 47 | 57 | 58 => ("header", Kind::Block),
            11 => ("combobox", Kind::Choice),
            26 | 27 => ("image", Kind::Inline),
            29 | 116 | 119 | 120 | 125 | 126 => ("text", Kind::Inline),
            32 | 91 => ("item", Kind::Block),
            33 => ("menu", Kind::Popup),
            37 => ("tab", Kind::Control),
            40 => ("password", Kind::Password),
            41 | 69 => ("", Kind::Popup),
            42 | 103 => ("progress", Kind::Gauge),
            43 | 62 | 129 => ("button", Kind::Control),
            44 => ("radio", Kind::Control),
            48 | 50 => ("", Kind::Decoration),
            49 | 66 | 68 | 82 | 92..=96 => ("", Kind::Viewport),
            51 => ("slider", Kind::Gauge),
            52 => ("spinbutton", Kind::Field),
            56 => ("cell", Kind::Block),
            60 => ("terminal", Kind::Field),
            61 | 77 | 79 => ("entry", Kind::Field),
            83 => ("heading", Kind::Block),
            88 => ("link", Kind::Link),
            130 => ("switch", Kind::Control),
            16 | 19 | 20 | 23 | 28 | 30 | 31 | 34 | 38 | 46 | 53 | 55 | 63 | 65 | 90 | 98 => {
                ("", Kind::Group)
            }
            _ => ("text", Kind::Block),
        };
        Self { word, kind }
    }
}

#[derive(Clone, Copy)]
pub enum State {
    Active = 1,
    Checked = 4,
    Defunct = 6,
    Editable = 7,
    Enabled = 8,
    Expanded = 10,
    Focusable = 11,
    Focused = 12,
    Modal = 16,
    MultiLine = 17,
    Pressed = 20,
    Selected = 23,
    Sensitive = 24,
    Showing = 25,
    Visible = 30,
    ManagesDescendants = 31,
    Indeterminate = 32,
    Required = 33,
    Invalid = 36,
}

#[derive(Clone, Copy, Debug)]
pub struct States(u64);

impl States {
    pub fn from_words([low, high]: [u32; 2]) -> Self {
        Self(u64::from(high) << 32 | u64::from(low))
    }

    pub fn has(self, state: State) -> bool {
        self.0 >> state as u32 & 1 == 1
    }

    /// Those worth telling about an object in `role`.
    pub fn words(self, role: Role) -> Vec<&'static str> {
        let is = |state| self.has(state);
        let toggles = ["checkbox", "radio", "switch"].contains(&role.word);
        let is_text = matches!(role.kind, Kind::Block | Kind::Inline);
        let all = [
            (is(State::Checked), "checked"),
            (toggles && is(State::Indeterminate), "mixed"),
            (toggles && !is(State::Checked) && !is(State::Indeterminate), "unchecked"),
            (is(State::Pressed), "pressed"),
            (is(State::Selected), "selected"),
            (is(State::Expanded), "expanded"),
            (is(State::Required), "required"),
            (is(State::Invalid), "invalid"),
            (!is_text && !is(State::Enabled) && !is(State::Sensitive), "disabled"),
            // Qt calls the current tab focused.
            (is(State::Focused) && role.word != "tab", "focused"),
        ];
        all.into_iter().filter_map(|(holds, word)| holds.then_some(word)).collect()
    }
}
