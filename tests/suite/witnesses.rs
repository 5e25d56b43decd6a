//! The rig's applications report input that reaches them with no server involved.

use rig::{Browser, OwnDisplay, Probe, json, pages, wait_eq};

#[test]
fn the_probe_and_the_browser_report_a_click() {
    let screen = OwnDisplay::start(1280, 800);
    let probe = Probe::open(&screen.display);
    probe.mark(290, 190, 20, 0x123456);
    assert_eq!(screen.display.colour(300, 200), 0x123456);
    screen.display.click(300, 200);
    probe.expect(&["press 1 at 300,200", "release 1 at 300,200"]);

    let browser = Browser::chromium(&screen.display, pages::PANEL);
    browser.show(pages::POINTER);
    screen.display.click(500, 200);
    wait_eq(json!([1]), || browser.eval("clicks"));
}
