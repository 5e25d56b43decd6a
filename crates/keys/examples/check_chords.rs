//! Says which chords of a sequence are dangerous, with this crate alone.
//!
//! `cargo run -p deskhand-keys --example check_chords -- Control+A alt+f4`

#![allow(clippy::print_stdout)]

use std::{env, process::ExitCode};

use deskhand_keys::{Dangers, Sequence};

fn main() -> ExitCode {
    let text = env::args().skip(1).collect::<Vec<_>>().join(" ");
    let Ok(sequence) = text.parse::<Sequence>().inspect_err(|error| eprintln!("{error}")) else {
        return ExitCode::FAILURE;
    };
    let dangers = Dangers::default();
    for chord in sequence.chords() {
        match dangers.find(chord.keys()) {
            Some(danger) => println!("{chord} {}", danger.reason()),
            None => println!("{chord} is on no list"),
        }
    }
    ExitCode::SUCCESS
}
