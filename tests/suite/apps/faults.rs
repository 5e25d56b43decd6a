//! A bus, the display or the server dies or freezes under launched applications.

use std::{
    fs,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use rig::{
    Reply, Session, Setup, Value, json,
    process::{Signal, descendants, is_alive, name, signal},
    wait_for, wait_until,
};
use tempfile::TempDir;

use super::{home_in, in_terminal, sharing};

/// Above the sum of the server's own limits, and below the rig's patience.
const BOUND: Duration = Duration::from_secs(55);
/// What is on each daemon's command line.
const ACCESSIBILITY: &str = "--config-file";
const SESSION: &str = "--session";

struct Scene {
    session: Session,
    folder: TempDir,
}

impl Scene {
    fn new() -> Self {
        let (session, folder) = sharing(Setup::new().size(640, 480));
        Self { session, folder }
    }

    fn with_editor() -> Self {
        let mut scene = Self::new();
        scene.open_and_read("first");
        scene
    }

    fn open_and_read(&mut self, text: &str) {
        let file = self.folder.path().join(text.len().to_string());
        fs::write(&file, text).unwrap();
        self.session.ok("launch", json!({"app": "mousepad", "args": ["--disable-server", file]}));
        self.session.ok("wait_for", json!({"text": text, "timeout": 30}));
    }

    fn find(&self, program: &str, argument: &str) -> u32 {
        let line = |pid| fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        let mut all = descendants(self.session.client.pid()).into_iter();
        all.find(|&pid| name(pid) == program && line(pid).contains(argument)).expect(program)
    }

    fn hit(&self, bus: &str, fault: Signal) -> u32 {
        let daemon = self.find("dbus-daemon", bus);
        signal(daemon, fault);
        wait_until("the daemon to end", || fault == Signal::STOP || !is_alive(daemon));
        daemon
    }

    /// Makes a call, with `meanwhile` in the middle of it.
    fn call(&mut self, (tool, input): (&str, Value), meanwhile: impl FnOnce(&Self)) -> Reply {
        let (start, call) = (Instant::now(), self.session.send(tool, input));
        meanwhile(self);
        let reply = self.session.client.finish(call);
        assert!(start.elapsed() < BOUND, "{tool} took {:?}", start.elapsed());
        reply
    }
}

fn readings() -> [(&'static str, Value); 2] {
    [("read", json!({})), ("wait_for", json!({"text": "first", "timeout": 30}))]
}

fn assert_unreachable(reply: Reply) {
    let message = reply.error();
    assert!(message.contains("bus is not responding") && message.contains("launch"), "{message}");
}

/// The scenes mostly sleep, so they share the time.
fn each<T: Send>(cases: impl IntoIterator<Item = T>, check: impl Fn(T) + Sync) {
    thread::scope(|scope| cases.into_iter().for_each(|case| _ = scope.spawn(|| check(case))));
}

fn descriptors(pid: u32) -> Vec<PathBuf> {
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten();
    entries.filter_map(|entry| fs::read_link(entry.path()).ok()).collect()
}

#[test]
fn a_killed_accessibility_bus_is_reported_and_a_launch_replaces_it() {
    let mut scene = Scene::with_editor();
    scene.hit(ACCESSIBILITY, Signal::KILL);
    readings().into_iter().for_each(|call| assert_unreachable(scene.call(call, |_| {})));
    scene.session.ok("launch", json!({"app": "true"}));
    assert!(scene.session.error("read", json!({})).contains("was restarted"));
    scene.open_and_read("second");
}

#[test]
fn a_launch_replaces_a_killed_session_bus() {
    each(["on", "off"], |sandbox| {
        let (session, folder) = sharing(Setup::new().flags(&["--sandbox", sandbox]));
        let mut scene = Scene { session, folder };
        scene.session.ok("launch", json!({"app": "true"}));
        scene.hit(SESSION, Signal::KILL);
        let ask =
            "dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetId";
        let said = in_terminal(&mut scene.session, scene.folder.path(), ask);
        assert!(said.contains("method return"), "{said}");
    });
}

#[test]
fn a_stopped_bus_fails_calls_until_it_goes_on() {
    each([ACCESSIBILITY, SESSION], |bus| {
        let mut scene = Scene::with_editor();
        let daemon = scene.hit(bus, Signal::STOP);
        for call in readings() {
            let reply = scene.call(call, |_| {});
            if bus == SESSION { drop(reply.ok()) } else { assert_unreachable(reply) }
        }
        let refusal = scene.call(("launch", json!({"app": "mousepad"})), |_| {}).error();
        assert!(refusal.contains("not responding, so nothing was started"), "{refusal}");
        signal(daemon, Signal::CONT);
        assert!(scene.session.ok("read", json!({})).text().contains("first"));
    });
}

#[test]
fn a_bus_that_fails_in_the_middle_of_a_reading_is_reported() {
    let cases = [Signal::KILL, Signal::STOP].map(|fault| readings().map(|call| (fault, call)));
    each(cases.into_iter().flatten(), |(fault, call)| {
        let mut scene = Scene::with_editor();
        let daemon = scene.find("dbus-daemon", ACCESSIBILITY);
        let before = descriptors(daemon);
        // The reading waits for a frozen application, so it cannot be over too soon.
        signal(scene.find("mousepad", ""), Signal::STOP);
        assert_unreachable(scene.call(call, |scene| {
            let is_new = |it: &PathBuf| !before.contains(it);
            wait_until("the reader to connect", || descriptors(daemon).iter().any(is_new));
            scene.hit(ACCESSIBILITY, fault);
        }));
    });
}

#[test]
fn a_launch_claims_only_a_window_that_is_there_when_a_bus_fails_in_the_middle() {
    let cases = [Signal::KILL, Signal::STOP].map(|it| [(ACCESSIBILITY, it), (SESSION, it)]);
    each(cases.into_iter().flatten(), |(bus, fault)| {
        let mut scene = Scene::new();
        let [started, go] = ["started", "go"].map(|name| scene.folder.path().join(name));
        let script =
            format!("touch {started:?}; until [ -e {go:?} ]; do sleep 0.1; done; exec mousepad");
        let reply = scene.call(("launch", json!({"app": "sh", "args": ["-c", script]})), |scene| {
            wait_until("the program", || started.exists());
            scene.hit(bus, fault);
            fs::write(&go, "").unwrap();
        });
        // The editor starts without a bus that is gone, but waits for one that is stopped.
        if reply.is_error() {
            let timed_out = reply.text().contains("is running, but has opened no window");
            assert!(fault == Signal::STOP && timed_out, "{}", reply.text());
        } else {
            assert!(scene.session.display().active_title().contains("Mousepad"));
        }
    });
}

#[test]
fn a_saved_file_survives_a_killed_display_and_a_killed_server() {
    each([true, false], |display| {
        let mut scene = Scene::new();
        let save = ["-e", "sh", "-c", "echo one >/tmp/note; echo two >~/note; read end"];
        let text = scene.session.ok("launch", json!({"app": "xterm", "args": save})).text();
        let files = [home_in(&text).with_file_name("tmp/note"), home_in(&text).join("note")];
        wait_for("the save", || fs::read(&files[1]).ok().filter(|it| !it.is_empty()));

        let (server, xterm) = (scene.session.client.pid(), scene.find("xterm", ""));
        signal(if display { scene.find("Xvfb", "") } else { server }, Signal::KILL);
        wait_until("the application to end", || !is_alive(xterm));
        if display {
            assert!(scene.session.error("screenshot", json!({})).contains("new desktop"));
            scene.session.ok("launch", json!({"app": "true"}));
            scene.session.client.close();
        }
        // The next server of that user tidies none of it away.
        let mut next = Setup::new().env("HOME", scene.session.home()).start();
        next.ok("launch", json!({"app": "true"}));
        next.client.close();
        assert_eq!(files.map(|file| fs::read_to_string(file).unwrap()), ["one\n", "two\n"]);
    });
}
