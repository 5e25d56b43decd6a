//! What a reading makes of AT-SPI's roles and states.

pub use atspi_common::{Role as AtspiRole, State};

/// The number of a role that is newer than those in `atspi_common`.
pub const SWITCH: u32 = 130;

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
        use AtspiRole::*;
        let (word, kind) = match AtspiRole::try_from(number).unwrap_or(Unknown) {
            _ if number == SWITCH => ("switch", Kind::Control),
            Alert | Notification | InfoBar => ("alert", Kind::Block),
            CheckBox => ("checkbox", Kind::Control),
            CheckMenuItem | MenuItem | RadioMenuItem => ("menuitem", Kind::Control),
            ColumnHeader | RowHeader | TableColumnHeader | TableRowHeader => {
                ("header", Kind::Block)
            }
            ComboBox => ("combobox", Kind::Choice),
            Icon | Image => ("image", Kind::Inline),
            Label | Static | Subscript | Superscript | ContentDeletion | ContentInsertion => {
                ("text", Kind::Inline)
            }
            ListItem | TreeItem => ("item", Kind::Block),
            Menu => ("menu", Kind::Popup),
            PageTab => ("tab", Kind::Control),
            PasswordText => ("password", Kind::Password),
            PopupMenu | Window => ("", Kind::Popup),
            ProgressBar | LevelBar => ("progress", Kind::Gauge),
            Button | ToggleButton | PushButtonMenu => ("button", Kind::Control),
            RadioButton => ("radio", Kind::Control),
            ScrollBar | Separator => ("", Kind::Decoration),
            ScrollPane | TreeTable | Viewport | DocumentFrame | DocumentSpreadsheet
            | DocumentPresentation | DocumentText | DocumentWeb | DocumentEmail => {
                ("", Kind::Viewport)
            }
            Slider => ("slider", Kind::Gauge),
            SpinButton => ("spinbutton", Kind::Field),
            TableCell => ("cell", Kind::Block),
            Terminal => ("terminal", Kind::Field),
            Text | Editbar | Entry => ("entry", Kind::Field),
            Heading => ("heading", Kind::Block),
            Link => ("link", Kind::Link),
            Dialog | FileChooser | Filler | Frame | InternalFrame | LayeredPane | List
            | MenuBar | PageTabList | RootPane | SplitPane | Table | ToolBar | Tree | TableRow
            | ListBox => ("", Kind::Group),
            _ => ("text", Kind::Block),
        };
        Self { word, kind }
    }
}

/// Unlike `atspi_common::StateSet`, this takes states that are newer than that crate.
#[derive(Clone, Copy, Debug)]
pub struct States(u64);

impl States {
    pub fn from_words([low, high]: [u32; 2]) -> Self {
        Self(u64::from(high) << 32 | u64::from(low))
    }

    pub fn has(self, state: State) -> bool {
        self.0 & state as u64 != 0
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
            (is(State::InvalidEntry), "invalid"),
            (!is_text && !is(State::Enabled) && !is(State::Sensitive), "disabled"),
            // Qt calls the current tab focused.
            (is(State::Focused) && role.word != "tab", "focused"),
        ];
        all.into_iter().filter_map(|(holds, word)| holds.then_some(word)).collect()
    }
}
