//! A screenshot waits for the result of the last action, and for nothing else.

use std::time::Instant;

use rig::{
    Browser, Engine, Process, Session, json,
    pages::{self, panel_colour, panel_point},
};

use super::{LONG_SETTLE, patient, setup, with_probe};

const REACTIONS: [&str; 3] = ["work = 0, fade = 0", "work = 150, fade = 0", "work = 0, fade = 250"];

/// Opens the panel and sets `background` going in it.
fn panel(engine: Engine, background: &str) -> (Session, Browser) {
    let mut session = patient();
    let browser = Browser::open(engine, session.display(), pages::PANEL);
    session.screenshot();
    browser.eval(background);
    (session, browser)
}

/// Clicks and looks at once, for each way of reacting. The look must be fresh and not held up.
fn looks_are_fresh((mut session, browser): (Session, Browser)) {
    for (click, reaction) in (1..).zip(REACTIONS.repeat(2)) {
        browser.eval(reaction);
        let (x, y) = panel_point(click);
        let start = Instant::now();
        let replies =
            session.pipeline([("left_click", json!({"x": x, "y": y})), ("screenshot", json!({}))]);
        assert!(start.elapsed() < LONG_SETTLE, "held up until the cap with {reaction}");
        let shown = replies[1].picture().colour(640, 300);
        assert!(shown == panel_colour(click), "stale ({shown:06x}) at click {click}, {reaction}");
        assert!(!replies[1].text().contains("still changing"));
    }
}

#[test]
fn fresh_on_a_quiet_page() {
    looks_are_fresh(panel(Engine::Chromium, ""));
}

#[test]
fn fresh_beside_a_spinner() {
    looks_are_fresh(panel(Engine::Chromium, "spin(true)"));
}

#[test]
fn fresh_beside_a_caret() {
    looks_are_fresh(panel(Engine::Chromium, "field.focus(), underWay()"));
}

#[test]
fn fresh_beside_a_busy_worker() {
    looks_are_fresh(panel(Engine::Chromium, "compute()"));
}

#[test]
fn fresh_on_a_loaded_machine() {
    let page = panel(Engine::Chromium, "");
    let _hogs = [(); 4].map(|()| Process::hog());
    looks_are_fresh(page);
}

#[test]
fn fresh_in_firefox() {
    looks_are_fresh(panel(Engine::Firefox, ""));
}

#[test]
fn fresh_after_the_page_repainted_itself() {
    let repaint = "new Promise((done) => setTimeout(() => done(panel.click()), 180))";
    let (mut session, browser) = panel(Engine::Chromium, "");
    for _ in 0..6 {
        browser.eval(repaint);
    }
    browser.eval("fade = 250, drawn()");
    session.click(300, 600);
    assert_eq!(session.screenshot().colour(640, 300), panel_colour(7));
}

#[test]
fn a_zoom_waits_too() {
    let (mut session, _browser) = panel(Engine::Chromium, "work = 150");
    session.click(300, 600);
    let zoom = session.ok("zoom", json!({"x0": 600, "y0": 200, "x1": 760, "y1": 300})).picture();
    assert_eq!(zoom.colour(640, 400), panel_colour(1));
}

#[test]
fn a_reaction_that_outlasts_the_cap_is_said_to_be_still_changing() {
    let mut session = setup().start();
    let _browser = Browser::chromium(
        session.display(),
        r#"<div style="height: 100vh" onclick="this.animate({background: ['red', 'blue']},
            {duration: 500, iterations: Infinity})"></div>"#,
    );
    session.screenshot();
    session.click(300, 600);
    let text = session.ok("screenshot", json!({})).text();
    assert!(text.contains("still changing"), "{text}");
}

#[test]
fn an_unchanged_screen_is_said_to_be_so() {
    let (mut session, probe) = with_probe();
    let mut look = || session.ok("screenshot", json!({}));
    let (first, second) = (look(), look());
    assert!(!first.text().contains("not changed"));
    assert!(second.text().contains("not changed"), "{}", second.text());
    assert_eq!(first.picture().differences(&second.picture()), []);

    probe.mark(500, 500, 1, 0x000000);
    assert!(!look().text().contains("not changed"));
}
