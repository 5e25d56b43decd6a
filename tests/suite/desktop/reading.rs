//! Reading an application that the server did not start.

use rig::{AccessibilityBus, App, Backend, json, website::click_on};

use super::{backend, patient};

#[test]
fn an_editor_is_read_and_its_menu_is_hit() {
    let mut session = patient();
    let _bus = (backend() == Backend::Host).then(|| AccessibilityBus::start(session.display()));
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
