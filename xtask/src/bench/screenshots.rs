//! Screenshots of a screen that is at rest.

use std::{thread::sleep, time::Duration};

use image::{
    RgbImage,
    imageops::{crop_imm, thumbnail},
};
use rig::{Browser, Display, Picture, json, pages, wait_for};

use super::{
    Options, median,
    report::{Finish, Race, Table},
    stage::{NAMES, Stage},
    timed,
};

pub fn measure(options: &Options) -> Table {
    let mut table = Table::of_races(
        "Screenshots",
        "Chromium shows a page of documentation at 1280x800. Before each call the page changes itself \
         and comes to rest. The servers take turns for 40 rounds, timed from the request to the parsed \
         response, and every picture is compared pixel by pixel with the screen. The speed-up is over \
         the fastest peer.",
    );
    let (mut stage, display) = Stage::start(1280, 800);
    let mut scene = Scene::open(display, pages::DOCS);
    for (work, change, target) in [
        ("screenshot, all changed", Some("turn"), 3.0),
        ("screenshot, one line changed", Some("note"), 6.0),
        ("screenshot, unchanged", None, 8.0),
    ] {
        let finishes = scene.screenshots(&mut stage, change, options.rounds(40));
        table.race(Race { work: work.into(), finishes, target: Some(target) });
    }
    table
}

pub fn measure_large(options: &Options) -> Table {
    let mut table = Table::of_races(
        "Large screens, photographs and zoom",
        "The same, with everything changed, for 9 rounds. Deskhand scales a large screen to the model's \
         limits and sends a photograph as JPEG, while the peers send a PNG at full size, so the work \
         differs and no target is set. 1920x1080 has 2.0 times the pixels of 1280x800, and 3840x2160 \
         8.1 times. The photograph is synthetic. The peers' zoom tools work on windows and are left out.",
    );
    let rounds = options.rounds(9);
    for (width, height, subject, page, change) in [
        (1920, 1080, "documentation", pages::DOCS, "turn"),
        (3840, 2160, "documentation", pages::DOCS, "turn"),
        (1280, 800, "photograph", pages::PHOTO, "develop"),
    ] {
        let (mut stage, display) = Stage::start(width, height);
        let finishes = Scene::open(display, page).screenshots(&mut stage, Some(change), rounds);
        table.race(Race { work: format!("{width}x{height} {subject}"), finishes, target: None });
    }

    let (mut stage, display) = Stage::start(1280, 800);
    let mut scene = Scene::open(display, pages::DOCS);
    let zooms = (0..=rounds).map(|_| {
        let before = scene.change("turn");
        let region = json!({"x0": 260, "y0": 60, "x1": 660, "y1": 310});
        let part = |screen| crop_imm(screen, 260, 60, 400, 250).to_image();
        let (time, reply) = timed(|| stage.deskhand().ok("zoom", region));
        Shot::judge(time, &reply.picture(), &part(&scene.screen), &part(&before))
    });
    let finishes = vec![summary(&zooms.collect::<Vec<_>>())];
    table.race(Race { work: "zoom into 400x250 of text".into(), finishes, target: None });
    table
}

/// A page, and what the screen shows now.
pub struct Scene {
    browser: Browser,
    display: Display,
    screen: RgbImage,
    changes: u32,
}

pub struct Shot {
    time: Duration,
    bytes: usize,
    is_right: bool,
}

impl Scene {
    pub fn open(display: Display, page: &str) -> Self {
        let browser = Browser::chromium(&display, page);
        Self { screen: display.capture(), browser, display, changes: 0 }
    }

    /// Has the page call a function, and waits until the result is at rest. Gives the old screen.
    fn change(&mut self, function: &str) -> RgbImage {
        self.changes += 1;
        self.browser.eval(&format!("{function}({})", self.changes));
        let rested = wait_for("the page to change and come to rest", || {
            let first = self.display.capture();
            sleep(Duration::from_millis(20));
            (first != self.screen && first == self.display.capture()).then_some(first)
        });
        std::mem::replace(&mut self.screen, rested)
    }

    /// Has the page call the function `change`, if any, then takes a screenshot and checks it.
    pub fn shoot_after(
        &mut self,
        change: Option<&str>,
        shoot: impl FnOnce() -> (Duration, Picture),
    ) -> Shot {
        let before = change.map(|function| self.change(function));
        let (time, picture) = shoot();
        Shot::judge(time, &picture, &self.screen, before.as_ref().unwrap_or(&self.screen))
    }

    pub fn screenshots(
        &mut self,
        stage: &mut Stage,
        change: Option<&str>,
        rounds: usize,
    ) -> Vec<Finish> {
        let mut shots = NAMES.map(|_| Vec::new());
        for _ in 0..=rounds {
            for (contender, shots) in stage.contenders().into_iter().zip(&mut shots) {
                shots.push(self.shoot_after(change, || {
                    let (time, reply) = timed(|| contender.screenshot());
                    (time, contender.picture(reply))
                }));
            }
        }
        shots.iter().map(|shots| summary(shots)).collect()
    }
}

impl Shot {
    fn judge(time: Duration, picture: &Picture, screen: &RgbImage, before: &RgbImage) -> Self {
        Self { time, bytes: picture.file.len(), is_right: shows(picture, screen, before) }
    }
}

/// The first shot warms the server up, and only has to be right.
pub fn summary(shots: &[Shot]) -> Finish {
    let time = median(shots[1..].iter().map(|shot| shot.time));
    let bytes = median(shots[1..].iter().map(|shot| shot.bytes));
    Finish { time: shots.iter().all(|shot| shot.is_right).then_some(time), bytes: Some(bytes) }
}

/// A PNG at full size must be exact. Any other picture must be far nearer to now than to before.
fn shows(picture: &Picture, screen: &RgbImage, before: &RgbImage) -> bool {
    const POINTER: u32 = 32;
    let (width, height) = screen.dimensions();
    if picture.format == image::ImageFormat::Png && picture.size() == (width, height) {
        let mut pairs = picture.pixels.enumerate_pixels().zip(screen.pixels());
        return pairs
            .all(|((x, y, a), b)| a == b || (x + POINTER >= width && y + POINTER >= height));
    }
    let small = |image| thumbnail(image, 40, 25).into_raw();
    let ours = small(&picture.pixels);
    let distance = |other| -> u32 {
        ours.iter().zip(small(other)).map(|(a, b)| u32::from(a.abs_diff(b))).sum()
    };
    2 * distance(screen) < distance(before)
}
