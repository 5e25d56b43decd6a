use deskhand_picture::Rect;

use super::*;

/// A machine, and a clock that only the test moves.
struct Scene {
    machine: Takeover,
    now: Instant,
}

impl Scene {
    fn new() -> Self {
        let mut machine = Takeover::default();
        machine.set_hotkey("ctrl+alt+shift+k".parse().unwrap());
        let area = Rect { x: -800, y: 0, width: 800, height: 600 };
        machine.set_monitors(&[Monitor { name: "left".into(), area, primary: true }]);
        Self { machine, now: Instant::now() }
    }

    fn after(&mut self, millis: u64) -> &mut Self {
        self.now += Duration::from_millis(millis);
        self
    }

    fn did(&mut self, input: Input) -> &mut Self {
        self.machine.person_did(input, self.now);
        self
    }

    fn moves(&mut self, x: i32, y: i32) -> &mut Self {
        self.did(Input::Move(DisplayPoint { x, y }))
    }

    fn taps(&mut self, chord: &str, window: u64) -> &mut Self {
        let keys: Vec<Key> = chord.split('+').map(|key| key.parse().unwrap()).collect();
        for &key in &keys {
            self.did(Input::KeyDown {
                code: key.keysym(),
                meanings: vec![key],
                window: Some(window),
            });
        }
        keys.iter().fold(self, |scene, key| scene.did(Input::KeyUp { code: key.keysym() }))
    }

    fn agent_acts(&mut self) -> &mut Self {
        self.machine.agent_begins();
        self.machine.agent_ends(self.now);
        self
    }

    fn is_quiet(&self) -> bool {
        self.machine.is_quiet(self.now)
    }

    fn agent_pressed_last(&self) -> bool {
        self.machine.agent_pressed_last(self.now)
    }
}

#[test]
fn quiet_counts_from_the_latest_input() {
    let mut scene = Scene::new();
    assert!(scene.is_quiet());
    assert!(!scene.moves(-5, 5).after(1000).did(Input::Other).after(1499).is_quiet());
    assert!(scene.after(1).is_quiet());
}

#[test]
fn the_hotkey_is_its_keys_held_together_on_either_side() {
    for (chords, stops) in [
        ("ctrl+alt+shift+k", true),
        ("Shift_R+Meta_L+Control_R+K", true),
        ("k+super+shift+alt+ctrl", true),
        ("ctrl+alt+k", false),
        ("ctrl+alt+shift k", false),
    ] {
        let mut scene = Scene::new();
        chords.split(' ').for_each(|chord| _ = scene.taps(chord, 1));
        assert_eq!(scene.machine.stop, stops.then_some(Stop::Hotkey), "{chords}");
    }
}

#[test]
fn only_the_corner_itself_stops() {
    let mut scene = Scene::new();
    assert!(scene.moves(-800, 2).moves(-798, 0).moves(0, 0).machine.check().is_ok());
    assert_eq!(scene.moves(-799, 1).machine.stop, Some(Stop::Corner));
}

#[test]
fn a_pointer_that_the_agent_left_in_the_corner_is_no_trap_and_no_shield() {
    let parked = || {
        let mut scene = Scene::new();
        scene.machine.agent_moves(DisplayPoint { x: -800, y: 0 });
        scene
    };
    assert!(parked().moves(-799, 0).after(60_000).moves(-800, 0).machine.check().is_ok());
    assert!(parked().moves(-790, 9).moves(-800, 0).machine.check().is_err());
    assert!(parked().moves(-800, 0).after(500).moves(-800, 0).machine.check().is_err());
}

#[test]
fn nothing_clears_a_stop() {
    let mut scene = Scene::new();
    scene.moves(-800, 0).moves(-5, 5).after(60_000).agent_acts().taps("ctrl+alt+shift+k", 1);
    scene.machine.halt(Stop::Blind);
    assert_eq!(scene.machine.stop, Some(Stop::Corner));
    assert_eq!(scene.machine.check().unwrap_err().kind(), ErrorKind::Stopped);
}

#[test]
fn leaving_a_window_by_keyboard_is_no_use_of_it() {
    let mut scene = Scene::new();
    scene.taps("y", 1).agent_acts().taps("alt+Tab", 2).taps("super+1", 3).taps("shift", 4);
    scene.taps("alt+y", 5).taps("super+Return", 6).taps("Tab", 7);
    scene.did(Input::Click { window: Some(8) });
    assert_eq!(scene.machine.used_since_agent(), [5, 6, 7, 8]);
}

#[test]
fn a_press_is_the_persons_only_once_the_agents_has_died_away() {
    let mut scene = Scene::new();
    assert!(!scene.agent_pressed_last());
    assert!(scene.agent_acts().after(5000).moves(-5, 5).agent_pressed_last());
    assert!(!scene.taps("Return", 1).agent_pressed_last());
    assert!(scene.agent_acts().after(100).taps("Return", 1).agent_pressed_last());
}
