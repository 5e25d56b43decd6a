//! The application that is to get some text, and how it takes it.

use std::fs;

use deskhand_core::keys::Key;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, Window};

use crate::{Link, Result, error::unless_refused, procfs::are_busy};

const INSERT: Key = Key::from_keysym(0xff63);
/// How the window classes of terminals end, and of editors in which ctrl+v means something else.
const TERMINAL_CLASSES: [&str; 7] =
    ["term", "terminal", "rxvt", "konsole", "alacritty", "emacs", "gvim"];
const BROWSER_ROLES: [&str; 2] = ["browser", "pop-up"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It pastes on shift+Insert, often from the selection `PRIMARY`.
    Terminal,
    /// It loses keys that the layout lacks, and reads the clipboard in a process of its own.
    Wine,
    /// It cuts a key's character to 16 bits.
    Java,
    /// On ctrl+v Chromium fetches the text even where no field takes it, so it gets shift+Insert.
    Browser,
    Other,
}

#[derive(Clone, Copy)]
pub struct Recipient {
    pub kind: Kind,
    client: u32,
    process: Option<u32>,
}

impl Recipient {
    /// The application of `window`, which has the focus.
    pub fn of(link: &Link, window: Window) -> Result<Self> {
        let class = last_name(link, window, AtomEnum::WM_CLASS)?;
        let role = link.x.intern_atom(false, b"WM_WINDOW_ROLE")?.reply()?.atom;
        let process = link.processes(window)?.pop();
        // AWT gives the focus to a window inside its frame, whatever the application is called.
        let inner_class =
            last_name(link, link.x.get_input_focus()?.reply()?.focus, AtomEnum::WM_CLASS)?;
        let kind = if process.map_or(class.ends_with(".exe"), is_wine) {
            Kind::Wine
        } else if inner_class == "focusproxy" {
            Kind::Java
        } else if BROWSER_ROLES.contains(&last_name(link, window, role)?.as_str()) {
            Kind::Browser
        } else if TERMINAL_CLASSES.iter().any(|end| class.ends_with(end))
            || process.is_some_and(runs_a_terminal)
        {
            Kind::Terminal
        } else {
            Kind::Other
        };
        Ok(Self { kind, client: link.client_of(window), process })
    }

    /// The keys that make it paste.
    pub fn chord(&self) -> Vec<Key> {
        match self.kind {
            Kind::Other => vec![Key::CTRL, Key::from_char('v')],
            // Every layout has these, so no spare key is needed.
            Kind::Terminal | Kind::Wine | Kind::Java | Kind::Browser => vec![Key::SHIFT, INSERT],
        }
    }

    /// Whether any of its threads, or of its children's, is at work.
    pub fn is_busy(&self) -> bool {
        are_busy(self.process.as_slice())
    }

    /// Whether `window` is this application's. Where processes cannot be seen, any window may be.
    pub fn owns(&self, link: &Link, window: Window) -> bool {
        if self.process.is_none() || link.client_of(window) == self.client {
            return true;
        }
        let process = link.processes(window).unwrap_or_default().pop();
        process == self.process || self.kind == Kind::Wine && process.is_some_and(is_wine)
    }
}

/// The last of the names in a property, in lower case.
fn last_name(link: &Link, window: Window, property: impl Into<Atom>) -> Result<String> {
    let reply = link.x.get_property(false, window, property, AtomEnum::STRING, 0, 256)?;
    let names = unless_refused(reply.reply())?.map(|reply| reply.value).unwrap_or_default();
    let names = String::from_utf8_lossy(&names).to_lowercase();
    Ok(names.split_terminator('\0').next_back().unwrap_or_default().into())
}

/// Wine's loader goes by names such as `wine64` and `wine-preloader`.
fn is_wine(process: u32) -> bool {
    let program = fs::read_link(format!("/proc/{process}/exe")).unwrap_or_default();
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    ["wine", "wine64"].contains(&name.trim_end_matches("-preloader"))
}

/// Whether a child of `process` has a terminal that it did not inherit.
fn runs_a_terminal(process: u32) -> bool {
    let terminal_of = |process: &str| {
        let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
        stat.rsplit(')').next()?.split_whitespace().nth(4)?.parse::<i64>().ok()
    };
    let own = terminal_of(&process.to_string());
    let children = fs::read_to_string(format!("/proc/{process}/task/{process}/children"));
    let children = children.unwrap_or_default();
    children.split_whitespace().filter_map(terminal_of).any(|it| it != 0 && Some(it) != own)
}
