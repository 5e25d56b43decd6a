//! The page, in Chromium, used as a person uses it.

use std::{env, fs, os::unix::fs::PermissionsExt};

use rig::{
    OwnDisplay, Session, Setup, Tab, json, project,
    samples::{OFF_THE_LAYOUT, cjk},
    viewer, wait_eq, wait_for, wait_until,
};

use super::{CTRL_W, MARKUP, with_view};

const CTRL: u32 = 2;

/// Opens what `deskhand view` gives the system's browser.
fn open_view(session: &Session, screen: &OwnDisplay) -> Tab {
    let (home, opener) = (session.home(), session.home().join("xdg-open"));
    fs::write(&opener, "#!/bin/sh\necho \"$@\" > ~/opening && mv ~/opening ~/opened").unwrap();
    fs::set_permissions(opener, fs::Permissions::from_mode(0o700)).unwrap();
    let path = format!("{}:{}", home.display(), env::var("PATH").unwrap());
    let output = project::deskhand().arg("view").env("HOME", home).env("PATH", path).output();
    let link = String::from_utf8(output.unwrap().stdout).unwrap();
    let (address, ticket) = viewer::split(link.trim());
    let argument = wait_for("the browser", || fs::read_to_string(home.join("opened")).ok());
    assert!(!argument.contains(ticket));

    let tab = Tab::open(&screen.display, argument.trim());
    tab.expect_text("Live");
    assert_eq!(tab.eval("location.href"), format!("http://{address}/"));
    tab
}

fn colour_in(tab: &Tab, x: u32, y: u32) -> rig::Value {
    tab.eval(&format!("picture.getContext('2d').getImageData({x}, {y}, 1, 1).data.join()"))
}

/// Where the page shows a pixel of the desktop.
fn shown_at(tab: &Tab, x: u32, y: u32) -> (f64, f64) {
    let script = format!(
        "(box => [box.x + {x} * box.width / 1280, box.y + {y} * box.height / 800])
         (picture.getBoundingClientRect())"
    );
    serde_json::from_value(tab.eval(&script)).unwrap()
}

fn tap(tab: &Tab, key: &str, code: u32, text: &str, modifiers: u32) {
    for kind in ["keyDown", "keyUp"] {
        let event = json!({
            "type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text, "modifiers": modifiers,
        });
        tab.command("Input.dispatchKeyEvent", event);
    }
}

#[test]
fn a_person_watches_approves_denies_pauses_and_stops() {
    let (mut session, probe) = with_view(Setup::new());
    let screen = OwnDisplay::start(1440, 900);
    let tab = open_view(&session, &screen);

    // The picture follows the screen with no call from the agent.
    probe.mark(600, 400, 40, 0x123456);
    wait_eq("18,52,86,255", || colour_in(&tab, 620, 420));

    session.ok("left_click", json!({"x": 300, "y": 200, "intent": MARKUP}));
    probe.expect(&["press 1 at 300,200", "release 1 at 300,200"]);
    tab.expect_text(MARKUP);
    let mark = "(box => [box.x + box.width / 2, box.y + box.height / 2])
                (document.querySelector('.latest .dot').getBoundingClientRect())";
    let (x, y): (f64, f64) = serde_json::from_value(tab.eval(mark)).unwrap();
    let click = shown_at(&tab, 300, 200);
    assert!((x - click.0).hypot(y - click.1) < 2.0, "the mark is at {x},{y}, not at {click:?}");
    assert_eq!(tab.eval("[window.ran, document.images.length]"), json!([null, 0]));

    let call = session.send("key", json!({"text": "ctrl+q"}));
    tab.expect_text("key \"ctrl+q\"");
    let corner = |file| image::load_from_memory(file).unwrap().into_luma8().get_pixel(5, 5)[0];
    let (light, dark) = (tab.screenshot("light"), tab.screenshot("dark"));
    assert!(corner(&light) > 200 && corner(&dark) < 50);
    tab.press("Deny");
    assert!(session.client.finish(call).error().contains("declined"));
    let call = session.send("key", json!({"text": "ctrl+w"}));
    tab.expect_text("key \"ctrl+w\"");
    tab.press("Approve");
    session.client.finish(call).ok();
    probe.expect(&CTRL_W);

    // The page's token outlasts a reload, and so does the timeline.
    tab.eval("window.old = true, location.reload()");
    wait_eq(true, || tab.eval("!window.old"));
    tab.expect_text("Approved in the live view");

    tab.press("Pause");
    tab.expect_text("calls wait until you resume");
    let call = session.send("key", json!({"text": "z", "intent": "Held back"}));
    tab.expect_text("Held back");
    assert_eq!(probe.events(), [""; 0]);
    tab.press("Resume");
    session.client.finish(call).ok();
    probe.expect(&["+z", "-z"]);

    tab.press("Stop");
    tab.press("Stop");
    tab.expect_text("cannot use this desktop again. Take control");
    assert!(session.error("screenshot", json!({})).contains("stopped"));
    assert_eq!(probe.text(), "z");
    assert_eq!(tab.faults(), [""; 0]);

    session.client.close();
    tab.expect_text("Disconnected");
}

#[test]
fn a_person_takes_control_while_the_agent_is_blind() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["--record", folder.path().to_str().unwrap(), "--record-text"];
    let (mut session, probe) = with_view(Setup::new().flags(&flags));
    let screen = OwnDisplay::start(1440, 900);
    let tab = open_view(&session, &screen);
    wait_eq("255,255,255,255", || colour_in(&tab, 50, 50));

    tab.press("Take control");
    tab.expect_text("You have control");
    let look = session.send("screenshot", json!({"intent": "Peek"}));
    tab.expect_text("Peek");

    tab.click(shown_at(&tab, 500, 300));
    wait_until("the click", || probe.events().len() == 2);
    let (x, y) = session.display().pointer();
    assert!(x.abs_diff(500) <= 2 && y.abs_diff(300) <= 2, "the click fell at {x},{y}");

    for (key, code, text) in
        [("x", 88, "x"), ("Backspace", 8, ""), ("é", 0, "é"), ("Enter", 13, "\r")]
    {
        tap(&tab, key, code, text, 0);
    }
    let composing = json!({"text": "tian", "selectionStart": 4, "selectionEnd": 4});
    tab.command("Input.imeSetComposition", composing);
    tab.command("Input.insertText", json!({"text": "天"}));
    let pasted = format!("hunter2 {OFF_THE_LAYOUT}\n{}", cjk(80, 0));
    let copy = format!("navigator.clipboard.writeText({})", json!(pasted));
    tab.command(
        "Runtime.evaluate",
        json!({"expression": copy, "awaitPromise": true, "userGesture": true}),
    );
    tap(&tab, "v", 86, "", CTRL);
    wait_eq(format!("é\n天{pasted}"), || probe.text());

    // The screenshot was not taken meanwhile: it shows what came later.
    probe.mark(900, 600, 40, 0x123456);
    tab.press("Hand back");
    assert_eq!(session.client.finish(look).picture().colour(920, 620), 0x123456);
    session.type_text("!");
    assert_eq!(tab.faults(), [""; 0]);

    // What the person holds is released when the page goes, and the agent stays out.
    tab.press("Take control");
    tab.expect_text("You have control");
    let (x, y) = shown_at(&tab, 200, 500);
    let press =
        json!({"type": "mousePressed", "x": x, "y": y, "button": "left", "modifiers": CTRL});
    tab.command("Input.dispatchMouseEvent", press);
    wait_eq(2, || session.display().held());
    drop(tab);
    wait_eq(0, || session.display().held());
    rig::viewer::Viewer::open(session.home()).expect_mode(1, "paused");

    session.client.close();
    let recorded = super::recording::text_in(folder.path());
    assert!(recorded.contains(r#""mode":"control""#));
    assert!(!format!("{recorded}{}", session.client.log()).contains("hunter2"));
}
