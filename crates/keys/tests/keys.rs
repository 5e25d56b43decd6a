//! The crate through its public interface.

use deskhand_keys::{Chord, Dangers, ErrorKind, Key, Sequence, check_typed_text};
use proptest::{prelude::*, test_runner::RngSeed};

fn reason(chord: &str) -> Option<String> {
    let chord: Chord = chord.parse().unwrap();
    Dangers::default().find(chord.keys()).map(|danger| danger.reason().to_owned())
}

#[test]
fn spellings_reach_their_canonical_form() {
    for (written, canonical) in [
        ("Ctrl+A", "ctrl+a"),
        ("A", "A"),
        ("shift+A", "shift+A"),
        ("Control_R+Shift+É", "Control_R+shift+é"),
        ("CMD+Option+esc", "super+alt+Escape"),
        ("  ctrl+a \r\n BACKSPACE\t", "ctrl+a BackSpace"),
        ("pagedown Next page_up ArrowDown", "Page_Down Page_Down Page_Up Down"),
        ("+ ctrl++ ctrl+++a", "plus ctrl+plus ctrl+plus+a"),
        ("1 + 2", "1 plus 2"),
        ("a+Shift+Control", "shift+ctrl+a"),
        ("shift shift", "shift shift"),
        ("a , b Tab comma Tab asciicircum+a", "a comma b Tab comma Tab asciicircum+a"),
        ("U2191 0x8fb", "U2191 U2190"),
        ("Cyrillic_ve U0432 0x6d7 0x1000432 в", "в в в в в"),
        ("0xffe9+U0077", "alt+w"),
        ("U007F 0x1000008", "Delete BackSpace"),
        ("iso_left_tab 3270_enter xf86audiomute", "ISO_Left_Tab 3270_Enter XF86AudioMute"),
        ("Aacute aacute", "Á á"),
        ("\u{202e} \u{3164} \u{a0}", "U202E U3164 nobreakspace"),
    ] {
        assert_eq!(written.parse::<Sequence>().unwrap().to_string(), canonical);
    }
}

#[test]
fn what_is_not_a_key_is_refused() {
    use ErrorKind::*;
    for (written, kind) in [
        ("", Empty),
        (" ", Empty),
        ("119", KeyCode),
        ("ctrl+09", KeyCode),
        ("ctrl+", MisplacedPlus),
        ("+a", MisplacedPlus),
        ("++", MisplacedPlus),
        ("ctrl++a", MisplacedPlus),
        ("ctrl + a", LoneModifier),
        ("ctrl+control+a", RepeatedKey),
        ("ctrl-c", UnknownKey),
        ("--window", UnknownKey),
        ("/bin/sh", UnknownKey),
        ("exec", UnknownKey),
        ("a_", UnknownKey),
        ("\u{7f}", UnknownKey),
        ("0x0", UnknownKey),
        ("0xffffffff", UnknownKey),
        ("UD800", UnknownKey),
        ("U0001", UnknownKey),
        ("AACUTE", AmbiguousKey),
        ("a+b+c+d+e+f+g+h+i+j+k", TooManyKeys),
        (&"a ".repeat(Sequence::MAX_CHORDS + 1), TooManyChords),
    ] {
        assert_eq!(written.parse::<Sequence>().map_err(|e| e.kind()), Err(kind), "{written:?}");
    }
    assert!("a+b+c+d+e+f+g+h+i+j".parse::<Chord>().is_ok());
    assert!("a ".repeat(Sequence::MAX_CHORDS).parse::<Sequence>().is_ok());
    assert_eq!("ctrl a".parse::<Chord>().unwrap_err().kind(), SpaceInChord);
}

#[test]
fn another_notation_is_refused_with_the_right_spelling() {
    let select_all = [
        "ctrl a",
        "ctrl-a",
        "Ctrl + A",
        "ctrl+ a",
        "ctrl +a",
        "ctrl,a",
        "ctrl, a",
        "<ctrl>+a",
        "^a",
        "^A",
        "^+a",
        "C-a",
        "<C-a>",
        "<Control-a>",
        "⌃A",
        "⌃+a",
        "ctrl＋a",
        "'ctrl+a'",
        "['ctrl', 'a']",
        "Control+KeyA",
        "Key.ctrl+a",
        "Strg+A",
        "ctrl\u{a0}a",
    ];
    for (written, right) in select_all.map(|it| (it, r#""ctrl+a""#)).into_iter().chain([
        ("Shift Tab", r#""shift+Tab""#),
        ("⇧⇥", r#""shift+Tab""#),
        ("ctrl shift t", r#""ctrl+shift+t""#),
        ("ctrl+shift t", r#""ctrl+shift+t""#),
        ("ctrl--", r#""ctrl+-""#),
        ("ctrl + +", r#""ctrl+plus""#),
        ("ctrl+hyphen", r#""ctrl+-""#),
        ("[Enter]", r#""Return""#),
        ("{ENTER}", r#""Return""#),
        ("<CR>", r#""Return""#),
        ("cr", r#""Return""#),
        ("⏎", r#""Return""#),
        ("↓", r#""Down""#),
        ("leftarrow", r#""Left""#),
        ("Page Down", r#""Page_Down""#),
        ("Right Shift", r#""Shift_R""#),
        ("Enter key", r#""Return""#),
        ("Down+Down+Enter", r#""Down Down Return""#),
        ("ctrl+c+ctrl+v", r#""ctrl+c ctrl+v""#),
        ("ctrl+a, Delete", r#""ctrl+a Delete""#),
        ("ctrl+a + Delete", r#""ctrl+a Delete""#),
        ("Tab , Enter", r#""Tab Return""#),
        ("⌘+a", r#""ctrl+a" (on a Mac, "cmd+a")"#),
        ("⌘⇧Z", r#""ctrl+shift+z" (on a Mac, "cmd+shift+z")"#),
        ("ControlOrMeta+a", r#""ctrl+a" (on a Mac, "cmd+a")"#),
    ]) {
        let error = written.parse::<Sequence>().expect_err(written).to_string();
        assert!(error.ends_with(&format!("you probably mean {right}")), "{written}: {error}");
    }
    let error = "ctrl, shift".parse::<Chord>().unwrap_err().to_string();
    assert!(error.ends_with(r#"mean "ctrl+shift""#), "{error}");
    for unclear in ["ctrl+", "ctrl++a", "hunter2", "Shift_L+nothing"] {
        assert!(!unclear.parse::<Sequence>().unwrap_err().to_string().contains("probably"));
    }
}

#[test]
fn a_macs_chord_is_told_from_one_for_the_super_key() {
    let check = |chord: &str| chord.parse::<Chord>().unwrap().check_not_for_mac();
    for (mac, elsewhere) in [
        ("cmd+a", "ctrl+a"),
        ("Meta+Shift+Z", "ctrl+shift+z"),
        ("command", "ctrl"),
        ("cmd+shift+Left", "shift+Home"),
        ("option+Right", "ctrl+Right"),
        ("cmd+Tab", "alt+Tab"),
    ] {
        let error = check(mac).unwrap_err().to_string();
        assert!(error.ends_with(&format!("mean {elsewhere:?}")), "{error}");
    }
    assert!(["super+a", "win+d", "Meta_L+x", "alt+Left"].into_iter().all(|it| check(it).is_ok()));
}

#[test]
fn only_printable_keys_have_a_character() {
    assert_eq!(Key::from_keysym(0x20ac).to_char(), Some('€'));
    for name in ["Return", "Tab", "KP_1", "dead_acute", "F1", "XF86AudioMute"] {
        assert_eq!(name.parse::<Key>().unwrap().to_char(), None, "{name}");
    }
}

#[test]
fn dangerous_chords_are_found_under_any_spelling() {
    let dangerous = "alt+F4 F4+shift+Alt_R 0xffe9+0xffc1 Meta_L+f4 ctrl+F4 CTRL+W ctrl+U0077
        ctrl+0x57 ctrl+shift+w ctrl+q cmd+w win+Q shift+del Shift_R+KP_Delete shift+0xffff
        shift+U007F ctrl+alt+Delete ctrl+alt+backspace ctrl+alt+F1 ctrl+alt+F12 XF86Switch_VT_3
        super+l Hyper_L+r alt+F2 ctrl+alt+t XF86PowerOff xf86sleep";
    for chord in dangerous.split_whitespace() {
        assert!(reason(chord).is_some(), "{chord}");
    }
    for chord in "w F4 Delete ctrl+a ctrl+t shift+w alt+Tab altgr+q ctrl+Delete".split(' ') {
        assert_eq!(reason(chord), None, "{chord}");
    }
}

#[test]
fn the_longest_match_gives_the_reason() {
    assert_eq!(reason("ctrl+alt+F4").unwrap(), "switches to another console");
}

#[test]
fn added_chords_match_their_keypad_twins() {
    for name in ["Home", "Left", "Page_Down", "End", "Insert", "F2", "7", "Tab", "equal"] {
        let mut dangers = Dangers::none();
        dangers.add(name.parse().unwrap(), "matters");
        assert!(dangers.find(&[format!("KP_{name}").parse().unwrap()]).is_some(), "{name}");
    }
}

#[test]
fn a_control_character_is_reported_without_the_text() {
    let error = check_typed_text("sécret\u{1b}").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ControlCharacter { position: 7, character: '\u{1b}' });
    let message = error.to_string();
    assert!(message.contains("U+001B") && !message.contains("cret"), "{message}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_round_trips_or_gets_a_short_plain_error(
        text in r"(ctrl|Shift|F4|0x|U00|cmd|C|[+ ]|[-,^<.⌘↑]|[0-9a-f]|(?s:.)){0,8}|(?s:.){0,200}",
    ) {
        match text.parse::<Sequence>() {
            Ok(sequence) => prop_assert_eq!(sequence.to_string().parse(), Ok(sequence)),
            Err(error) => {
                let message = error.to_string();
                prop_assert!(message.len() < 500);
                prop_assert!(message.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
            }
        }
    }

    #[test]
    fn a_character_survives_its_key(character: char) {
        let key = Key::from_char(character);
        prop_assert_eq!(key.to_char(), Some(character).filter(|c| !c.is_control()));
        prop_assert_eq!(Key::from_keysym(key.keysym()), key);
    }

    #[test]
    fn extra_keys_never_make_a_chord_safe(pick: prop::sample::Index, extra: [char; 3]) {
        let dangers = Dangers::default();
        let danger = *pick.get(&dangers.iter().collect::<Vec<_>>());
        let listed = danger.chord().keys().iter().rev().copied();
        let chord: Chord = extra.map(Key::from_char).into_iter().chain(listed).collect();
        prop_assert!(dangers.find(chord.keys()).is_some());
    }
}
