//! How a desktop ends: saves finish, applications close, and what is lost is said.

use std::{fs, path::Path};

use image::RgbImage;
use rig::{
    Era, Session, Setup,
    http::Server,
    json,
    process::{Signal, descendants, is_alive, signal},
    wait_eq, wait_until,
    website::Website,
};
use tempfile::TempDir;

use super::{browsing, in_terminal, sharing};

/// What a client does to stop its server.
#[derive(Clone, Copy, Debug)]
enum Stop {
    EndOfInput,
    /// The signal, and then SIGKILL as soon as the server has it.
    Signal(Signal),
}

const STOPS: [Stop; 4] = [
    Stop::Signal(Signal::INT),
    Stop::EndOfInput,
    Stop::Signal(Signal::KILL),
    Stop::Signal(Signal::TERM),
];

/// One round in the suite, and as many as `cargo xtask closing` asks for.
fn rounds() -> impl Iterator<Item = (usize, Stop)> {
    let count = std::env::var("RIG_CLOSING_ROUNDS").map_or(1, |count| count.parse().unwrap());
    STOPS.into_iter().cycle().take(count).enumerate()
}

/// Returns when the server and all that it started have ended.
fn stop(session: &mut Session, how: Stop) {
    let server = session.client.pid();
    let family = descendants(server);
    match how {
        Stop::EndOfInput => assert!(session.client.close().success()),
        Stop::Signal(first) => {
            signal(server, first);
            session.client.kill_group();
        }
    }
    wait_until("the desktop to end", || !family.iter().any(|&process| is_alive(process)));
}

fn files_in(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    names.map(|name| name.into_string().unwrap()).collect()
}

#[test]
fn a_picture_that_gimp_is_overwriting_is_written_whole() {
    // Noise with some order in it, which is slow to compress.
    let mut state = 1u32;
    let picture = RgbImage::from_fn(2000, 1500, |_, _| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        image::Rgb([8, 16, 24].map(|shift| (state >> shift) as u8 & 0x1f))
    });
    for (round, how) in rounds() {
        let (mut session, folder) = sharing(Setup::new());
        let file = folder.path().join("noise.png");
        picture.save(&file).unwrap();
        let before = fs::metadata(&file).unwrap();
        // On a slow machine the window comes after the launch has stopped waiting for it.
        session.call(
            "launch",
            json!({"app": "gimp", "args": ["--no-splash", "--no-data", "--no-fonts", file]}),
        );
        wait_until("the picture", || {
            !session.call("wait_for", json!({"window": "[noise]"})).is_error()
        });
        session.key("alt+f w");
        wait_until("the save to begin", || fs::metadata(&file).unwrap().len() != before.len());
        stop(&mut session, how);
        let saved = image::open(&file).unwrap_or_else(|error| panic!("{round} {how:?}: {error}"));
        assert!(saved.into_rgb8() == picture, "{round} {how:?}");
    }
}

#[test]
fn a_sheet_that_calc_has_been_told_to_save_is_saved_and_unlocked() {
    for (round, how) in rounds() {
        let (mut session, folder) = sharing(Setup::new());
        let file = folder.path().join("sheet.fods");
        let cell = r#"<t:table-cell o:value-type="float" o:value="7"/>"#;
        let rows = format!("<t:table-row>{}</t:table-row>", cell.repeat(10)).repeat(5000);
        let sheet = format!(
            r#"<?xml version="1.0"?><office:document xmlns:office="{0}:office:1.0" xmlns:o="{0}:office:1.0"
            xmlns:t="{0}:table:1.0" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
            <o:body><o:spreadsheet><t:table>{rows}</t:table></o:spreadsheet></o:body></office:document>"#,
            "urn:oasis:names:tc:opendocument:xmlns"
        );
        fs::write(&file, sheet).unwrap();
        session.call("launch", json!({"app": "libreoffice", "args": [file]}));
        wait_until("the sheet", || {
            !session.call("wait_for", json!({"window": "sheet.fods"})).is_error()
        });
        session.type_text("90817263\n");
        session.key("ctrl+s");
        stop(&mut session, how);
        assert!(fs::read_to_string(&file).unwrap().contains("90817263"), "{round} {how:?}");
        assert_eq!(files_in(folder.path()), ["sheet.fods"], "{round} {how:?}");
    }
}

#[test]
fn a_slow_writer_with_no_window_gets_to_finish() {
    for how in STOPS {
        let (mut session, folder) = sharing(Setup::new());
        let file = folder.path().join("slow");
        let writer = format!("(for n in 1 2 3 4 5 6; do echo $n; sleep 0.4; done) >{file:?}");
        in_terminal(&mut session, folder.path(), &format!("setsid sh -c '{writer}' &"));
        wait_until("the writer", || fs::metadata(&file).is_ok_and(|it| it.len() > 0));
        stop(&mut session, how);
        assert_eq!(fs::read_to_string(file).unwrap(), "1\n2\n3\n4\n5\n6\n", "{how:?}");
    }
}

#[test]
fn a_login_carries_over_to_the_next_desktop_with_that_home() {
    let page =
        "<script>fetch('/' + document.cookie); document.cookie = 'user=ada; max-age=999'</script>";
    let (site, home) = (Website::start(page), TempDir::new().unwrap());
    for (seen, how) in [("/", STOPS[0]), ("/user=ada", STOPS[1])] {
        let mut session = browsing(Setup::new()).env("DESKHAND_HOME", home.path()).start();
        session.ok("launch", site.in_chromium());
        if seen == "/" {
            session.ok("wait_for", json!({"window": "127.0.0.1", "timeout": 30}));
        } else {
            wait_eq([seen], || site.requests());
        }
        stop(&mut session, how);
    }
}

#[test]
fn one_home_serves_one_desktop_at_a_time() {
    let home = TempDir::new().unwrap();
    let [mut first, mut second] =
        [(); 2].map(|()| Setup::new().env("DESKHAND_HOME", home.path()).start());
    first.ok("launch", json!({"app": "xterm"}));
    let refusal = second.error("launch", json!({"app": "xterm"}));
    assert!(refusal.contains("another desktop is using the home"), "{refusal}");
    stop(&mut first, STOPS[2]);
    second.ok("launch", json!({"app": "xterm"}));
}

const UNSAVED: &str = "its unsaved work is lost";

fn write_a_draft(mut call: impl FnMut(&str, rig::Value) -> rig::Reply) {
    call("launch", json!({"app": "mousepad"})).ok();
    call("type", json!({"text": "a draft"})).ok();
}

#[test]
fn a_question_about_unsaved_work_keeps_the_desktop_open_unless_it_is_forced() {
    let server = Server::start(&[]);
    let mut agent = server.agent(Era::Stateless);
    write_a_draft(|tool, input| agent.call(tool, input));
    for _ in 0..2 {
        let refusal = agent.call("desktop", json!({"action": "close"})).error();
        assert!(refusal.contains("`force`") && refusal.contains("Untitled 1"), "{refusal}");
    }
    assert!(agent.call("read", json!({})).ok().text().contains("save the changes"));
    let closed = agent.call("desktop", json!({"action": "close", "force": "true"})).ok().text();
    assert!(closed.contains(UNSAVED) && !closed.contains("are kept"), "{closed}");
    assert!(!server.log().contains("Untitled"));

    let mut agent = server.agent(Era::Stateless);
    agent.call("launch", json!({"app": "mousepad"})).ok();
    let closed = agent.call("desktop", json!({"action": "close"})).ok().text();
    assert!(closed.contains("Closed. Saved files are kept."), "{closed}");
}

#[test]
fn where_nobody_is_left_to_tell_of_unsaved_work_the_log_says_so() {
    for how in [STOPS[1], STOPS[2]] {
        let mut session = Setup::new().start();
        write_a_draft(|tool, input| session.call(tool, input));
        stop(&mut session, how);
        let log = session.client.log();
        assert!(log.matches(UNSAVED).count() == 1 && !log.contains("Untitled"), "{how:?}: {log}");
    }

    let server = Server::start(&["--idle-timeout", "5"]);
    let mut agent = server.agent(Era::Stateless);
    write_a_draft(|tool, input| agent.call(tool, input));
    wait_until("the log", || server.log().contains(UNSAVED));
    wait_until("the account", || agent.call("screenshot", json!({})).error().contains(UNSAVED));
}
