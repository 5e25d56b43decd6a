//! What screenshots and zooms show.

use image::ImageFormat;
use rig::{Browser, Picture, Probe, json, pages};

use super::{setup, with_probe};

const RED: u32 = 0xcc2200;
const BLUE: u32 = 0x2244cc;

#[test]
fn a_screenshot_has_the_exact_pixels() {
    let (mut session, probe) = with_probe();
    probe.mark(100, 200, 21, RED);
    let picture = session.screenshot();
    assert_eq!((picture.size(), picture.format), ((1280, 800), ImageFormat::Png));
    assert_eq!(picture.find(RED), Some((110, 210)));

    probe.mark(1259, 779, 21, BLUE);
    let picture = session.screenshot();
    assert_eq!((picture.find(RED), picture.find(BLUE)), (Some((110, 210)), Some((1269, 789))));
}

#[test]
fn the_pointer_is_drawn_where_it_is_and_leaves_no_trail() {
    let (mut session, _probe) = with_probe();
    let places = [(300, 200), (900, 600)];
    let [first, second] = places.map(|(x, y)| {
        session.ok("mouse_move", json!({"x": x, "y": y}));
        session.screenshot()
    });
    let changed = first.differences(&second);
    let near = |a: (u32, u32), b: (u32, u32)| a.0.abs_diff(b.0) < 32 && a.1.abs_diff(b.1) < 32;
    for place in places {
        assert!(changed.iter().any(|&point| near(point, place)), "no pointer at {place:?}");
    }
    assert!(changed.iter().all(|&point| places.iter().any(|&place| near(point, place))));
}

#[test]
fn a_zoom_enlarges_its_region() {
    let (mut session, probe) = with_probe();
    probe.mark(140, 220, 20, RED);
    let zoom = session.ok("zoom", json!({"x0": 100, "y0": 200, "x1": 260, "y1": 300})).picture();
    assert_eq!(zoom.size(), (1280, 800));
    let (x, y) = zoom.find(RED).expect("the mark");
    assert!(x.abs_diff(400) <= 8 && y.abs_diff(240) <= 8, "the mark is at {x},{y}");
}

#[test]
fn on_a_scaled_display_a_click_hits_what_the_screenshot_showed() {
    let mut session = setup().size(2560, 1600).start();
    let probe = Probe::open(session.display());
    probe.mark(2520, 1560, 20, RED);
    let picture = session.screenshot();
    let (width, height) = picture.size();
    assert!(width <= 1568 && width.div_ceil(28) * height.div_ceil(28) <= 1568, "{width}x{height}");

    let (x, y) = picture.find(RED).expect("the mark");
    session.click(x, y);
    let (at_x, at_y) = session.display().pointer();
    assert!(at_x.abs_diff(2530) <= 3 && at_y.abs_diff(1570) <= 3, "{at_x},{at_y}");
    probe.expect(&[&format!("press 1 at {at_x},{at_y}"), &format!("release 1 at {at_x},{at_y}")]);
    assert!(session.ok("cursor_position", json!({})).text().contains(&format!("X={x},Y={y}")));
}

#[test]
fn a_zoom_shows_detail_that_the_screenshot_lost() {
    let mut session = setup().size(2560, 1600).start();
    let probe = Probe::open(session.display());
    probe.mark(201, 201, 1, 0x000000);
    let darkest = |picture: Picture| {
        // A part that holds neither the caret nor the pointer.
        let part = image::imageops::crop_imm(&picture.pixels, 50, 50, 500, 340).to_image();
        part.iter().copied().min().unwrap()
    };
    assert!(darkest(session.screenshot()) > 100);
    let zoom = session.ok("zoom", json!({"x0": 90, "y0": 90, "x1": 170, "y1": 140})).picture();
    assert!(darkest(zoom) < 60);
}

#[test]
fn max_image_raises_the_size() {
    let mut session = setup().size(1920, 1080).flags(&["--max-image", "1920x1080"]).start();
    assert_eq!(session.screenshot().size(), (1920, 1080));
}

#[test]
fn a_photograph_keeps_its_size_within_the_byte_budget() {
    let mut session = setup().start();
    let _browser = Browser::chromium(session.display(), pages::PHOTO);
    let picture = session.screenshot();
    assert_eq!((picture.size(), picture.format), ((1280, 800), ImageFormat::Jpeg));
    assert!(picture.file.len() <= 512_000, "{} bytes", picture.file.len());
    for (x, y) in [(100, 100), (1000, 300), (400, 700)] {
        let [shown, real] = [picture.colour(x, y), session.display().colour(x, y)];
        let mut channels = shown.to_be_bytes().into_iter().zip(real.to_be_bytes());
        assert!(channels.all(|(a, b)| a.abs_diff(b) < 32), "{shown:06x} for {real:06x}");
    }
}
