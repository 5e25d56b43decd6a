//! What the Windows binary must do. X input over a wine window counts as a person's.

use rig::{Client, Person, Reply, Value, json, wait_for, wait_until};
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt as _};

use super::{Probe, Wine};

const RED: u32 = 0xff0000;
const GREEN: u32 = 0x00ff00;

pub fn run(wine: &Wine) {
    let doctor = wine.program("deskhand.exe", "doctor").output().expect("wine runs");
    let report = String::from_utf8_lossy(&doctor.stdout);
    assert!(doctor.status.success() && report.contains("independent listener"), "{report}");
    print!("{report}");
    // Its notification has opened wine's tray, which would cover the corner.
    let tray = wait_for("the tray", || wine.display.windows().pop());
    let aside = ConfigureWindowAux::new().x(1050).y(700);
    wine.display.connection().configure_window(tray, &aside).unwrap().check().unwrap();

    let mut scene = Scene {
        other: wine.probe("0 0 300 300"),
        probe: wine.probe("400 100 600 400"),
        server: wine.serve(""),
        person: Person(wine.display),
        wine,
    };
    for (name, check) in [
        ("capture and click", Scene::capture_and_click as fn(&mut _)),
        ("drag and wheel", Scene::drag_and_wheel),
        ("Unicode text", Scene::unicode_text),
        ("ctrl++", Scene::chords),
        ("takeover", Scene::takeover),
        ("focus", Scene::focus),
        ("hotkey", Scene::hotkey),
        ("corner", Scene::corner),
        // Last: under wine, a process that ends with hooks in place cuts off the older ones.
        ("one server at a time", Scene::one_at_a_time),
    ] {
        check(&mut scene);
        println!("ok: {name}");
    }
}

struct Scene<'a> {
    server: Client,
    probe: Probe,
    /// The person's window, in the corner.
    other: Probe,
    person: Person<'a>,
    wine: &'a Wine<'a>,
}

impl Scene<'_> {
    fn call(&mut self, member: &str, arguments: Value) -> Reply {
        self.server.call(&format!("computer_{member}"), arguments)
    }

    /// `cursor_position` is left to `doctor`: soon after a move, wine reports the X pointer instead.
    fn capture_and_click(&mut self) {
        let before = self.call("screenshot", json!({})).ok().picture();
        assert_eq!(before.size(), (1280, 800));
        let edges = [(399, 100), (400, 100), (999, 499), (1000, 499)];
        assert_eq!(edges.map(|(x, y)| before.colour(x, y) == RED), [false, true, true, false]);
        self.call("left_click", json!({"x": 451, "y": 177})).ok();
        assert_eq!(self.call("screenshot", json!({})).ok().picture().colour(900, 400), GREEN);
        self.probe.expect(&["press 51,77", "release 51,77"]);
        self.call("right_click", json!({"x": 999, "y": 499})).ok();
        self.probe.expect(&["right 599,399"]);
    }

    fn drag_and_wheel(&mut self) {
        self.call("left_click_drag", json!({"from_x": 410, "from_y": 110, "x": 700, "y": 300}))
            .ok();
        self.call("scroll", json!({"scroll_direction": "down", "scroll_amount": 2})).ok();
        self.probe.expect(&["press 10,10", "release 300,200", "wheel -120", "wheel -120"]);
    }

    fn unicode_text(&mut self) {
        let text = "天气很好 ÉÑÜ Жук 😀 a+B\tc\r\nd";
        self.call("type", json!({"text": text})).ok();
        let events = self.probe.until("char 100");
        let units = events.iter().filter_map(|event| event.strip_prefix("char ")?.parse().ok());
        let arrived = String::from_utf16_lossy(&units.collect::<Vec<u16>>()) + "d";
        assert_eq!(arrived, text.replace('\n', ""));
    }

    fn chords(&mut self) {
        self.call("key", json!({"text": "ctrl++ Ctrl+A"})).ok();
        // Control, Shift and the key of the plus; then Control and A, which types character 1.
        self.probe.expect(&["down 17", "down 16", "down 187", "up 187", "up 16", "up 17"]);
        self.probe.expect(&["down 17", "down 65", "char 1", "up 65", "up 17"]);
    }

    fn one_at_a_time(&mut self) {
        let error = self.wine.serve("").call("computer_screenshot", json!({})).error();
        assert!(error.contains("another Deskhand"), "{error}");
    }

    fn takeover(&mut self) {
        let hold = self.server.send("computer_hold_key", json!({"text": "shift", "duration": 30}));
        self.probe.expect(&["down 16"]);
        self.person.move_to(500, 200);
        let error = self.server.finish(hold).error();
        assert!(error.contains("took over"), "{error}");
        self.probe.expect(&["up 16"]);

        self.call("screenshot", json!({})).ok();
        let typing = self.server.send("computer_type", json!({"text": "a".repeat(20_000)}));
        self.probe.expect(&["char 97"]);
        self.person.move_to(520, 220);
        let error = self.server.finish(typing).error();
        self.call("screenshot", json!({})).ok();
        self.call("type", json!({"text": "."})).ok();
        let arrived = 1 + self.probe.until("char 46").len();
        assert!(
            error.contains("took over") && error.contains(&format!(" {arrived} of 20000")),
            "{error}"
        );
    }

    fn focus(&mut self) {
        self.call("screenshot", json!({})).ok();
        self.person.click(100, 100);
        self.other.until("release 100,100");
        self.call("type", json!({"text": "z"})).ok();
        self.probe.expect(&["char 122"]);
    }

    fn hotkey(&mut self) {
        self.call("key", json!({"text": "ctrl+alt+shift+k"})).ok();
        self.call("screenshot", json!({})).ok();
        self.person.press("ctrl+alt+shift+k");
        self.expect_stop("hotkey");
    }

    fn corner(&mut self) {
        self.server.close();
        self.server = self.wine.serve("");
        self.call("left_click", json!({"x": 0, "y": 0})).ok();
        self.other.until("release 0,0");
        self.call("screenshot", json!({})).ok();
        self.call("mouse_move", json!({"x": 50, "y": 50})).ok();
        self.person.move_to(0, 0);
        self.expect_stop("corner");
    }

    fn expect_stop(&mut self, how: &str) {
        wait_until("the stop", || self.call("screenshot", json!({})).is_error());
        let error = self.call("left_click", json!({"x": 500, "y": 200})).error();
        assert!(error.contains("kill switch") && error.contains(how), "{error}");
    }
}
