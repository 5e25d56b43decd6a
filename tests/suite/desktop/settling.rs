//! A screenshot waits for the result of the last action, and for nothing else.

use std::time::{Duration, Instant};

use rig::{
    Browser, Engine, Session, json,
    load::{Hogs, no_hogs},
    pages::{self, panel_colour, panel_point},
};

use super::{patient, setup, with_probe};

/// The default of `--settle-timeout`.
const SHIPPED_CAP: Duration = Duration::from_secs(2);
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
    let mut quickest = Duration::MAX;
    for (click, reaction) in (1..).zip(REACTIONS.repeat(2)) {
        browser.eval(reaction);
        let (x, y) = panel_point(click);
        let start = Instant::now();
        let replies =
            session.pipeline([("left_click", json!({"x": x, "y": y})), ("screenshot", json!({}))]);
        quickest = quickest.min(start.elapsed());
        let shown = replies[1].picture().colour(640, 300);
        assert!(shown == panel_colour(click), "stale ({shown:06x}) at click {click}, {reaction}");
        assert!(!replies[1].text().contains("still changing"));
    }
    // A busy machine slows some looks, but a background that holds up one holds up them all.
    assert!(quickest < SHIPPED_CAP, "every look was held up, the quickest for {quickest:?}");
}

#[test]
fn fresh_on_a_quiet_page() {
    let _quiet = no_hogs();
    looks_are_fresh(panel(Engine::Chromium, ""));
}

#[test]
fn fresh_beside_a_spinner() {
    let _quiet = no_hogs();
    looks_are_fresh(panel(Engine::Chromium, "spin(true)"));
}

#[test]
fn fresh_beside_a_caret() {
    let _quiet = no_hogs();
    looks_are_fresh(panel(Engine::Chromium, "field.focus(), underWay()"));
}

#[test]
fn fresh_beside_a_busy_worker() {
    let _quiet = no_hogs();
    looks_are_fresh(panel(Engine::Chromium, "compute()"));
}

#[test]
fn fresh_on_a_loaded_machine() {
    let page = panel(Engine::Chromium, "");
    let _hogs = Hogs::start();
    looks_are_fresh(page);
}

#[test]
fn fresh_in_firefox() {
    let _quiet = no_hogs();
    looks_are_fresh(panel(Engine::Firefox, ""));
}

#[test]
fn fresh_after_the_page_repainted_itself() {
    let _quiet = no_hogs();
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
    let _quiet = no_hogs();
    let (mut session, _browser) = panel(Engine::Chromium, "work = 150");
    session.click(300, 600);
    let zoom = session.ok("zoom", json!({"x0": 600, "y0": 200, "x1": 760, "y1": 300})).picture();
    assert_eq!(zoom.colour(640, 400), panel_colour(1));
}

#[test]
fn a_reaction_that_outlasts_the_cap_is_said_to_be_still_changing() {
    let _quiet = no_hogs();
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
