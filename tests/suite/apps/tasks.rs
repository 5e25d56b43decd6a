//! Whole jobs, through MCP alone and in few calls.

use std::fs;

use rig::{
    Setup, json, wait_eq,
    website::{FORM, Website, click_on},
};

use super::{browsing, sharing};

#[test]
fn a_note_is_written_and_saved_in_two_calls() {
    let (mut session, folder) = sharing(Setup::new());
    let (note, file) = ("天气很好 ÉÑÜ Жук 😀\nsecond line", folder.path().join("note.txt"));
    let launched = session.ok("launch", json!({"app": "Mousepad"})).text();
    assert!(launched.contains(folder.path().to_str().unwrap()), "{launched}");
    let steps = json!([
        {"action": "type", "text": note},
        {"action": "key", "text": "ctrl+s"},
        {"action": "wait_for", "window": "save as", "timeout": 30},
        {"action": "type", "text": format!("{}\n", file.display())},
        {"action": "wait_for", "window": "note.txt", "timeout": 30},
    ]);
    let done = session.ok("batch", json!({"actions": steps})).text();
    assert_eq!(fs::read(file).unwrap(), note.as_bytes());
    assert!(done.contains("Step 4: The keys went to dialog"), "{done}");
}

/// The screen is larger than its screenshots, so every point is scaled.
#[test]
fn a_form_is_filled_and_sent_in_three_calls() {
    let site = Website::start(FORM);
    let mut session = browsing(Setup::new().size(1920, 1200)).start();
    let steps = json!([
        {"action": "launch", "app": "chromium", "args": site.in_chromium()["args"]},
        {"action": "wait_for", "text": "order a kite", "timeout": 30},
    ]);
    session.ok("batch", json!({"actions": steps}));
    let form = session.ok("read", json!({})).text();
    assert!(form.len() < 2000, "{form}");
    let steps = json!([
        click_on(&form, r#"entry "Name" required"#),
        {"action": "type", "text": "Zoë"},
        click_on(&form, r#"checkbox "Gift wrap" unchecked"#),
        click_on(&form, r#"combobox "Colour" = "Red""#),
        {"action": "type", "text": "Blue\n"},
        {"action": "read"},
        click_on(&form, r#"button "Send""#),
        {"action": "wait_for", "text": "Thank you", "timeout": 30},
    ]);
    let done = session.ok("batch", json!({"actions": steps})).text();
    wait_eq(["/order?name=Zo%C3%AB&colour=Blue&wrap=on"], || site.requests());
    for line in [r#""Name" = "Zoë""#, r#""Colour" = "Blue""#, r#""Gift wrap" checked"#] {
        assert!(done.contains(line), "{line} is not in {done}");
    }
}
