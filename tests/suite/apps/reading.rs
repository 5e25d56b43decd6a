//! `read` and `wait_for`, in each toolkit.

use std::fs;

use rig::{
    Session, Setup, Value, json, wait_eq,
    website::{FORM, Website, click_on},
};
use tempfile::TempDir;

use super::{browsing, sharing};

fn await_text(session: &mut Session, text: &str) -> String {
    session.ok("wait_for", json!({"text": text, "timeout": 30}));
    session.ok("read", json!({})).text()
}

fn click(session: &mut Session, reading: &str, line: &str) {
    session.ok("batch", json!({"actions": [click_on(reading, line)]}));
}

fn check_browser(mut session: Session, launch: impl Fn(&Website) -> Value) {
    let site = Website::start(FORM);
    session.ok("launch", launch(&site));
    let page = await_text(&mut session, "ordering TODAY you take our terms as");
    for line in [r#"heading "Order a kite""#, r#"password "PIN""#, r#"combobox "Colour" = "Red""#] {
        click_on(&page, line);
    }
    for absent in ["hunter", "•", "remark"] {
        assert!(!page.contains(absent), "{page}");
    }
    let found = session.ok("read", json!({"find": "CHECKBOX gift"})).text();
    assert_eq!(found.lines().filter(|line| line.ends_with(')')).count(), 1, "{found}");
    // The link wraps, so the middle of its box is on other text.
    click(&mut session, &page, r#"link "our terms""#);
    wait_eq(["/terms"], || site.requests());
}

#[test]
fn chromium_is_read() {
    check_browser(browsing(Setup::new()).start(), Website::in_chromium);
}

/// Chromium tells of a move well after it has drawn it.
#[test]
fn a_reading_shows_where_the_last_action_left_things() {
    let page = r#"<h1>Moves</h1><a href="/hit" id="link" style="position: fixed; top: 100px">Go</a>
        <script>
          let top_ = 100;
          onkeydown = () => link.style.top = `${top_ += 50}px`;
        </script>"#;
    let (site, mut session) = (Website::start(page), browsing(Setup::new()).start());
    session.ok("launch", site.in_chromium());
    let height = |text: &str| -> i32 {
        click_on(text, r#"link "Go""#)["y"].as_str().unwrap().parse().unwrap()
    };
    let start = height(&await_text(&mut session, "Moves Go"));
    for round in 1..=3 {
        session.key("a a");
        assert_eq!(height(&session.ok("read", json!({})).text()), start + 100 * round);
    }
}

#[test]
fn firefox_is_read() {
    let home = TempDir::new().unwrap();
    fs::create_dir(home.path().join(".firefox")).unwrap();
    let no_other_host = r#"user_pref("network.dns.disabled", true);"#;
    fs::write(home.path().join(".firefox/prefs.js"), no_other_host).unwrap();
    let session = browsing(Setup::new()).env("DESKHAND_HOME", home.path());
    check_browser(session.start(), |site| json!({"app": "firefox", "args": [site.url()]}));
}

/// Only the lines in view of a long file are read, and a menu is worked by its lines.
fn check_editor(launch: &[&str], menu: &str, item: &str, opens: &str) {
    let (mut session, folder) = sharing(Setup::new());
    let file = folder.path().join("long.txt");
    fs::write(&file, (1..=3000).map(|n| format!("line {n}.\n")).collect::<String>()).unwrap();
    let arguments = [&launch[1..], &[file.to_str().unwrap()]].concat();
    session.ok("launch", json!({"app": launch[0], "args": arguments}));
    assert!(!await_text(&mut session, "line 1. line 2.").contains("line 500."));
    session.key("ctrl+End");
    let end = await_text(&mut session, "line 3000.");
    assert!(!end.contains("line 2500."), "{end}");
    click(&mut session, &end, menu);
    let open = await_text(&mut session, item.split('"').nth(1).unwrap());
    click(&mut session, &open, item);
    session.ok("wait_for", json!({"window": opens, "timeout": 30}));
}

#[test]
fn gtk_is_read() {
    check_editor(&["mousepad"], r#"menu "Help""#, r#"menuitem "About"#, "About");
}

#[test]
fn gtk_is_read_at_twice_the_scale() {
    let launch = ["env", "GDK_SCALE=2", "mousepad"];
    check_editor(&launch, r#"menu "Help""#, r#"menuitem "About"#, "About");
}

#[test]
fn qt_is_read() {
    check_editor(&["featherpad"], r#"menuitem "Help""#, r#"menuitem "About"#, "About");
}

#[test]
fn an_application_that_exposes_nothing_is_said_to() {
    let mut session = Setup::new().start();
    assert!(session.error("read", json!({})).contains("no window has the keyboard focus"));
    session.ok("launch", json!({"app": "xterm", "args": ["-T", "Private title"]}));
    assert!(session.ok("read", json!({})).text().contains("exposes no text"));
    let late = session.error("wait_for", json!({"text": "x", "timeout": 0.1}));
    assert!(late.contains("exposes no text") && !late.contains("Private"), "{late}");
}
