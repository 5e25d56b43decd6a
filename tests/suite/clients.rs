//! What real clients need of the server. `cargo xtask clients` runs the clients themselves.

use std::{thread, time::Duration};

use rig::{
    Answer, Backend, Browser, Era, Probe, Reply, Setup, Value, http::Server, json, pages,
    viewer::Viewer,
};

const ERAS: [Era; 2] = [Era::Handshake, Era::Stateless];

/// Asserts that the result is small enough and has its pictures first, and gives their sizes.
#[track_caller]
fn picture_sizes(reply: &Reply) -> Vec<(u32, u32)> {
    let bytes = reply.0.to_string().len();
    assert!(bytes < 999_000, "{bytes} bytes");
    let (text, pictures) = reply.0["content"].as_array().unwrap().split_last().unwrap();
    assert_eq!(text["type"], "text");
    pictures.iter().map(|block| Reply(json!({"content": [block]})).picture().size()).collect()
}

#[test]
fn many_pictures_fit_in_a_megabyte_and_keep_their_dimensions() {
    let mut session = Setup::new().start();
    let _browser = Browser::chromium(session.display(), pages::PHOTO);
    let alone = session.ok("screenshot", json!({}));
    assert_eq!(picture_sizes(&alone), [(1280, 800)]);
    assert!(!alone.text().contains("1 MB"), "{}", alone.text());

    let (look, wait) = (json!({"action": "screenshot"}), json!({"action": "wait", "duration": 0}));
    let zoom = json!({"action": "zoom", "x0": 0, "y0": 0, "x1": 400, "y1": 400});
    let few = session.ok("batch", json!({"actions": [zoom, look, look, look, look, look, look]}));
    assert_eq!(picture_sizes(&few), [&[(800, 800)], &[(1280, 800); 6][..]].concat());
    assert!(few.text().contains("7 pictures are sent at a lower quality"), "{}", few.text());

    let mut steps = vec![look; 10];
    steps.push(wait);
    let many = session.ok("batch", json!({"actions": steps}));
    assert_eq!(picture_sizes(&many), [(1280, 800); 7]);
    assert!(many.text().contains("11 pictures are left out: 1, 2, 3, 4."), "{}", many.text());
    let [before, after] = [&alone, &many].map(|it| it.picture().pixels.get_pixel(400, 300).0);
    assert!(before.iter().zip(after).all(|(a, b)| a.abs_diff(b) < 32), "{before:?} {after:?}");
}

#[test]
fn long_text_is_cut_beside_a_large_picture_and_what_follows_it_stays() {
    let mut session = Setup::new().size(2560, 1600).flags(&["--max-image", "2560x1600"]).start();
    let _browser = Browser::chromium(session.display(), pages::PHOTO);
    // In JSON these take 6, 1, 2 and 3 bytes: 150 KB for 30,000 characters.
    let copied = ("\u{1}".repeat(9) + "a\"天").repeat(2500);
    session.ok("clipboard", json!({"text": copied}));
    let mut steps = vec![json!({"action": "clipboard"}); 5];
    steps.push(json!({"action": "cursor_position"}));
    let reply = session.ok("batch", json!({"actions": steps}));
    assert_eq!(picture_sizes(&reply), [(2560, 1600)]);

    let text = reply.text();
    let (held, rest) = text.split_once("):\n").unwrap().1.split_once("\n[").unwrap();
    let lost = 30_000 - held.chars().count();
    assert!(rest.starts_with(&format!("{lost} more characters are left out")), "{rest}");
    assert!(rest.contains("Step 6: X="), "{rest}");
    assert!(reply.0.to_string().len() > 980_000, "more was cut than had to be");
}

#[test]
fn every_range_stands_in_a_description() {
    let mut ranges = 0;
    for tool in Setup::new().start().client.tools() {
        for (name, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            if let Some(most) = schema.get("maximum").or(schema.get("maxItems")) {
                let range = format!("{} to {most}", schema.get("minimum").unwrap_or(&json!(1)));
                assert!(schema["description"].as_str().unwrap().contains(&range), "{name}");
                ranges += 1;
            }
        }
    }
    assert!(ranges >= 6);
}

#[test]
fn the_argument_that_gemini_adds_is_taken_everywhere() {
    let server = Server::start(&[]);
    let mut agent = server.connect(Era::Handshake);
    let step = json!({"action": "mouse_move", "x": 7, "y": 8, "wait_for_previous": true});
    agent.call("batch", json!({"actions": [step], "wait_for_previous": false})).ok();
    let position = agent.call("cursor_position", json!({"wait_for_previous": true})).ok();
    assert!(position.text().contains("X=7,Y=8"));
    agent.call("desktop", json!({"action": "close", "wait_for_previous": true})).ok();
}

#[test]
fn a_client_with_nobody_at_it_is_not_taken_for_a_user_who_says_no() {
    for era in ERAS {
        let mut session = Setup::new().era(era).answering(Answer::Headless).start();
        session.screenshot();
        for (answer, is_a_person) in [
            (Answer::Headless, false),
            (Answer::Cancel, false),
            (Answer::Decline, true),
            (Answer::Refuse, true),
        ] {
            session.client.answer = Some(answer);
            let message = session.error("key", json!({"text": "ctrl+w"}));
            assert_eq!(message.contains("the user declined"), is_a_person, "{message}");
            for part in ["nobody could be asked", "--view", "--confirm never"] {
                assert_eq!(message.contains(part), !is_a_person, "{message}");
            }
        }
    }
}

#[test]
fn a_client_with_nobody_at_it_leaves_the_question_to_the_live_view() {
    // Without a session, the call that waits is the client's second try.
    for (era, call) in [(Era::Handshake, 2), (Era::Stateless, 3)] {
        let mut session =
            Setup::new().era(era).answering(Answer::Headless).flags(&["--view"]).start();
        let probe = Probe::open(session.display());
        let mut viewer = Viewer::open(session.home());
        let person = thread::spawn(move || {
            viewer.until(|it| it.desktops.get(&1).is_some_and(|it| it["question"]["call"] == call));
            // Long after the client has refused.
            thread::sleep(Duration::from_secs(1));
            viewer.order(1, json!({"approve": call}));
            viewer
        });
        session.key("ctrl+w");
        probe.expect(&["+Control_L", "+w", "-w", "-Control_L"]);
        assert_eq!(session.client.prompts.len(), 1);
        person.join().unwrap();
    }
}

#[test]
fn the_instructions_are_true_of_the_backend_and_the_tools() {
    let text = |greeting: &Value| greeting["instructions"].as_str().unwrap().to_owned();
    let server = Server::start(&[]);
    for era in ERAS {
        let over_stdio = text(&Setup::new().era(era).start().client.greeting);
        for tool in ["computer_launch", "computer_read", "computer_batch"] {
            assert!(over_stdio.contains(tool), "{over_stdio}");
        }
        assert!(!over_stdio.contains("DISPLAY") && !over_stdio.contains("real screen"));
        assert!(text(&server.connect(era).greeting).contains(&over_stdio));
    }
    let on_host = text(&Setup::new().backend(Backend::Host).start().client.greeting);
    assert!(on_host.contains("real screen") && !on_host.contains("computer_launch"), "{on_host}");
    let bare = text(&Setup::new().flags(&["--disable", "extras"]).start().client.greeting);
    assert!(!bare.contains("computer_"), "{bare}");
}
