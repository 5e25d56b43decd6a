//! Text arrives as written although the person has pinyin on, and their pinyin still works after.

use rig::{
    App, Display, InputMethod, OwnDisplay, PATIENCE, Session, Setup, TextField, Toolkit, json,
    samples::{self, OFF_THE_LAYOUT},
    wait_eq, wait_until,
};

use super::{TOOK_OVER, desk};

struct Desk {
    session: Session,
    method: InputMethod,
    /// The display, as applications that use the input method see it.
    display: Display,
    own: OwnDisplay,
}

impl Desk {
    fn with(start: impl FnOnce(&Display) -> InputMethod) -> Self {
        let own = desk();
        let method = start(&own.display);
        // A client passes on few variables, so the server must find the input method without them.
        let setup = Setup::new().on_host(&own.display).flags(&["--settle-timeout", "20"]);
        let setup = setup.env("HOME", method.home()).env("XDG_RUNTIME_DIR", method.home());
        let mut display = Display::connect(own.display.name());
        display.variables.clone_from(&method.variables);
        Self { session: setup.start(), method, display, own }
    }

    fn fcitx(behaviour: &str) -> Self {
        Self::with(|display| InputMethod::fcitx(display, "keyboard-us", behaviour))
    }

    fn ask(&self, program: &str, arguments: &[&str]) -> String {
        self.method.run(&self.display, program, arguments)
    }

    /// Opens a field, and switches fcitx5 to pinyin in it.
    fn field_with_fcitx(&mut self, toolkit: Toolkit) -> TextField {
        let field = TextField::open(toolkit, &self.display);
        self.switch_fcitx_on();
        self.session.screenshot();
        field
    }

    fn switch_fcitx_on(&self) {
        wait_until("a field to have the focus", || {
            // An application that starts on a slow machine may tell of its focus only with a key.
            self.own.person().press("ctrl");
            self.fcitx_knows_the_focus()
        });
        wait_eq("pinyin", || {
            self.ask("fcitx5-remote", &["-o"]);
            self.ask("fcitx5-remote", &["-n"])
        });
    }

    fn fcitx_knows_the_focus(&self) -> bool {
        let ask = "--print-reply --dest=org.fcitx.Fcitx5 /controller \
                   org.fcitx.Fcitx.Controller1.DebugInfo";
        self.ask("dbus-send", &ask.split(' ').collect::<Vec<_>>()).contains("focus:1")
    }

    fn fcitx_is_on(&self) -> bool {
        self.ask("fcitx5-remote", &[]) == "2"
    }

    /// What the person gets for the keys y and 1.
    fn person_types(&mut self, field: &mut TextField) -> String {
        self.own.person().press("y");
        self.own.person().press("1");
        wait_until("the person's keys", || self.own.display.held() == 0);
        self.session.ok("wait", json!({"duration": 0.5}));
        self.session.screenshot();
        field.arrived(&mut self.session, "?", PATIENCE)
    }

    #[track_caller]
    fn assert_person_gets_chinese(&mut self, field: &mut TextField) {
        let text = self.person_types(field);
        assert!(text.chars().count() == 1 && !text.is_ascii(), "{text:?}");
    }

    fn check_text(&mut self, field: &mut TextField) {
        self.assert_person_gets_chinese(field);
        let text =
            format!("google chrome, \"Hi\" 12.\nni hao {OFF_THE_LAYOUT} {}", samples::cjk(40, 0));
        self.session.type_text(&text);
        self.session.key("w o shift+a");
        self.session.ok("type", json!({"text": "de\tle", "paste": true}));
        field.expect(&mut self.session, &format!("{text}woAde\tle"));
        self.assert_person_gets_chinese(field);
    }

    /// Cancels long text, then has the person interrupt it. `is_on` asks the input method.
    fn check_endings(&mut self, field: &mut TextField, is_on: fn(&Self) -> bool) {
        let text = json!({"text": samples::ascii(20_000)});
        let call = self.session.send("type", text.clone());
        wait_until("the input method to be set aside", || !is_on(self));
        self.session.client.cancel(call);
        wait_until("it to be back", || is_on(self));

        let call = self.session.send("type", text);
        wait_until("the input method to be set aside", || !is_on(self));
        self.own.person().move_to(300, 300);
        assert!(self.session.client.finish(call).error().contains(TOOK_OVER));
        assert!(is_on(self));
        self.session.screenshot();
        let arrived = field.arrived(&mut self.session, "", PATIENCE);
        assert!(arrived.is_ascii(), "{arrived}");
    }
}

const TOOLKITS: [Toolkit; 4] = [Toolkit::Gtk, Toolkit::Qt, Toolkit::Xterm, Toolkit::Chromium];

#[test]
fn exact_through_fcitx() {
    let mut desk = Desk::fcitx("");
    for toolkit in TOOLKITS {
        let mut field = desk.field_with_fcitx(toolkit);
        desk.check_text(&mut field);
    }
}

#[test]
fn exact_through_ibus() {
    let mut desk = Desk::with(InputMethod::ibus);
    for toolkit in TOOLKITS {
        let mut field = TextField::open(toolkit, &desk.display);
        desk.check_text(&mut field);
    }
}

#[test]
fn fcitx_comes_back_after_a_cancel_and_an_error() {
    let mut desk = Desk::fcitx("");
    let mut field = desk.field_with_fcitx(Toolkit::Xterm);
    desk.check_endings(&mut field, Desk::fcitx_is_on);
}

#[test]
fn ibus_comes_back_after_a_cancel_and_an_error() {
    let mut desk = Desk::with(InputMethod::ibus);
    let mut field = TextField::open(Toolkit::Xterm, &desk.display);
    desk.check_endings(&mut field, |desk| desk.ask("ibus", &["engine"]) == "libpinyin");
}

#[test]
fn ibus_keeps_its_english_mode() {
    let mut desk = Desk::with(InputMethod::ibus);
    let mut field = TextField::open(Toolkit::Gtk, &desk.display);
    desk.assert_person_gets_chinese(&mut field);
    desk.own.person().press("shift");
    assert_eq!(desk.person_types(&mut field), "y1");
    desk.session.type_text("google");
    field.expect(&mut desk.session, "google");
    assert_eq!(desk.person_types(&mut field), "y1");
}

#[test]
fn fcitx_that_has_no_plain_method_is_passed_by() {
    let mut desk = Desk::with(|display| InputMethod::fcitx(display, "shuangpin", ""));
    let mut field = desk.field_with_fcitx(Toolkit::Gtk);
    desk.check_text(&mut field);
    assert!(desk.fcitx_is_on());
}

#[test]
fn an_input_method_that_is_out_of_reach_is_passed_by() {
    let mut desk = Desk::fcitx("");
    desk.session = super::agent(&desk.own);
    let mut field = desk.field_with_fcitx(Toolkit::Gtk);
    desk.session.type_text("google\nchrome");
    field.expect(&mut desk.session, "google\nchrome");
    assert!(desk.fcitx_is_on());
}

#[test]
fn exact_in_a_field_whose_focus_fcitx_has_lost_track_of() {
    const TAKE_THE_FOCUS_AND_END: &str = "
from gi.repository import Gio, GLib
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
def call(path, interface, method, arguments):
    return bus.call_sync('org.fcitx.Fcitx5', path, interface, method, arguments, None, 0, -1)
display = GLib.Variant('(a(ss))', [[('display', 'x11:')]])
made = call('/org/freedesktop/portal/inputmethod', 'org.fcitx.Fcitx.InputMethod1', 'CreateInputContext', display)
call(made[0], 'org.fcitx.Fcitx.InputContext1', 'FocusIn', None)";
    let mut desk = Desk::fcitx("");
    let mut field = desk.field_with_fcitx(Toolkit::Gtk);
    desk.ask("/usr/bin/python3", &["-c", TAKE_THE_FOCUS_AND_END]);
    wait_until("fcitx to lose the focus", || !desk.fcitx_knows_the_focus());
    desk.session.type_text("google chrome");
    field.expect(&mut desk.session, "google chrome");
    desk.assert_person_gets_chinese(&mut field);
}

/// Types long text into a terminal with pinyin on, until another terminal takes the focus.
fn lose_the_focus(desk: &mut Desk) -> (TextField, App) {
    let field = desk.field_with_fcitx(Toolkit::Xterm);
    let call = desk.session.send("type", json!({"text": samples::ascii(20_000)}));
    wait_until("the input method to be set aside", || !desk.fcitx_is_on());
    let other = App::open(&desk.display, "xterm", |command, _| _ = command.args(["-e", "cat"]));
    desk.session.client.finish(call).error();
    (field, other)
}

#[test]
fn a_field_that_lost_the_focus_has_fcitx_on_when_it_gets_it_back() {
    let mut desk = Desk::fcitx("");
    let (_field, other) = lose_the_focus(&mut desk);
    assert!(!desk.fcitx_is_on());
    drop(other);
    wait_eq(true, || desk.fcitx_is_on());
}

#[test]
fn fcitx_that_is_on_for_all_fields_is_on_again_in_any() {
    let mut desk = Desk::fcitx("ShareInputState=All");
    let _terminals = lose_the_focus(&mut desk);
    wait_eq(true, || desk.fcitx_is_on());
}
