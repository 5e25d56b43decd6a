//! What a confined application leaves behind, or asks of the display, gives it none of the user's
//! rights. Each target is the test's own.

use std::{env, fs, path::Path};

use rig::{Setup, json, project};
use tempfile::TempDir;
use x11rb::{connection::Connection, protocol::shm::ConnectionExt as _};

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

#[test]
fn deskhand_itself_and_its_libraries_cannot_be_replaced() {
    let project = TempDir::new().unwrap();
    let [binary, libraries] = ["target/deskhand", "lib"].map(|name| project.path().join(name));
    let mut copy = project::bare("sh");
    copy.args(["-c", "mkdir target lib && cp $0 target/deskhand"]).arg(project::binary());
    assert!(copy.current_dir(&project).status().unwrap().success());
    let setup = Setup::of(&binary).env("LD_LIBRARY_PATH", libraries);
    let mut session = setup.env("DESKHAND_SHARE", project.path()).start();
    let script = format!(
        "cd {:?}; exec 2>/dev/null; touch target/new && echo writes; mv target/new target/deskhand && \
         echo replaces; mv target old && echo moves; touch lib/libgcc_s.so.1 && echo library",
        project.path()
    );
    assert_eq!(in_terminal(&mut session, project.path(), &script), "writes\n");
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
