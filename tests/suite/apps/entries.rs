//! Applications by their desktop entries.

use std::{fs, path::Path};

use rig::{Setup, json, wait_for};
use tempfile::TempDir;

use super::sharing;

/// Writes an entry under the data folder `data`.
fn write(data: &Path, file: &str, keys: &str) {
    let file = data.join("applications").join(file);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, format!("[Desktop Entry]\nType=Application\n{keys}\n")).unwrap();
}

#[test]
fn the_users_entries_come_first_and_may_hide_the_systems() {
    let [own, system] = [(); 2].map(|()| TempDir::new().unwrap());
    write(system.path(), "suite/deep.desktop", "Name=In A Subfolder\nExec=xterm -T Deep");
    write(system.path(), "gone.desktop", "Name=Deleted\nExec=xterm");
    write(own.path(), "gone.desktop", "Hidden=true");
    write(system.path(), "both.desktop", "Name=Theirs\nExec=xterm");
    write(own.path(), "both.desktop", "Name=Mine\nExec=xterm\nTryExec=xterm");
    write(own.path(), "absent.desktop", "Name=Uninstalled\nExec=xterm\nTryExec=no-such-program");
    write(own.path(), "vi.desktop", "Name=Windowless\nExec=sh\nTerminal=true");
    let setup = Setup::new().env("XDG_DATA_HOME", own.path());
    let mut session = setup.env("XDG_DATA_DIRS", system.path()).start();

    let list = session.ok("launch", json!({})).text();
    assert!(list.contains("In A Subfolder") && list.contains("Mine"), "{list}");
    for name in ["Deleted", "Theirs", "Uninstalled", "Windowless"] {
        assert!(!list.contains(name), "{list}");
        assert!(session.error("launch", json!({"app": name})).contains("is not installed"));
    }
    assert!(session.ok("launch", json!({"app": "suite-deep"})).text().contains("\"Deep\""));
}

#[test]
fn an_entrys_folder_and_variables_reach_the_application_alone() {
    for sandbox in ["on", "off"] {
        let (mut session, shared) = sharing(Setup::new().flags(&["--sandbox", sandbox]));
        let folder = shared.path().display();
        // With these two, each program that starts leaves a file that names it.
        let variables = format!("LD_DEBUG=files LD_DEBUG_OUTPUT={folder}/started");
        let exec = format!("env {variables} xterm -e sh -c 'echo $PWD %f >new; mv new seen; cat'");
        let keys = format!("Name=Probe\nPath={folder}\nExec={exec}");
        write(&session.home().join(".local/share"), "probe.desktop", &keys);

        session.ok("launch", json!({"app": "probe", "args": ["a; $b"]}));
        let seen = wait_for("the script", || fs::read_to_string(shared.path().join("seen")).ok());
        assert_eq!(seen, format!("{folder} a; $b\n"));
        let files = fs::read_dir(shared.path()).unwrap().flatten();
        let started: String = files.flat_map(|file| fs::read_to_string(file.path())).collect();
        assert!(started.contains("xterm") && !started.contains("bwrap"), "{started}");
    }
}
