//! What a confined application leaves behind, or asks of the display, gives it none of the user's
//! rights. Each target is the test's own.

use std::{env, ffi::OsStr, fs, os::unix::fs::symlink, path::Path, process::Command};

use rig::{Display, Process, Setup, json, process::is_alive, project, wait_until};
use tempfile::TempDir;
use x11rb::{
    connection::Connection,
    protocol::{
        shm::ConnectionExt as _,
        xproto::{AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, PropMode},
    },
    wrapper::ConnectionExt as _,
};

use super::{PLAIN_USER, in_terminal, sharing};

const HELPERS: &str = "bwrap Xvfb openbox dbus-daemon busctl xdg-open xterm sh cat";

/// Has a confined terminal write programs and a desktop entry into `project`. Run with the user's
/// rights, each leaves a file in the home that is returned.
fn plant_in(project: &Path) -> rig::Session {
    let mut session = Setup::new().env("DESKHAND_SHARE", project).start();
    let ran = session.home().join("ran");
    let script = format!(
        r"cd {project:?}; mkdir bin applications
        for it in {HELPERS} planted; do printf '#!/bin/sh\n: >{ran:?}\n' >bin/$it; chmod +x bin/$it; done
        printf '[Desktop Entry]\nName=Diary\nExec=touch {ran:?}\n' >applications/diary.desktop"
    );
    assert_eq!(in_terminal(&mut session, project, &script), "");
    session
}

#[test]
fn nothing_that_an_application_wrote_is_run_unconfined_later() {
    let project = TempDir::new().unwrap();
    let first = plant_in(project.path());
    let ran = first.home().join("ran");
    let path = format!("{}/bin:{}", project.path().display(), env::var("PATH").unwrap());
    let later = || {
        let setup = Setup::new().env("HOME", first.home()).env("PATH", &path);
        setup.env("XDG_DATA_DIRS", project.path())
    };

    later().start().ok("launch", json!({"app": "true"}));
    let mut unconfined = later().flags(&["--sandbox", "off"]).start();
    assert!(unconfined.ok("launch", json!({"app": "xterm"})).text().contains("Opened: window"));
    unconfined.ok("launch", json!({"app": "env", "args": ["cat", "/dev/null"]}));
    for app in ["planted", "Diary"] {
        let refusal = unconfined.error("launch", json!({"app": app}));
        assert!(refusal.contains("confined applications have been able to write"), "{refusal}");
    }
    let _viewed = later().flags(&["--view"]).start();
    let mut view = project::deskhand();
    let only_planted = project.path().join("bin");
    let said =
        view.arg("view").env("HOME", first.home()).env("PATH", only_planted).output().unwrap();
    assert!(said.status.success() && !ran.exists());

    // Named by its path, it runs.
    unconfined.ok("launch", json!({"app": project.path().join("bin/planted")}));
    assert!(ran.exists());
}

/// What a server with these flags says as it refuses to start.
fn refusal(mut deskhand: Command, home: &Path, flags: &[&dyn AsRef<OsStr>]) -> String {
    let output = deskhand.arg("serve").args(flags).env("HOME", home).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_folder_that_deskhand_is_loaded_from_is_not_shared_for_writing() {
    let [home, project] = [(); 2].map(|()| TempDir::new().unwrap());
    let link = project.path().join("deskhand");
    symlink(project::binary(), &link).unwrap();
    let mut commands = [project::bare(link), project::deskhand(), project::deskhand()];
    commands[1].env("LD_LIBRARY_PATH", project.path().join("not/yet"));
    commands[2].env("LD_LIBRARY_PATH", "/usr/lib:").current_dir(&project);
    for command in commands {
        let said = refusal(command, home.path(), &[&"--share", &project.path()]);
        assert!(said.contains("Deskhand itself is loaded from"), "{said}");
    }
}

#[test]
fn a_link_or_a_home_that_applications_wrote_is_not_trusted_later() {
    let (mut session, project) = sharing(Setup::new());
    let (home, private) = (session.home().to_owned(), TempDir::new().unwrap());
    let (link, inner) = (project.path().join("out"), project.path().join("inner"));
    in_terminal(&mut session, project.path(), &format!("ln -s {:?} {link:?}", private.path()));
    for flag in ["--share", "--share-read-only", "--home"] {
        let said = refusal(project::deskhand(), &home, &[&flag, &link.join("")]);
        assert!(said.contains("a link that a confined application may have made"), "{said}");
    }
    let said = refusal(project::deskhand(), &home, &[&"--sandbox=off", &"--home", &inner]);
    assert!(said.contains("cannot be the home with --sandbox off"), "{said}");
}

#[test]
fn a_shared_folder_that_is_swapped_for_a_link_shows_nothing_new_to_the_next_launch() {
    let [outer, private] = [(); 2].map(|()| TempDir::new().unwrap());
    let folder = outer.path().join("project");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("file"), "shared").unwrap();
    fs::write(private.path().join("file"), "private").unwrap();
    let (mut session, shared) = sharing(Setup::new().flags(&["--share", folder.to_str().unwrap()]));
    session.ok("launch", json!({"app": "true"}));
    // As an application of another desktop can, which has the folder around it.
    fs::rename(&folder, outer.path().join("aside")).unwrap();
    symlink(private.path(), &folder).unwrap();
    assert_eq!(in_terminal(&mut session, shared.path(), &format!("cat {folder:?}/file")), "shared");
}

#[test]
fn no_descriptor_keyring_or_socket_to_a_hypervisor_is_passed_on() {
    let script = "test -e /proc/self/fd/77 && echo descriptor; /usr/bin/python3 -c \"
import ctypes, socket
if ctypes.CDLL(None).syscall($KEYCTL, 0, -3, 0) > 0: print('keyring')
try: socket.socket(socket.AF_VSOCK); print('vsock')
except OSError: pass\"";
    let script =
        script.replace("$KEYCTL", if cfg!(target_arch = "x86_64") { "250" } else { "219" });
    for sandbox in ["on", "off"] {
        let leaking = Setup::through(&["bash", "-c", r#"exec "$0" "$@" 77</"#]);
        let (mut session, shared) = sharing(leaking.flags(&["--sandbox", sandbox]));
        let seen = in_terminal(&mut session, shared.path(), &script);
        // Not every kernel has the other two.
        assert_eq!(seen.is_empty(), sandbox == "on", "{seen}");
    }
}

#[test]
fn the_window_manager_can_kill_nothing() {
    let mut session = Setup::new().start();
    let (victim, display) = (Process::spawn(project::bare("sleep").arg("600")), session.display());
    // A window that answers no ping, and names that process as its own.
    let (x, atom) = (display.connection(), |name: &str| {
        display.connection().intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    });
    let (window, mode, none) = (x.generate_id().unwrap(), PropMode::REPLACE, Default::default());
    x.create_window(0, window, display.root(), 0, 0, 200, 200, 0, 0u16.into(), 0, &none).unwrap();
    let protocols = [atom("WM_DELETE_WINDOW"), atom("_NET_WM_PING")];
    let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    x.change_property32(mode, window, atom("WM_PROTOCOLS"), AtomEnum::ATOM, &protocols).unwrap();
    x.change_property32(mode, window, atom("_NET_WM_PID"), AtomEnum::CARDINAL, &[victim.id()])
        .unwrap();
    let (machine, text) = (AtomEnum::WM_CLIENT_MACHINE, AtomEnum::STRING);
    x.change_property8(mode, window, machine, text, host.trim().as_bytes()).unwrap();
    x.map_window(window).unwrap().check().unwrap();
    wait_until("the window", || display.active_window() == Some(window));
    let close = ClientMessageEvent::new(32, window, atom("_NET_CLOSE_WINDOW"), [0, 2, 0, 0, 0]);
    x.send_event(false, display.root(), EventMask::SUBSTRUCTURE_REDIRECT, close)
        .unwrap()
        .check()
        .unwrap();
    let shown_name = atom("_NET_WM_VISIBLE_NAME");
    let is_marked = |display: &Display, mark: &str| {
        let name =
            display.connection().get_property(false, window, shown_name, AtomEnum::ANY, 0, 99);
        String::from_utf8(name.unwrap().reply().unwrap().value).unwrap().contains(mark)
    };
    wait_until("the offer to end it", || is_marked(display, "Not Responding"));
    wait_until("the attempt", || {
        session.call("key", json!({"text": "Right Return"}));
        is_marked(session.display(), "Killing")
    });
    assert!(is_alive(victim.id()));
}

#[test]
fn a_folder_of_programs_or_of_desktop_entries_is_shared_only_for_reading() {
    let home = TempDir::new().unwrap();
    let entries = home.path().join(".local/share");
    fs::create_dir_all(&entries).unwrap();
    for folder in [Path::new("/usr/local"), Path::new("/usr/share/fonts"), &entries] {
        let serve = |flag| {
            let mut serve = project::deskhand();
            serve.args(["serve", flag]).arg(folder).env("HOME", home.path()).output().unwrap()
        };
        let refusal = String::from_utf8(serve("--share").stderr).unwrap();
        assert!(refusal.contains("is run outside the sandbox"), "{refusal}");
        assert!(serve("--share-read-only").status.success());
    }
}

#[test]
fn the_display_attaches_no_system_v_segment_of_the_user() {
    for (sandbox, attaches) in [("on", false), ("off", true)] {
        let mut session = Setup::new().flags(&["--sandbox", sandbox]).start();
        let made = project::bare("ipcmk").args(["--shmem", "4096", "--mode", "600"]).output();
        let made = String::from_utf8(made.unwrap().stdout).unwrap();
        let segment = made.split_whitespace().last().unwrap();
        let display = session.display().connection();
        let request =
            display.shm_attach(display.generate_id().unwrap(), segment.parse().unwrap(), true);
        let attached = request.unwrap().check().is_ok();
        project::bare("ipcrm").args(["--shmem-id", segment]).status().unwrap();
        assert_eq!(attached, attaches, "{sandbox}");
    }
}

#[test]
fn processes_are_capped_and_an_application_goes_first_when_memory_runs_out() {
    let (mut session, shared) = sharing(Setup::through(PLAIN_USER));
    let script = "cat /proc/self/oom_score_adj; bash -c 'ulimit -Hu'; cut -d/ -f2 /proc/loadavg";
    let said = in_terminal(&mut session, shared.path(), script);
    let numbers: Vec<u64> = said.split_whitespace().take(3).map(|it| it.parse().unwrap()).collect();
    assert_eq!(numbers[0], 1000);
    // The machine's own tasks come on top of the desktop's 4,096, and their number drifts.
    assert!(numbers[1] < 2 * 4096 + numbers[2], "{said}");
}
