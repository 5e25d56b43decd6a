//! Starting and ending applications, and what becomes of their files.

use std::fs;

use rig::{
    Setup, json,
    process::{Signal, descendants, is_alive, name, signal},
    project, wait_until,
};

use super::{home_in, in_terminal, patient, sharing};

#[test]
fn a_launch_shows_the_drawn_window() {
    let mut session = patient(Setup::new()).start();
    let arguments = ["-bg", "#2244cc", "-T", "$(echo x); 'y'"];
    let reply = session.ok("launch", json!({"app": "XTerm", "args": arguments}));
    assert!(reply.picture().find(0x2244cc).is_some());
    assert!(reply.text().contains(r#""$(echo x); 'y'""#), "{}", reply.text());
}

#[test]
fn what_cannot_start_is_explained() {
    let mut session = Setup::new().start();
    assert!(session.ok("launch", json!({})).text().contains("\nMousepad (Text Editor)"));
    let unknown = session.error("launch", json!({"app": "xterm; true"}));
    assert!(unknown.contains("is not installed") && unknown.contains("Mousepad"), "{unknown}");
    let early = session.error("launch", json!({"app": "sh", "args": ["-c", "echo noise; exit 7"]}));
    assert!(early.contains("exit status: 7"), "{early}");
    assert!(session.ok("launch", json!({"app": "true"})).text().contains("exit status: 0"));
    let outside = session.error("launch", json!({"app": project::binary()}));
    assert!(outside.contains("--share-read-only"), "{outside}");
}

#[test]
fn an_application_can_start_with_the_desktop() {
    let flags = ["--launch", "xterm -T 'First one'", "--disable", "extras"];
    let text = Setup::new().flags(&flags).start().ok("screenshot", json!({})).text();
    assert!(text.contains("\"First one\"") && text.contains("Its home is /"), "{text}");
}

#[test]
fn a_slow_application_at_the_start_holds_up_no_call_and_is_told_of_later() {
    let shared = tempfile::TempDir::new().unwrap();
    let script =
        "until [ -e $0/go ]; do sleep 0.1; done; xterm -T Late -e sh -c 'read end'; exit 9";
    let launch = format!("sh -c \"{script}\" {}", shared.path().display());
    let setup = Setup::new().env("DESKHAND_SHARE", shared.path());
    let mut session = setup.flags(&["--launch", &launch]).start();
    let first = session.ok("screenshot", json!({}));
    assert!(first.text().contains(r#""sh" is still starting"#), "{}", first.text());

    fs::write(shared.path().join("go"), "").unwrap();
    let later = session.ok("wait_for", json!({"window": "Late", "timeout": 30}));
    assert_eq!(later.display(), first.display());
    let mut said = session.ok("key", json!({"text": "Return"})).text();
    wait_until("the news of its end", || {
        said += &session.ok("cursor_position", json!({})).text();
        said.contains("which --launch started, has ended (exit status: 9)")
    });
}

#[test]
fn a_failure_at_the_start_fails_one_call_and_leaves_the_desktop() {
    let mut session =
        Setup::new().flags(&["--launch", "false", "--launch", "xterm -T Kept"]).start();
    let error = session.error("type", json!({"text": "a"}));
    assert!(error.contains("exit status: 1") && error.contains("--launch"), "{error}");
    session.ok("wait_for", json!({"window": "Kept", "timeout": 30}));
}

#[test]
fn flags_that_cannot_work_are_refused_at_the_start() {
    let cases: [(&[&str], &str); 6] = [
        (&["--allow-net", "localhost:http"], "a host and a port"),
        (&["--allow-net", "localhost", "--offline"], "cannot be used with it"),
        (&["--launch", "no-such-application"], "is not installed"),
        (&["--share", "/no/such/folder"], "no such folder"),
        (&["--share", "/"], "cannot be opened to applications"),
        (&["--offline", "--sandbox", "OFF"], "need the sandbox"),
    ];
    for (flags, why) in cases {
        let output = project::deskhand().arg("serve").args(flags).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(why), "{flags:?}: {said}");
    }
}

#[test]
fn saved_files_stay_and_an_empty_home_does_not() {
    let (mut session, shared) = sharing(Setup::new());
    in_terminal(&mut session, shared.path(), "echo one >~/.kept; echo two >/tmp/kept");
    let text = session.ok("launch", json!({"app": "xterm"})).text();
    let home = home_in(&text);
    session.client.close();
    assert_eq!(fs::read_to_string(home.with_file_name("tmp").join("kept")).unwrap(), "two\n");

    let (mut again, shared) = sharing(Setup::new().env("DESKHAND_HOME", home));
    assert_eq!(in_terminal(&mut again, shared.path(), "cat ~/.kept"), "one\n");
    again.client.close();
    let desktops = again.home().join(".local/state/deskhand/desktops");
    assert_eq!(fs::read_dir(desktops).unwrap().count(), 0);
}

#[test]
fn nothing_outlives_the_desktop() {
    // A daemon: it has no parent or session of ours, no display, and no wish to end.
    let daemon = "(trap '' TERM HUP; setsid sleep 600 >/dev/null 2>&1 &)";
    for sandbox in ["on", "off"] {
        for ending in [None, Some(Signal::TERM), Some(Signal::KILL)] {
            let (mut session, shared) = sharing(Setup::new().flags(&["--sandbox", sandbox]));
            in_terminal(&mut session, shared.path(), daemon);
            let server = session.client.pid();
            wait_until("the daemon", || descendants(server).iter().any(|&it| name(it) == "sleep"));
            let family = descendants(server);
            match ending {
                Some(ending) => signal(server, ending),
                None => drop(session.client.close()),
            }
            let what = format!("all to end after {ending:?} with the sandbox {sandbox}");
            wait_until(&what, || !family.iter().any(|&process| is_alive(process)));
        }
    }
}
