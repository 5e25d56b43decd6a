//! What is said, and refused, at the start; and `deskhand doctor`.

use std::process::{Command, Stdio};

use rig::{App, OwnDisplay, Setup, project, wait_until};

/// Whether the command succeeded, and all that it printed.
fn outcome(command: &mut Command) -> (bool, String) {
    let home = tempfile::tempdir().unwrap();
    let output = command.env("XDG_RUNTIME_DIR", home.path()).stdin(Stdio::null()).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn what_cannot_work_is_refused_at_the_start() {
    let desk = OwnDisplay::start(640, 480);
    let display = ("DISPLAY", desk.display.name());
    for (variables, flags, expected) in [
        (&[][..], &[][..], "DISPLAY is not set"),
        (&[("DISPLAY", "nonsense")], &[], "no X display"),
        (&[display, ("WAYLAND_DISPLAY", "wayland-9")], &[], "--backend virtual"),
        (&[display, ("XDG_SESSION_TYPE", "Wayland")], &[], "--backend virtual"),
        (&[display], &["--monitor", "2"], "1 or screen (640x480 at 0,0"),
        (&[display], &["--kill-hotkey", "ctrl+nonsense"], "nonsense"),
        (&[display], &["--kill-hotkey", "ctrl+F35"], "no key F35"),
    ] {
        let mut serve = project::deskhand();
        serve.args(["serve", "--backend", "host"]).args(flags).envs(variables.iter().copied());
        let (started, said) = outcome(&mut serve);
        assert!(!started && said.contains(expected) && !said.contains("provider"), "{said}");
    }
}

#[test]
fn a_real_screen_is_never_taken_by_default() {
    let desk = OwnDisplay::start(640, 480);
    let mut session = Setup::new().env("DISPLAY", desk.display.name()).start();
    assert_ne!(session.display().name(), desk.display.name());
    assert!(!session.client.log().contains("provider"));
}

#[test]
fn the_person_is_told_on_standard_error_and_on_the_desktop() {
    let desk = OwnDisplay::start(640, 480);
    let bus = App::start(&desk.display, "dbus-daemon", |command, home| {
        command.args(["--session", &format!("--address=unix:path={}/bus", home.display())]);
    });
    let address = format!("unix:path={}/bus", bus.home().display());
    wait_until("the bus", || bus.home().join("bus").exists());
    let dunst = App::start(&desk.display, "sh", |command, _| {
        command.args(["-c", "exec stdbuf -oL dunst -print > shown"]);
        command.env("DBUS_SESSION_BUS_ADDRESS", &address);
    });
    wait_until("the notification service", || {
        let mut ask = desk.display.command("dbus-send");
        ask.args([
            &format!("--bus={address}"),
            "--print-reply",
            "--dest=org.freedesktop.DBus",
            "/",
        ]);
        ask.args(["org.freedesktop.DBus.GetNameOwner", "string:org.freedesktop.Notifications"]);
        outcome(&mut ask).0
    });

    let setup = Setup::new().on_host(&desk.display).env("XDG_RUNTIME_DIR", bus.home());
    let session = setup.flags(&["--log", "off", "--kill-hotkey", "ctrl+F9"]).start();
    let tells =
        |text: &str| ["provider", "top-left corner", "ctrl+F9"].iter().all(|it| text.contains(it));
    assert!(tells(&session.client.log()));
    wait_until("the notification", || {
        tells(&std::fs::read_to_string(dunst.home().join("shown")).unwrap())
    });
}

#[test]
fn doctor_tries_each_backend_and_says_what_is_missing() {
    let desk = OwnDisplay::start(640, 480);
    let home = tempfile::TempDir::new().unwrap();
    let doctor = || {
        let mut doctor = project::deskhand();
        doctor.arg("doctor").env("HOME", home.path());
        doctor
    };
    let pointer = desk.display.pointer();
    let (works, said) = outcome(doctor().env("DISPLAY", desk.display.name()));
    for line in ["host: ready", "virtual: ready", "screenshot: 640x480", "warn  notification"] {
        assert!(works && said.contains(line), "{said}");
    }
    assert_eq!(desk.display.pointer(), pointer);

    let (works, said) = outcome(&mut doctor());
    assert!(works && said.contains("host: not ready") && said.contains("DISPLAY"), "{said}");
    assert!(!outcome(doctor().args(["--backend", "host"])).0);
}
