//! A browser's own menus, which look much like its lists of options.

use std::fs;

use rig::{Setup, json, pages};

use super::sharing;

fn a_context_menu_takes_no_text(browser: &str) {
    let (mut session, folder) = sharing(Setup::new());
    let page = folder.path().join("page.html");
    fs::write(&page, pages::SIGN_IN).unwrap();
    session.ok("launch", json!({"app": browser, "args": [page]}));
    session.ok("wait_for", json!({"text": "Notes", "timeout": 30}));

    session.ok("right_click", json!({"x": 300, "y": 360}));
    let message = session.error("type", json!({"text": "hello there"}));
    assert!(message.contains("a menu is open"), "{message}");
    let said = session.ok("left_click", json!({"x": 100, "y": 360})).text();
    assert!(said.contains("may only have closed it"), "{said}");

    session.click(150, 360);
    session.type_text("hello there");
    session.ok("wait_for", json!({"text": "Notes hello there", "timeout": 30}));
}

#[test]
fn in_chromium() {
    a_context_menu_takes_no_text("chromium");
}

#[test]
fn in_firefox() {
    a_context_menu_takes_no_text("firefox");
}
