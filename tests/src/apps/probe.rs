use std::{
    cell::RefCell,
    fs,
    io::Write,
    process::{ChildStdin, Stdio},
};

use crate::{App, Display, Lines, PATIENCE, poll, wait_eq, wait_until};

/// A white Tk text widget that fills the screen and records its input.
///
/// Events read `press 1 at 300,200 x2 ctrl shift` (button, place, click count if above one, held
/// keys), `release 1 at 300,200`, `+Return` and `-Return`.
pub struct Probe {
    /// The Tk interpreter.
    pub app: App,
    pipes: RefCell<(ChildStdin, Lines)>,
}

impl Probe {
    /// Opens the probe and waits until it covers the screen and has the focus.
    pub fn open(display: &Display) -> Self {
        let mut app = App::open(display, "wish", |command, home| {
            fs::write(home.join("probe.tcl"), include_str!("probe.tcl")).expect("the script");
            command.arg("probe.tcl").stdin(Stdio::piped()).stdout(Stdio::piped());
        });
        let pipes = RefCell::new((app.process.input(), app.process.output()));
        let probe = Self { app, pipes };
        let ready = r#"expr {[focus] eq ".text" && [winfo width .text] == [winfo screenwidth .]}"#;
        wait_until("the probe to fill the screen", || {
            probe.eval(ready) == "1" && display.colour(50, 50) == 0xffffff
        });
        probe
    }

    /// Runs one line of Tcl and gives its value.
    pub fn eval(&self, script: &str) -> String {
        let (input, output) = &mut *self.pipes.borrow_mut();
        input.write_all(format!("{script}\n").as_bytes()).expect("the probe is running");
        let line = output.read().unwrap_or_else(|| panic!("the probe failed on: {script}"));
        let bytes = base64_simd::STANDARD.decode_to_vec(line).expect("base64");
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The events since the last [`expect`](Self::expect).
    pub fn events(&self) -> Vec<String> {
        self.eval(r"join $events \n").lines().map(str::to_owned).collect()
    }

    /// Waits for exactly these events, then forgets them. Gives their X times in milliseconds.
    #[track_caller]
    pub fn expect(&self, events: &[&str]) -> Vec<u32> {
        poll(PATIENCE, || (self.events().len() >= events.len()).then_some(()));
        assert_eq!(self.events(), events);
        let times = self.eval("lindex [list $times [set times {}] [set events {}]] 0");
        times.split_whitespace().map(|time| time.parse::<i64>().expect("a time") as u32).collect()
    }

    /// Waits until the last motion that the probe saw ended here.
    #[track_caller]
    pub fn expect_pointer(&self, x: u32, y: u32) {
        wait_eq(format!("{x},{y}"), || self.eval("set pointer"));
    }

    /// The text in the widget.
    pub fn text(&self) -> String {
        self.eval(".text get 1.0 end-1c")
    }

    /// Draws a square of one colour (`0xRRGGBB`). Clicks on it are recorded like any others.
    pub fn mark(&self, x: u32, y: u32, side: u32, colour: u32) {
        self.eval(&format!(
            "set mark [frame .mark[incr marks] -background #{colour:06x}]; bindtags $mark Probe; \
             place $mark -x {x} -y {y} -width {side} -height {side}; update; winfo pointerxy ."
        ));
    }
}
