//! What a launched application can reach. Each target is the test's own, and each check is also run
//! without the sandbox, or with the target opened, to show that it can come out the other way.

use std::fs;

use rig::Setup;
use tempfile::TempDir;

use super::{in_terminal, sharing};

#[test]
fn a_terminal_sees_no_file_secret_or_process_of_the_user() {
    for (sandbox, confined) in [("on", true), ("off", false)] {
        let setup = Setup::new().flags(&["--sandbox", sandbox]).env("API_KEY", "swordfish");
        let (mut session, shared) = sharing(setup);
        let (diary, server) = (session.home().join("diary"), session.client.pid());
        fs::write(&diary, "dear diary").unwrap();
        let script = format!("env; cat {diary:?}; cat /proc/{server}/cmdline");
        let seen = in_terminal(&mut session, shared.path(), &script);
        assert!(
            seen.contains("DBUS_SESSION_BUS_ADDRESS=") && !seen.contains("swordfish"),
            "{seen}"
        );
        assert!(!seen.contains(&format!("HOME={}\n", session.home().display())), "{seen}");
        assert_eq!(seen.contains("dear diary"), !confined, "{seen}");
        assert_eq!(seen.contains("--sandbox"), !confined, "{seen}");
    }
}

#[test]
fn another_desktop_is_out_of_reach() {
    let mut neighbour = Setup::new().start();
    let script = format!(
        "xdpyinfo >/dev/null && echo own; xdpyinfo -display unix/{} >/dev/null 2>&1 && echo other",
        neighbour.display().name(),
    );
    let cases: [(&[&str], &str); 4] = [
        (&[], "own\n"),
        (&["--allow-net", "localhost"], "own\n"),
        (&["--offline"], "own\n"),
        (&["--sandbox", "off"], "own\nother\n"),
    ];
    for (flags, reached) in cases {
        let (mut session, shared) = sharing(Setup::new().flags(flags));
        assert_eq!(in_terminal(&mut session, shared.path(), &script), reached, "{flags:?}");
    }
}

#[test]
fn a_read_only_folder_stays_so_inside_a_writable_one() {
    let shared = TempDir::new().unwrap();
    let inner = shared.path().join("between/inner");
    fs::create_dir_all(&inner).unwrap();
    fs::write(inner.join("file"), "text\n").unwrap();
    let setup = Setup::new().env("DESKHAND_SHARE", shared.path());
    let mut session = setup.env("DESKHAND_SHARE_READ_ONLY", &inner).start();
    let script = format!(
        "cd {:?}; exec 2>/dev/null; cat between/inner/file; touch between/new && echo writes; \
         touch between/inner/new && echo inner; mv between moved && echo moves; \
         test -w /usr && echo system; test -w / && echo root",
        shared.path()
    );
    assert_eq!(in_terminal(&mut session, shared.path(), &script), "text\nwrites\n");
}
