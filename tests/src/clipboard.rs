//! A display's selections, as `xclip` fills and reads them.

use std::{collections::BTreeMap, fs};

use x11rb::{NONE, protocol::xproto::ConnectionExt as _};

use crate::{App, Display, wait_until};

/// `CLIPBOARD` or `PRIMARY` on a display.
#[derive(Clone, Copy)]
pub struct Selection<'a>(pub &'a Display, pub &'static str);

impl<'a> Selection<'a> {
    /// The one that ctrl+c fills.
    pub fn clipboard(display: &'a Display) -> Self {
        Self(display, "CLIPBOARD")
    }

    /// Puts `bytes` there as the form `target`, for as long as the returned program lives.
    pub fn fill(self, target: &str, bytes: &[u8]) -> App {
        let before = self.owner();
        let xclip = App::start(self.0, "xclip", |command, home| {
            fs::write(home.join("contents"), bytes).expect("the file can be written");
            command.args(["-quiet", "-selection", self.1, "-target", target, "contents"]);
        });
        wait_until("xclip to own the selection", || ![before, NONE].contains(&self.owner()));
        xclip
    }

    /// The window that owns it, or `NONE`.
    pub fn owner(self) -> u32 {
        let x = self.0.connection();
        let atom = x.intern_atom(false, self.1.as_bytes()).unwrap().reply().unwrap().atom;
        x.get_selection_owner(atom).unwrap().reply().unwrap().owner
    }

    /// The form `target`, if there is one.
    pub fn form(self, target: &str) -> Option<Vec<u8>> {
        let mut xclip = self.0.command("xclip");
        let output = xclip.args(["-out", "-selection", self.1, "-target", target]).output();
        output.ok().filter(|output| output.status.success()).map(|output| output.stdout)
    }

    /// Its text; empty if it has none.
    pub fn text(self) -> String {
        String::from_utf8_lossy(&self.form("UTF8_STRING").unwrap_or_default()).into_owned()
    }

    /// All its forms, by target.
    pub fn forms(self) -> BTreeMap<String, Vec<u8>> {
        let targets = String::from_utf8(self.form("TARGETS").unwrap_or_default()).expect("names");
        let about_itself = ["TARGETS", "TIMESTAMP", "MULTIPLE", "SAVE_TARGETS"];
        let targets = targets.lines().filter(|target| !about_itself.contains(target));
        targets.filter_map(|target| Some((target.to_owned(), self.form(target)?))).collect()
    }
}
