//! Everything here is checked by decoding the image with the `image` crate.

use std::io::Cursor;

use deskhand_picture::{DisplayPoint, Encoder, Error, Frame, Image, Limits, Pointer, Rect, Size};
use image::{ImageFormat, RgbImage, imageops};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

#[derive(Clone)]
struct Screen {
    size: Size,
    bgrx: Vec<u8>,
}

impl Screen {
    fn new(size: Size, mut rgb: impl FnMut(u32, u32) -> [u8; 3]) -> Self {
        let points = (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y)));
        let pixels = points.map(|(x, y)| rgb(x, y));
        Self { size, bgrx: pixels.flat_map(|[r, g, b]| [b, g, r, 0]).collect() }
    }

    fn gradient(size: Size) -> Self {
        Self::new(size, |x, y| [(x * 255 / size.width) as u8, (y * 255 / size.height) as u8, 40])
    }

    fn noise(size: Size) -> Self {
        let mut state = 1_u64;
        Self::new(size, |_, _| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            [32, 40, 48].map(|shift| (state >> shift) as u8)
        })
    }

    fn frame(&self) -> Frame<'_> {
        Frame { size: self.size, bgrx: &self.bgrx, damage: None, pointer: None }
    }

    fn pixel(&mut self, x: i64, y: i64) -> Option<&mut [u8]> {
        let (width, height) = (self.size.width.into(), self.size.height.into());
        ((0..width).contains(&x) && (0..height).contains(&y))
            .then(|| &mut self.bgrx[(y * width + x) as usize * 4..][..4])
    }

    fn edit(&mut self, rect: Rect, change: impl Fn(&mut [u8])) {
        for (x, y) in points(rect) {
            self.pixel(x, y).map(&change);
        }
    }

    fn rgb(&self, pointer: Option<&Pointer>) -> RgbImage {
        let mut screen = self.clone();
        if let Some(Pointer { at, size, argb }) = pointer {
            for ((x, y), argb) in points(rect(at.x, at.y, size.width, size.height)).zip(argb) {
                let over = argb.to_le_bytes().map(f32::from);
                for (under, colour) in screen.pixel(x, y).into_iter().flatten().zip(over) {
                    *under = (colour + f32::from(*under) * (1.0 - over[3] / 255.0)).round() as u8;
                }
            }
        }
        let rgb = screen.bgrx.chunks(4).flat_map(|p| [p[2], p[1], p[0]]).collect();
        RgbImage::from_raw(self.size.width, self.size.height, rgb).unwrap()
    }
}

fn rect(x: i32, y: i32, width: u32, height: u32) -> Rect {
    Rect { x, y, width, height }
}

fn points(rect: Rect) -> impl Iterator<Item = (i64, i64)> {
    let span = |start: i32, length: u32| i64::from(start)..i64::from(start) + i64::from(length);
    span(rect.y, rect.height).flat_map(move |y| span(rect.x, rect.width).map(move |x| (x, y)))
}

fn decode(image: &Image) -> RgbImage {
    let format = ImageFormat::from_mime_type(image.media_type()).unwrap();
    let decoded = image::load_from_memory_with_format(&image.bytes(), format).unwrap();
    assert_eq!(Size::new(decoded.width(), decoded.height()), image.size());
    decoded.as_rgb8().expect("an image is opaque RGB").clone()
}

fn worst_error(a: &RgbImage, b: &RgbImage) -> u8 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

fn encoder(picture: Size) -> Encoder {
    Encoder::new(Limits::default(), picture)
}

#[derive(Clone, Debug)]
struct Step {
    /// Where to write, which byte of each pixel, and its new value.
    edits: Vec<(Rect, usize, u8)>,
    /// Damage beyond the edits; `None` reports that it is unknown.
    extra_damage: Option<Vec<Rect>>,
    /// A new pointer, or `None` to leave it alone.
    pointer: Option<Option<Pointer>>,
    call: Call,
}

#[derive(Clone, Copy, Debug)]
enum Call {
    Screenshot,
    Zoom,
    NoteDamage,
    Malformed,
}

fn sizes() -> impl Strategy<Value = Size> {
    (1..40_u32, 1..200_u32).prop_map(|(width, height)| Size::new(width, height))
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let rects = || {
        (-9..30, -9..200, 0..40_u32, prop_oneof![0..3_u32, 0..90_u32])
            .prop_map(|(x, y, w, h)| rect(x, y, w, h))
    };
    let pointer = (-6..40, -6..200, vec(any::<u32>(), 35)).prop_map(|(x, y, argb)| Pointer {
        at: DisplayPoint { x, y },
        size: Size::new(5, 7),
        argb,
    });
    let call = prop_oneof![
        4 => Just(Call::Screenshot),
        1 => Just(Call::Zoom),
        1 => Just(Call::NoteDamage),
        1 => Just(Call::Malformed),
    ];
    let parts = (
        vec((rects(), 0..4_usize, prop_oneof![Just(40), any::<u8>()]), 0..3),
        proptest::option::weighted(0.8, vec(rects(), 0..2)),
        proptest::option::of(proptest::option::weighted(0.8, pointer)),
        call,
    );
    vec(
        parts.prop_map(|(edits, extra_damage, pointer, call)| Step {
            edits,
            extra_damage,
            pointer,
            call,
        }),
        1..14,
    )
}

/// Plays `steps`. Each screenshot must be the one that a new encoder makes, and `check` is given
/// it with the pixels that the screen shows.
fn play(
    size: Size,
    picture: Size,
    limits: Limits,
    steps: Vec<Step>,
    check: impl Fn(&Image, RgbImage),
) {
    let mut screen = Screen::gradient(size);
    let mut encoder = Encoder::new(limits, picture);
    let (mut pointer, mut previous) = (None, None);
    for step in steps {
        for &(rect, byte, value) in &step.edits {
            screen.edit(rect, |pixel| pixel[byte] = value);
        }
        let edited = step.edits.iter().map(|edit| edit.0);
        let damage: Option<Vec<_>> = step.extra_damage.map(|extra| edited.chain(extra).collect());
        pointer = step.pointer.unwrap_or(pointer);
        let frame =
            Frame { damage: damage.as_deref(), pointer: pointer.as_ref(), ..screen.frame() };
        match step.call {
            Call::NoteDamage => encoder.note_damage(&frame),
            Call::Zoom => drop(encoder.zoom(&frame, rect(0, 0, 9, 9)).unwrap()),
            Call::Malformed => assert!(encoder.screenshot(&Frame { bgrx: &[], ..frame }).is_err()),
            Call::Screenshot => {
                let shot = encoder.screenshot(&frame).unwrap();
                let bare = Some(screen.rgb(None));
                assert_eq!(shot.changed, bare != previous);
                previous = bare;
                let fresh = Encoder::new(limits, picture).screenshot(&frame).unwrap();
                assert_eq!(shot.image, fresh.image);
                check(&shot.image, screen.rgb(frame.pointer));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_history_decodes_to_the_exact_pixels(size in sizes(), steps in steps()) {
        play(size, size, Limits::default(), steps, |image, shown| assert!(decode(image) == shown));
    }

    #[test]
    fn any_history_scales_and_fits_as_a_full_redo_does(
        size in sizes(),
        picture in sizes(),
        budget in 1_500..9_000_usize,
        steps in steps(),
    ) {
        play(size, picture, Limits::default().with_byte_budget(budget), steps, |image, _| {
            assert_eq!(decode(image).dimensions(), (picture.width, picture.height));
            assert!(image.bytes().len() <= budget);
        });
    }

    #[test]
    fn a_zoom_shows_its_region_alone(
        (x, y, width, height) in (-9..60, -9..90, 10..70_u32, 10..99_u32),
        picture in sizes(),
    ) {
        let mut screen = Screen::new(Size::new(60, 90), |_, _| [0; 3]);
        screen.edit(rect(x, y, width, height), |pixel| pixel[2] = 200);
        let zoom = encoder(picture).zoom(&screen.frame(), rect(x, y, width, height)).unwrap();
        let Size { width, height } = zoom.size();
        prop_assert!(width <= picture.width && height <= picture.height);
        prop_assert!(width == picture.width || height == picture.height);
        prop_assert!(decode(&zoom).pixels().all(|pixel| pixel.0 == [200, 0, 0]));
    }

    #[test]
    fn fit_keeps_the_limits_and_the_shape(
        (width, height) in (1..9_000_u32, 1..9_000_u32),
        bounds in (1..4_000_u32, 1..4_000_u32),
    ) {
        let screen = Size::new(width, height);
        let default = Limits::default().fit(screen);
        prop_assert!(default.width.max(default.height) <= 1568);
        prop_assert!(default.width.div_ceil(28) * default.height.div_ceil(28) <= 1568);
        let within = Limits::within(Size::new(bounds.0, bounds.1)).fit(screen);
        prop_assert!(within.width <= bounds.0 && within.height <= bounds.1);
        for fit in [default, within] {
            prop_assert!((1..=width).contains(&fit.width) && (1..=height).contains(&fit.height));
            prop_assert!((fit.width * height).abs_diff(fit.height * width) <= width.max(height));
        }
    }
}

#[test]
fn common_screens_fit_as_large_as_they_may() {
    let fit = |screen: &str| Limits::default().fit(screen.parse().unwrap()).to_string();
    assert_eq!(fit("1280x800"), "1280x800");
    assert_eq!(fit("1920x1080"), "1456x819");
    assert_eq!(fit("3840x2160"), "1456x819");
    assert_eq!(fit("1080x1920"), "819x1456");
    assert_eq!(fit("5120x1440"), "1568x441");
    let screen = Size::new(2560, 1440);
    assert_eq!(Limits::within(Size::new(2576, 2576)).fit(screen), screen);
}

#[test]
fn sizes_parse_as_people_write_them() {
    for text in ["1280x800", "1280X800", "1280×800", " 1280 x 800\r\n"] {
        assert_eq!(text.parse(), Ok(Size::new(1280, 800)));
    }
    for text in ["", "1280", "0x800", "1280x0", "-1x5", "1280x800x24", "99999999999x1"] {
        assert!(text.parse::<Size>().unwrap_err().to_string().contains("such as 1280x800"));
    }
}

#[test]
fn scaled_bands_meet_without_seams() {
    let screen = Screen::new(Size::new(90, 700), |x, y| {
        [x, y, x + y].map(|at| (128.0 + 100.0 * (at as f32 / 9.0).sin()) as u8)
    });
    for picture in [Size::new(68, 531), Size::new(34, 265), Size::new(120, 933)] {
        let image = encoder(picture).screenshot(&screen.frame()).unwrap().image;
        let filter = imageops::FilterType::Triangle;
        let whole = imageops::resize(&screen.rgb(None), picture.width, picture.height, filter);
        assert!(worst_error(&decode(&image), &whole) <= 4, "{picture}");
    }
}

#[test]
fn a_zoom_at_the_picture_size_has_the_exact_pixels_and_the_pointer() {
    let screen = Screen::noise(Size::new(200, 150));
    let arrow = Pointer::arrow(DisplayPoint { x: 100, y: 70 });
    let frame = Frame { pointer: Some(&arrow), ..screen.frame() };
    let zoom = encoder(Size::new(120, 100)).zoom(&frame, rect(80, 50, 500, 500)).unwrap();
    let expected = imageops::crop_imm(&screen.rgb(Some(&arrow)), 80, 50, 120, 100).to_image();
    assert!(decode(&zoom) == expected);
}

#[test]
fn a_screen_of_another_size_is_scaled_to_the_same_picture() {
    let picture = Size::new(64, 40);
    let mut encoder = encoder(picture);
    for (size, grey) in [(picture, 10), (Size::new(40, 64), 20), (picture, 30)] {
        let screen = Screen::new(size, |_, _| [grey; 3]);
        let shot = encoder.screenshot(&Frame { damage: Some(&[]), ..screen.frame() }).unwrap();
        assert!(shot.changed);
        assert!(decode(&shot.image) == RgbImage::from_pixel(64, 40, [grey; 3].into()));
    }
}

#[test]
fn a_png_is_kept_to_the_last_byte_of_the_budget_and_then_a_faithful_jpeg() {
    let screen = Screen::gradient(Size::new(251, 333));
    let shoot = |budget| {
        let limits = Limits::default().with_byte_budget(budget);
        Encoder::new(limits, screen.size).screenshot(&screen.frame()).map(|shot| shot.image)
    };
    let png = shoot(usize::MAX).unwrap();
    assert_eq!(png.media_type(), "image/png");
    assert_eq!(shoot(png.bytes().len()), Ok(png.clone()));
    let jpeg = shoot(png.bytes().len() - 1).unwrap();
    assert_eq!(jpeg.media_type(), "image/jpeg");
    assert!(worst_error(&decode(&jpeg), &screen.rgb(None)) <= 8);
    assert_eq!(shoot(100), Err(Error::OverBudget { size: screen.size, budget: 100 }));
}

#[test]
fn noise_fits_and_the_png_returns_after_it() {
    let size = Size::new(1280, 800);
    let mut encoder = encoder(size);
    let noise = encoder.screenshot(&Screen::noise(size).frame()).unwrap().image;
    assert_eq!((noise.media_type(), decode(&noise).dimensions()), ("image/jpeg", (1280, 800)));
    assert!(noise.bytes().len() <= 500_000);
    let stripes = Screen::new(size, |x, y| [x as u8 & 8, y as u8, 0]);
    assert!(decode(&encoder.screenshot(&stripes.frame()).unwrap().image) == stripes.rgb(None));
}

#[test]
fn desktops_that_share_the_workers_keep_their_own_pixels() {
    std::thread::scope(|scope| {
        for desktop in 0..8 {
            scope.spawn(move || {
                let size = Size::new(50 + u32::from(desktop), 400);
                let mut encoder = encoder(size);
                for turn in 0..5 {
                    let screen = Screen::new(size, |_, y| [desktop, turn, y as u8]);
                    let image = encoder.screenshot(&screen.frame()).unwrap().image;
                    assert!(decode(&image) == screen.rgb(None));
                }
            });
        }
    });
}

#[test]
fn malformed_input_is_an_error() {
    let screen = Screen::gradient(Size::new(8, 8));
    let (size, frame) = (screen.size, screen.frame());
    let refusal = |frame| encoder(size).screenshot(&frame).unwrap_err();
    assert_eq!(refusal(Frame { bgrx: &[0; 9], ..frame }), Error::FrameLength { size, bytes: 9 });
    for size in [Size::new(0, 8), Size::new(u32::MAX, u32::MAX)] {
        assert_eq!(refusal(Frame { size, ..frame }), Error::UnsupportedSize(size));
        assert_eq!(encoder(size).screenshot(&frame), Err(Error::UnsupportedSize(size)));
    }
    let short = Pointer { at: DisplayPoint { x: 0, y: 0 }, size, argb: vec![0] };
    assert_eq!(
        refusal(Frame { pointer: Some(&short), ..frame }),
        Error::PointerLength { size, pixels: 1 }
    );
    for region in [rect(8, 0, 4, 4), rect(1, 1, 0, 4), rect(i32::MAX, i32::MIN, u32::MAX, 1)] {
        assert_eq!(
            encoder(size).zoom(&frame, region),
            Err(Error::EmptyRegion { region, screen: size })
        );
    }
}

#[test]
fn ready_files_pass_through_unless_broken() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        let mut file = Vec::new();
        let pixels = Screen::noise(Size::new(30, 20)).rgb(None);
        pixels.write_to(&mut Cursor::new(&mut file), format).unwrap();
        let image = Image::from_bytes(&file).unwrap();
        assert_eq!(format!("{image:?}"), format!("Image(30x20 {})", format.to_mime_type()));
        assert_eq!(image.bytes(), file);
        assert!(matches!(Image::from_bytes(&file[..100]), Err(Error::Unreadable(_))));
    }
    assert!(matches!(Image::from_bytes(b"GIF89a"), Err(Error::Unreadable(_))));
}
