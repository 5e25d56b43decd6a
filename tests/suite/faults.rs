//! Something dies or freezes in the middle of each kind of action.
//!
//! Whatever it is, the call ends in bounded time, claims no input that went nowhere, and leaves
//! nothing pressed and the desktop usable.

use std::{
    thread,
    time::{Duration, Instant},
};

use rig::{
    Display, Probe, Reply, Session, Setup, Value, json,
    process::{self, Signal},
    wait_eq, wait_until,
};
use x11rb::{
    CURRENT_TIME,
    protocol::xproto::{ConnectionExt, GrabMode, GrabStatus},
};

/// Far above the sum of the server's own limits, and below the rig's patience.
const BOUND: Duration = Duration::from_secs(40);

/// One call of each kind that takes more than a moment. The first three wait for the application
/// again and again.
fn long_calls() -> [(&'static str, Value); 5] {
    let drag = json!({"from_x": 100, "from_y": 100, "x": 500, "y": 300, "modifiers": "shift"});
    [
        ("type", json!({"text": "aB天".repeat(200)})),
        ("key", json!({"text": "a shift+b", "repeat": 3})),
        ("left_click_drag", drag),
        ("scroll", json!({"scroll_direction": "up", "scroll_amount": 10, "modifiers": "ctrl"})),
        ("hold_key", json!({"text": "shift", "duration": 1})),
    ]
}

struct Scene {
    session: Session,
    probe: Probe,
}

impl Scene {
    fn new() -> Self {
        let mut session = Setup::new().size(640, 480).start();
        let probe = Probe::open(session.display());
        Self { session, probe }
    }

    fn pid_of(&self, program: &str) -> u32 {
        let mut family = process::descendants(self.session.client.pid())
            .into_iter()
            .chain([self.probe.app.pid()]);
        family.find(|&pid| process::name(pid) == program).expect(program)
    }

    /// Makes a call. The probe signals `program` as it handles the first input, so the call cannot
    /// be over by then.
    fn interrupt(&mut self, (tool, input): (&str, Value), program: &str, signal: &str) -> Reply {
        let victim = self.pid_of(program);
        self.probe.eval(&format!(
            "proc hit args {{proc hit args {{}}; exec sh -c {{kill -{signal} {victim}}}}}; trace add variable events write hit"
        ));
        let start = Instant::now();
        let reply = self.session.call(tool, input);
        assert!(start.elapsed() < BOUND, "{tool} took {:?}", start.elapsed());
        reply
    }

    fn assert_usable(&mut self) {
        let display = self.session.display();
        wait_eq(0, || display.held());
        self.session.click(20, 20);
        self.session.type_text("#é");
        wait_until("text to arrive again", || self.probe.text().contains("#é"));
    }
}

/// The scenes mostly sleep, so they share the time.
fn during_each(calls: usize, check: impl Fn(Scene, (&'static str, Value)) + Sync) {
    thread::scope(|scope| {
        for call in long_calls().into_iter().take(calls) {
            scope.spawn(|| check(Scene::new(), call));
        }
    });
}

#[test]
fn the_display_is_killed() {
    during_each(5, |mut scene, call| {
        let message = scene.interrupt(call, "Xvfb", "KILL").error();
        assert!(message.contains("new desktop"), "{message}");
        assert_eq!(scene.session.screenshot().size(), (640, 480));
    });
}

#[test]
fn the_application_is_killed() {
    during_each(5, |mut scene, call| {
        let message = scene.interrupt(call, "wish", "KILL").error();
        let causes = ["the application ended", "the window closed"];
        assert!(causes.iter().any(|cause| message.contains(cause)), "{message}");
        scene.probe = Probe::open(scene.session.display());
        scene.assert_usable();
    });
}

#[test]
fn the_window_manager_is_killed_and_replaced() {
    let mut scene = Scene::new();
    let text = "aB天".repeat(40);
    let reply = scene.interrupt(("type", json!({"text": text})), "openbox", "KILL");
    if reply.is_error() {
        // The windows lose their frames, and for a moment the focus. Nothing else may go wrong.
        let message = reply.text();
        assert!(message.contains("keyboard focus"), "{message}");
        let (before, _) = message.split_once(" of 120 characters were sent").expect(&message);
        let sent: usize = before.rsplit(' ').next().unwrap().parse().expect(&message);
        let (claimed, received) = (String::from_iter(text.chars().take(sent)), scene.probe.text());
        assert!(claimed.starts_with(&received), "{received:?} arrived after: {message}");
    } else {
        assert_eq!(scene.probe.text(), text)
    }
    scene.assert_usable();
    scene.pid_of("openbox");
}

fn freezing_is_reported(calls: usize, program: &str) {
    during_each(calls, |mut scene, call| {
        let text = scene.interrupt(call, program, "STOP").text();
        assert!(text.contains("responding"), "{text}");
        process::signal(scene.pid_of(program), Signal::CONT);
        scene.assert_usable();
    });
}

#[test]
fn the_display_is_stopped() {
    freezing_is_reported(5, "Xvfb");
}

#[test]
fn the_window_manager_is_stopped() {
    freezing_is_reported(3, "openbox");
}

#[test]
fn the_application_is_stopped() {
    freezing_is_reported(5, "wish");
}

#[test]
fn a_click_and_a_look_at_a_stopped_application_say_so() {
    let mut scene = Scene::new();
    scene.probe.app.stop();
    for (tool, input) in [("left_click", json!({"x": 90, "y": 90})), ("screenshot", json!({}))] {
        let text = scene.session.call(tool, input).text();
        assert!(text.contains("not responding"), "{tool}: {text}");
    }
    scene.probe.app.resume();
    scene.probe.expect(&["press 1 at 90,90", "release 1 at 90,90"]);
}

#[test]
fn text_is_refused_while_another_client_has_grabbed_the_keyboard() {
    let mut scene = Scene::new();
    let grabber = Display::connect(scene.session.display().name());
    let (x, mode) = (grabber.connection(), GrabMode::ASYNC);
    let grab = x.grab_keyboard(false, grabber.root(), CURRENT_TIME, mode, mode).unwrap();
    assert_eq!(grab.reply().unwrap().status, GrabStatus::SUCCESS);
    let message = scene.session.error("type", json!({"text": "lost"}));
    assert!(message.contains("grabbed the keyboard"), "{message}");
    assert!(scene.session.ok("key", json!({"text": "Escape"})).text().contains("grabbed"));

    x.ungrab_keyboard(CURRENT_TIME).unwrap().check().unwrap();
    scene.assert_usable();
    assert_eq!(scene.probe.text(), "#é");
}

#[test]
fn a_grabbed_server_fails_calls_until_it_is_let_go() {
    let mut scene = Scene::new();
    let grabber = Display::connect(scene.session.display().name());
    grabber.connection().grab_server().unwrap().check().unwrap();
    for (tool, input) in [("screenshot", json!({})), ("type", json!({"text": "lost"}))] {
        let message = scene.session.error(tool, input);
        assert!(message.contains("not responding"), "{message}");
    }
    grabber.connection().ungrab_server().unwrap().check().unwrap();
    scene.assert_usable();
    assert_eq!(scene.session.screenshot().colour(300, 300), 0xffffff);
}

#[test]
fn after_a_resize_points_wait_for_a_new_screenshot_of_the_same_size() {
    let mut scene = Scene::new();
    scene.session.screenshot();
    let display = scene.session.display();
    display.run("xrandr", &["--newmode", "half", "0", "320", "0", "0", "0", "240", "0", "0", "0"]);
    display.run("xrandr", &["--addmode", "screen", "half"]);
    display.run("xrandr", &["--output", "screen", "--mode", "half"]);

    let message = scene.session.error("left_click", json!({"x": 200, "y": 100}));
    assert!(message.contains("changed size"), "{message}");
    assert_eq!(scene.session.screenshot().size(), (640, 480));
    scene.session.click(200, 100);
    scene.probe.expect(&["press 1 at 100,50", "release 1 at 100,50"]);
}
