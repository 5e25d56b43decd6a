//! Reading an application that the server did not start.

use rig::{App, Backend, Display, Process, json, project, wait_until, website::click_on};
use tempfile::TempDir;

use super::{backend, patient};

/// What a person's session has: an accessibility bus, announced on the display.
fn accessibility_bus(display: &Display) -> (Process, TempDir) {
    let folder = TempDir::new().unwrap();
    let socket = folder.path().join("bus");
    let address = format!("unix:path={}", socket.display());
    let mut command = project::bare("dbus-daemon");
    let bus = Process::spawn(command.args(["--session", "--nofork", "--address", &address]));
    wait_until("the bus", || socket.exists());
    display.run("xprop", &["-root", "-f", "AT_SPI_BUS", "8s", "-set", "AT_SPI_BUS", &address]);
    (bus, folder)
}

#[test]
fn an_editor_is_read_and_its_menu_is_hit() {
    let mut session = patient();
    let _bus = (backend() == Backend::Host).then(|| accessibility_bus(session.display()));
    let _editor = App::open(session.display(), "mousepad", |command, _| {
        command.env_remove("NO_AT_BRIDGE");
    });
    session.screenshot();
    session.type_text("Жук \"天\"");
    let text = session.ok("read", json!({})).text();
    assert!(text.contains(r#"entry = "Жук \"天\"" focused"#), "{text}");
    let opens = json!({"action": "wait_for", "text": "Select All", "timeout": 30});
    session.ok("batch", json!({"actions": [click_on(&text, r#"menu "Edit""#), opens]}));
}
