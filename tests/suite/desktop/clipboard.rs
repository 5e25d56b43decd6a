//! The clipboard, to and from a real editor.

use rig::{Answer, Backend, Editor, Selection, Session, json, wait_until};

use super::{backend, setup};

fn read(session: &mut Session) -> String {
    let text = session.ok("clipboard", json!({})).text();
    text.split_once("):\n").map_or(String::new(), |(_, held)| held.to_owned())
}

#[test]
fn nearly_a_megabyte_goes_into_an_editor_and_its_start_comes_back() {
    let mut session = setup().flags(&["--settle-timeout", "20", "--confirm", "never"]).start();
    assert_eq!(read(&mut session), "");
    let editor = Editor::gtk(session.display());
    let text: String = (0..10_000).map(|n| format!("{n:>80} Жук é 天\n")).collect();
    assert!(text.len() > 900_000);
    session.ok("clipboard", json!({"text": text}));
    assert!(Selection::clipboard(session.display()).text() == text);
    session.key("ctrl+v");
    wait_until("the pasted text", || {
        session.key("ctrl+s");
        editor.saved() == text
    });
    session.ok("clipboard", json!({"text": "other"}));
    assert_eq!(read(&mut session), "other");
    session.key("ctrl+a ctrl+c");
    let reply = session.ok("clipboard", json!({})).text();
    let (words, start) = reply.split_once("):\n").expect("text");
    assert!((39_000..=40_000).contains(&start.len()) && text.starts_with(start));
    for count in [text.chars().count(), start.chars().count()] {
        assert!(words.contains(&format!(" {count} ")) && words.contains("too many"), "{words}");
    }
}

#[test]
fn only_a_persons_clipboard_needs_a_yes_to_be_read() {
    let mut session = setup().answering(Answer::Refuse).start();
    session.ok("clipboard", json!({"text": "swordfish"}));
    let batch = json!({"actions": [{"action": "clipboard"}]});
    for reply in [session.call("clipboard", json!({})), session.call("batch", batch)] {
        assert_eq!(reply.is_error(), backend() == Backend::Host);
        assert_eq!(reply.text().contains("swordfish"), backend() == Backend::Virtual);
    }
}
