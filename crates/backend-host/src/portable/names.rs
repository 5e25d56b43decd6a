//! Keys that have a name and no character.

use deskhand_core::keys::Key;

/// The system's codes for one keystroke.
pub struct Codes {
    /// Those that the layout needs held.
    pub modifiers: Vec<u16>,
    pub code: u16,
}

/// A system's keys by their X names. Where two have one code, the first is its usual name.
pub type Table = &'static [(&'static str, u16)];

pub fn code_of_name(table: Table, key: Key) -> Option<u16> {
    table
        .iter()
        .find(|(name, _)| name.parse().is_ok_and(|it: Key| it == key))
        .map(|(_, code)| *code)
}

pub fn names_of_code(table: Table, code: u16) -> Vec<Key> {
    table.iter().filter(|(_, it)| *it == code).filter_map(|(name, _)| name.parse().ok()).collect()
}
