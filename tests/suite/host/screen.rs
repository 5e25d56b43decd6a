//! One monitor of several.

use rig::{OwnDisplay, Probe, Setup, Terminal, json};

use super::{STOPPED, person_moves};

/// A tall primary monitor, and a smaller one to its right and lower down.
fn split_in_two(desk: &OwnDisplay) {
    desk.display.run("xrandr", &["--setmonitor", "*main", "800/200x800/200+0+0", "default"]);
    desk.display.run("xrandr", &["--setmonitor", "side", "600/150x400/100+800+100", "none"]);
}

#[test]
fn the_chosen_monitor_is_the_whole_desktop() {
    let desk = OwnDisplay::nested(1400, 800);
    let probe = Probe::open(&desk.display);
    split_in_two(&desk);
    probe.eval("toplevel .side; wm overrideredirect .side 1; wm geometry .side 21x21+900+300");
    probe.eval(".side configure -background #ff0000; bindtags .side Probe; update");
    let mut agent = Setup::new().on_host(&desk.display).flags(&["--monitor", "SIDE"]).start();
    rig::wait_eq(0xff0000, || desk.display.colour(910, 310));
    assert!(agent.error("cursor_position", json!({})).contains("another monitor"));
    let picture = agent.screenshot();
    assert_eq!((picture.size(), picture.find(0xff0000)), ((600, 400), Some((110, 210))));
    agent.click(110, 210);
    probe.expect(&["press 1 at 910,310", "release 1 at 910,310"]);
    assert!(agent.ok("cursor_position", json!({})).text().contains("X=110,Y=210"));
    let drawn = agent.screenshot().differences(&picture);
    assert!(
        !drawn.is_empty() && drawn.iter().all(|(x, y)| x.abs_diff(110).max(y.abs_diff(210)) < 33)
    );

    // The pointer only passes this monitor's corner, and stops in the other's.
    person_moves(&desk, 800, 100);
    agent.screenshot();
    person_moves(&desk, 0, 0);
    assert!(agent.error("screenshot", json!({})).contains(STOPPED));
}

#[test]
fn keys_do_not_go_to_a_window_that_the_agent_cannot_see() {
    let desk = OwnDisplay::nested(1400, 800);
    split_in_two(&desk);
    let terminal = Terminal::open(&desk.display);
    let window = desk.display.rect(desk.display.active_window().unwrap());
    let unseen = if window.x < 800 { "2" } else { "1" };
    let mut agent = Setup::new().on_host(&desk.display).env("DESKHAND_MONITOR", unseen).start();
    agent.screenshot();
    assert!(agent.error("type", json!({"text": "blind"})).contains("another monitor"));
    assert_eq!(terminal.text(), "");
}
