//! Text and layouts that are hard to type.

use crate::Layout;

/// Characters that no single layout has.
pub const OFF_THE_LAYOUT: &str = "天气很好 ÉÑÜ Жук 😀";

/// Characters that move between layouts, sit on AltGr or on dead keys, or are on no key at all.
pub const AWKWARD: &str = "aB zy qw 12 a@b.de {x} <y> ^`~'\" |\\ éÉßñ€ aяЖ 天气 😀";

/// Typed, this would leave a field, be indented twice, or be corrected.
pub const CODE: &str = "def f():\n\treturn 1/2\n    teh --oneline \"Жук\" 天气 😀";

/// The layouts of the typing matrix.
pub const LAYOUTS: [Layout; 5] = [
    Layout { caps_lock: true, ..Layout::named("us") },
    Layout::named("de"),
    Layout::named("fr"),
    Layout::named("ru"),
    Layout { group: 1, ..Layout::named("us,ru") },
];

/// This many characters of ASCII, on one line, in which a lost or swapped stretch would show.
pub fn ascii(length: usize) -> String {
    let sentences = (1..).map(|n| format!("{n}: Pack my box with five dozen (60!) liquor jugs. "));
    sentences.flat_map(String::into_bytes).map(char::from).take(length).collect()
}

/// This many CJK characters, all different. Each `set` shares none with the others.
pub fn cjk(length: usize, set: usize) -> String {
    ('\u{4e00}'..).skip(set * length).take(length).collect()
}
