//! LibreOffice neither corrects nor completes pasted text.

use std::fs;

use rig::{App, Selection, Session, Setup, Value, json, samples::CODE, wait_eq, wait_until};

fn patient() -> Session {
    Setup::new().flags(&["--settle-timeout", "20"]).start()
}

fn pasting(text: &str) -> Value {
    json!({"text": text, "paste": true})
}

/// LibreOffice as it comes, with autocorrect and autocomplete on, and `first` pasted into it.
fn office(session: &mut Session, program: &str, first: &str) -> App {
    const SETTINGS: &str = r#"<oor:items xmlns:oor="http://openoffice.org/2001/registry">
        <item oor:path="/org.openoffice.Office.Common/Misc">
        <prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item></oor:items>"#;
    let office = App::open(session.display(), program, |command, home| {
        let profile = home.join(".config/libreoffice/4/user");
        fs::create_dir_all(&profile).unwrap();
        fs::write(profile.join("registrymodifications.xcu"), SETTINGS).unwrap();
        command.arg("--nologo");
    });
    wait_until("a document", || session.display().active_title().starts_with("Untitled"));
    // It shows the document before it takes any paste.
    wait_until("a paste to be taken", || !session.call("type", pasting(first)).is_error());
    office
}

#[track_caller]
fn expect_copied(session: &mut Session, keys: &str, expected: &str) {
    session.key(keys);
    wait_eq(expected, || Selection::clipboard(session.display()).text());
}

#[test]
fn whole_in_writer() {
    let mut session = patient();
    let _writer = office(&mut session, "lowriter", CODE);
    expect_copied(&mut session, "ctrl+a ctrl+c", CODE);
}

#[test]
fn not_completed_in_calc() {
    let mut session = patient();
    let _calc = office(&mut session, "localc", "Annabel");
    session.key("Down");
    session.ok("type", pasting("Ann"));
    session.key("Down");
    let reply = session.ok("type", pasting("teh\nAnna")).text();
    assert!(reply.contains("until it is answered"), "{reply}");
    session.screenshot();
    session.key("Return");
    expect_copied(&mut session, "ctrl+Home ctrl+shift+End ctrl+c", "Annabel\nAnn\nteh\nAnna\n");
}
