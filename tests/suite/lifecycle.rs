//! The life of the virtual desktop: its start, its privacy and its end.

use std::{collections::HashSet, fs};

use rig::{
    Client, Era, Hidden, Probe, Session, Setup, json,
    process::{self, Signal, descendants, is_alive},
    project, wait_eq, wait_until,
};
use tempfile::TempDir;

fn xvfb_of(session: &Session) -> u32 {
    let family = descendants(session.client.pid());
    family.into_iter().find(|&pid| process::name(pid) == "Xvfb").expect("an Xvfb")
}

/// Ends a server in the middle of a held key. Its processes and the applications must all go.
fn leaves_nothing_running(end: impl FnOnce(&mut Client)) {
    let mut session = Setup::new().start();
    let probe = Probe::open(session.display());
    let _hold = session.send("hold_key", json!({"text": "shift", "duration": 30}));
    probe.expect(&["+Shift_L"]);
    let mut family = descendants(session.client.pid());
    assert!(family.contains(&xvfb_of(&session)));
    family.push(probe.app.pid());

    end(&mut session.client);
    wait_eq(Vec::<String>::new(), || {
        family.iter().copied().filter(|&pid| is_alive(pid)).map(process::name).collect::<Vec<_>>()
    });
    assert_eq!(Setup::new().start().screenshot().size(), (1280, 800));
}

#[test]
fn the_end_of_input_leaves_nothing_running() {
    leaves_nothing_running(|client| assert!(client.close().success()));
}

#[test]
fn sigterm_leaves_nothing_running() {
    leaves_nothing_running(|client| {
        process::signal(client.pid(), Signal::TERM);
        client.wait();
    });
}

#[test]
fn sigkill_leaves_nothing_running() {
    leaves_nothing_running(|client| process::signal(client.pid(), Signal::KILL));
}

#[test]
fn the_desktop_starts_on_first_use_and_actions_start_no_programs() {
    let mut session = Setup::new().start();
    session.client.tools();
    assert_eq!(descendants(session.client.pid()), [0; 0]);

    session.screenshot();
    // The kernel adds the page faults of every child that has ended to this field.
    let pid = session.client.pid();
    let children = || {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        stat.split(' ').nth(10).unwrap().to_owned()
    };
    let before = children();
    session.click(300, 200);
    session.key("a");
    session.screenshot();
    assert_eq!(children(), before);
}

#[test]
fn a_dead_display_is_reported_once_and_then_replaced() {
    let mut session = Setup::new().start();
    session.screenshot();
    let xvfb = xvfb_of(&session);
    process::signal(xvfb, Signal::KILL);
    wait_until("Xvfb to die", || !is_alive(xvfb));

    let message = session.error("left_click", json!({"x": 300, "y": 200}));
    assert!(message.contains("new"), "{message}");
    let probe = Probe::open(session.display());
    session.click(300, 200);
    probe.expect(&["press 1 at 300,200", "release 1 at 300,200"]);
}

#[test]
fn eight_servers_at_once_get_a_display_each() {
    let mut sessions: Vec<_> = (0..8).map(|_| Setup::new().size(640, 480).start()).collect();
    let calls: Vec<_> = sessions.iter_mut().map(|it| it.send("screenshot", json!({}))).collect();
    let replies = sessions.iter_mut().zip(calls).map(|(it, call)| it.client.finish(call).ok());
    let mut names: Vec<_> = replies.map(|reply| reply.display().unwrap()).collect();
    assert_eq!(names.iter().collect::<HashSet<_>>().len(), 8, "{names:?}");

    names.remove(3);
    sessions.remove(3).client.close();
    for (session, name) in sessions.iter_mut().zip(names) {
        assert_eq!(session.ok("screenshot", json!({})).display(), Some(name));
    }
}

#[test]
fn only_the_owner_can_connect_and_never_over_tcp() {
    let mut session = Setup::new().start();
    let display = session.display();
    assert!(display.run("xdpyinfo", &[]).contains("1280x800"));

    let as_nobody: &[&str] = if rustix::process::geteuid().is_root() {
        &["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    } else {
        &["sudo", "--non-interactive", "--user=nobody"]
    };
    let mut stranger = project::bare(as_nobody[0]);
    stranger.args(&as_nobody[1..]).args(["xdpyinfo", "-display", display.name()]);
    let complaint = String::from_utf8(stranger.output().unwrap().stderr).unwrap();
    assert!(complaint.contains("unable to open display"), "needs root or sudo: {complaint}");

    let port = 6000 + display.name()[1..].parse::<u16>().unwrap();
    for table in ["/proc/net/tcp", "/proc/net/tcp6"] {
        let sockets = fs::read_to_string(table).unwrap_or_default();
        assert!(!sockets.contains(&format!(":{port:04X} 0000")), "{table} has port {port}");
    }
}

#[test]
fn a_missing_program_is_named_and_works_once_installed() {
    for program in ["Xvfb", "openbox"] {
        let missing = Hidden::new(program);
        let mut session = Setup::through(&missing.wrapper()).start();
        let message = session.error("screenshot", json!({}));
        assert!(message.contains(&format!("{program} is not installed")), "{message}");
        assert!(message.contains("deskhand setup"), "{message}");
        missing.replace_with(r#"exec "$REAL" "$@""#);
        session.screenshot();
    }
}

#[test]
fn a_noisy_child_does_not_reach_our_output() {
    let (openbox, folder) = (Hidden::new("openbox"), TempDir::new().unwrap());
    let ran = folder.path().join("ran");
    openbox.replace_with(&format!(r#"echo noise; touch {ran:?}; exec "$REAL" "$@""#));
    // The client panics on any line that is not JSON-RPC.
    Setup::through(&openbox.wrapper()).start().screenshot();
    assert!(ran.exists());
}

#[test]
fn path_is_the_only_variable_needed() {
    let mut client = Client::start(project::deskhand().arg("serve"), Era::Handshake, None);
    let reply = client.call("computer_screenshot", json!({})).ok();
    let probe = Probe::open(&rig::Display::connect(&reply.display().unwrap()));
    client.call("computer_type", json!({"text": "天É"})).ok();
    wait_eq("天É", || probe.text());
}

#[test]
fn the_desktop_offers_no_launcher_menu() {
    let mut session = Setup::new().start();
    let point = json!({"x": 300, "y": 200});
    session.ok("mouse_move", point.clone());
    let bare = session.screenshot();
    for tool in ["right_click", "middle_click"] {
        session.ok(tool, point.clone());
        assert_eq!(session.screenshot().differences(&bare).len(), 0, "{tool} opened something");
    }
}
