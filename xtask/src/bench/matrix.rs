//! Exact typing in each application under each layout, in the worst conditions.

use std::time::Duration;

use rig::{
    Process, Setup, TextField, Toolkit,
    samples::{self, AWKWARD, LAYOUTS},
};

use super::{Options, report::Table};

const APPLICATIONS: [(&str, Toolkit); 4] = [
    ("xterm", Toolkit::Xterm),
    ("Tk", Toolkit::Tk),
    ("Mousepad (GTK)", Toolkit::Gtk),
    ("Chromium", Toolkit::Chromium),
];
const LAYOUT_NAMES: [&str; LAYOUTS.len()] = ["us, Caps Lock on", "de", "fr", "ru", "us+ru, in ru"];

pub fn measure(options: &Options) -> Table {
    let mut table = Table::new(
        "The typing matrix",
        "Deskhand types a line of ASCII, accented, Cyrillic and emoji characters and 100 distinct CJK \
         characters, under four CPU hogs. At the first keymap change the application is stopped for a \
         second. A cell counts the places at which the application's text differs.",
        &[&["application"][..], &LAYOUT_NAMES].concat(),
    );
    let applications = &APPLICATIONS[..options.rounds(APPLICATIONS.len())];
    for &(name, toolkit) in applications {
        let mut session = Setup::new().start();
        let mut field = TextField::open(toolkit, session.display());
        let _hogs = [(); 4].map(|()| Process::hog());
        let mut cells = vec![name.to_owned()];
        for (set, layout) in LAYOUTS.into_iter().enumerate() {
            session.display().set_layout(layout);
            let text = format!("{AWKWARD}{}", samples::cjk(100, set));
            let failed = field.type_with_a_stall(&mut session, &text).is_error();
            let arrived = field.arrived(&mut session, &text, Duration::from_secs(10));
            let right = text.chars().zip(arrived.chars()).filter(|(a, b)| a == b).count();
            let wrong = text.chars().count().max(arrived.chars().count()) - right;
            cells.push(format!("{wrong} wrong{}", if failed { ", call failed" } else { "" }));
            if wrong > 0 || failed {
                table.faults.push(format!("typing into {name} under {}", layout.name));
            }
        }
        table.row(cells);
    }
    table
}
