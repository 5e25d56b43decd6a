//! One agent at a time, and the person's keyboard is left as it was, however the server ends.

use rig::{
    Display, Layout, OwnDisplay, Terminal, json,
    process::{Signal, descendants, is_alive, signal},
    wait_eq, wait_until,
};
use x11rb::{
    connection::RequestConnection,
    protocol::{
        xkb::{self, ConnectionExt as _},
        xproto::{ConnectionExt as _, ModMask},
    },
};

use super::{agent, desk};

/// The locked and the latched modifiers.
fn modifiers(display: &Display) -> (ModMask, ModMask) {
    let state = display.connection().xkb_get_state(xkb::ID::USE_CORE_KBD.into());
    let state = state.unwrap().reply().unwrap();
    (state.locked_mods, state.latched_mods)
}

/// What is on every keycode, also those that have no name.
fn keysyms(display: &Display) -> Vec<u32> {
    display.connection().get_keyboard_mapping(8, 248).unwrap().reply().unwrap().keysyms
}

/// Turns on Caps Lock, and locks Control and latches Shift as sticky keys do.
fn stick_keys(display: &Display) -> (ModMask, ModMask) {
    let x = display.connection();
    let opcode = x.extension_information(xkb::X11_EXTENSION_NAME).unwrap().unwrap().major_opcode;
    // By hand, because x11rb has no field for the latches.
    let request = [opcode, xkb::LATCH_LOCK_STATE_REQUEST, 4, 0, 0, 1, 6, 6, 0, 0, 1, 1, 0, 0, 0, 0];
    x.send_request_without_reply(&[std::io::IoSlice::new(&request)], Vec::new()).unwrap();
    assert_eq!(modifiers(display), (ModMask::LOCK | ModMask::CONTROL, ModMask::SHIFT));
    modifiers(display)
}

#[test]
fn a_second_server_waits_its_turn_and_a_crash_frees_the_screen() {
    let desk = OwnDisplay::start(640, 480);
    let (mut first, mut second) = (agent(&desk), agent(&desk));
    first.screenshot();
    assert!(second.error("screenshot", json!({})).contains("another Deskhand"));
    signal(first.client.pid(), Signal::KILL);
    wait_until("the lock", || !second.call("screenshot", json!({})).is_error());
    second.click(20, 20);
}

#[test]
fn nothing_is_left_behind_by_sigterm_or_sigkill() {
    let desk = desk();
    let _terminal = Terminal::open(&desk.display);
    for end in [Signal::TERM, Signal::KILL] {
        let mut agent = agent(&desk);
        agent.ok("mouse_move", json!({"x": 640, "y": 400}));
        let (keymap, stuck) = (keysyms(&desk.display), stick_keys(&desk.display));
        agent.ok("left_mouse_down", json!({}));
        let _hold = agent.send("hold_key", json!({"text": "shift+U5929", "duration": 30}));
        wait_eq(3, || desk.display.held());
        assert_ne!(keysyms(&desk.display), keymap);
        assert_eq!(modifiers(&desk.display), Default::default());
        let children = descendants(agent.client.pid());

        signal(agent.client.pid(), end);
        wait_eq(0, || desk.display.held());
        wait_eq(stuck, || modifiers(&desk.display));
        wait_eq(keymap, || keysyms(&desk.display));
        wait_until("every child to end", || !children.iter().any(|&pid| is_alive(pid)));
    }
}

#[test]
fn a_key_that_was_changed_for_a_shortcut_is_put_back_after_sigkill() {
    let desk = desk();
    let _terminal = Terminal::open(&desk.display);
    desk.display.set_layout(Layout { group: 1, ..Layout::named("us,ru") });
    let mut agent = agent(&desk);
    agent.key("shift");
    let keymap = keysyms(&desk.display);
    let _hold = agent.send("hold_key", json!({"text": "ctrl+a", "duration": 30}));
    wait_eq(2, || desk.display.held());
    assert_ne!(keysyms(&desk.display), keymap);
    signal(agent.client.pid(), Signal::KILL);
    wait_eq(keymap, || keysyms(&desk.display));
}

#[test]
fn sticky_keys_change_no_text_and_stay_stuck() {
    let desk = desk();
    let terminal = Terminal::open(&desk.display);
    let mut agent = agent(&desk);
    let stuck = stick_keys(&desk.display);
    agent.type_text("aB1");
    wait_eq("aB1", || terminal.text());
    assert_eq!(modifiers(&desk.display), stuck);
}

#[test]
fn a_keyboard_with_a_layout_of_its_own_keeps_it() {
    use x11rb::protocol::xinput::{ConnectionExt as _, Device};
    let desk = desk();
    let terminal = Terminal::open(&desk.display);
    desk.display.set_layout(Layout::named("us"));
    let devices = desk.display.connection().xinput_xi_query_device(Device::ALL);
    let devices = devices.unwrap().reply().unwrap().infos;
    let physical = devices.iter().find(|it| it.name.ends_with(b"virtual keyboard")).unwrap();
    desk.display.run("setxkbmap", &["-device", &physical.deviceid.to_string(), "de"]);
    let mut agent = agent(&desk);

    // On a German keyboard, the key of the American y is z.
    desk.person().press("y");
    wait_eq("z", || terminal.text());
    let german = keysyms(&desk.display);
    agent.screenshot();
    agent.type_text("yz@ß天");
    wait_eq("zyz@ß天", || terminal.text());
    desk.person().press("y");
    wait_eq("zyz@ß天z", || terminal.text());
    assert_eq!(keysyms(&desk.display), german);
}

#[test]
fn a_left_click_is_the_primary_button_of_a_left_handed_mouse() {
    let desk = OwnDisplay::start(640, 480);
    let (probe, x) = (rig::Probe::open(&desk.display), desk.display.connection());
    let mut buttons = x.get_pointer_mapping().unwrap().reply().unwrap().map;
    buttons.swap(0, 2);
    x.set_pointer_mapping(&buttons).unwrap().reply().unwrap();
    agent(&desk).click(30, 40);
    probe.expect(&["press 1 at 30,40", "release 1 at 30,40"]);
}
