//! One monitor, the mouse and the keyboard, as a [`Backend`].

use std::{
    thread,
    time::{Duration, Instant},
};

use deskhand_core::{
    Result, ToolError,
    backend::{Backend, Button, Stroke},
    keys::{Chord, Key},
    picture::{DisplayPoint, Frame, Pointer, Size},
    protocol::Direction,
};
use enigo::{Axis, Enigo, Keyboard, Mouse, Settings};

use super::{Codes, TAKEOVER, chosen};
use crate::native;

/// How long the system may take to move the pointer.
const ARRIVAL: Duration = Duration::from_millis(500);

pub struct Desk {
    enigo: Enigo,
    mark: u32,
    wanted: Option<String>,
    /// The monitor's corner in the system's coordinates, and its pixels to one of those.
    origin: DisplayPoint,
    scale: f64,
    /// The last pixel aimed at. Several share one of the system's points.
    aim: DisplayPoint,
    pixels: Vec<u8>,
    arrow: Pointer,
    /// Each key that is down, with the system's codes that it needs.
    down: Vec<(Key, Vec<u16>)>,
    /// The latest stroke of a button since the pointer last moved on its own.
    last_button: Option<Stroke>,
}

impl Desk {
    pub fn new(wanted: Option<String>, mark: u32) -> Result<Self> {
        let zero = DisplayPoint { x: 0, y: 0 };
        let mut desk = Self {
            enigo: enigo(mark)?,
            mark,
            wanted,
            origin: zero,
            scale: 1.0,
            aim: zero,
            pixels: Vec::new(),
            arrow: Pointer::arrow(zero),
            down: Vec::new(),
            last_button: None,
        };
        desk.measure()?;
        Ok(desk)
    }

    fn measure(&mut self) -> Result<(Size, xcap::Monitor)> {
        let (monitor, handle) = chosen(self.wanted.as_deref())?;
        self.origin = DisplayPoint { x: monitor.area.x, y: monitor.area.y };
        self.scale = native::pixels_per_point(&handle)?;
        let pixels = |points: u32| (f64::from(points) * self.scale).round() as u32;
        Ok((Size::new(pixels(monitor.area.width), pixels(monitor.area.height)), handle))
    }

    fn to_system(&self, at: DisplayPoint) -> DisplayPoint {
        let point = |pixel: i32| (f64::from(pixel) / self.scale).floor() as i32;
        DisplayPoint { x: self.origin.x + point(at.x), y: self.origin.y + point(at.y) }
    }

    fn is_down(&self, code: u16) -> bool {
        self.down.iter().any(|(_, codes)| codes.contains(&code))
    }

    fn send(&mut self, code: u16, direction: enigo::Direction) -> Result<()> {
        self.enigo.key(enigo::Key::Other(code.into()), direction).map_err(blocked)
    }

    fn press(&mut self, key: Key) -> Result<()> {
        let shortcut = self.down.iter().any(|(held, _)| held.is_modifier() && *held != Key::SHIFT);
        let Some(Codes { modifiers, code }) = native::codes(key, shortcut) else {
            return match key.to_char() {
                Some(character) if !shortcut => self.type_text(&[character]),
                _ => Err(ToolError::new(format!("this keyboard has no key {key}"))),
            };
        };
        let codes: Vec<_> = modifiers.into_iter().chain([code]).collect();
        let fresh: Vec<_> = codes.iter().copied().filter(|&code| !self.is_down(code)).collect();
        self.down.push((key, codes));
        fresh.into_iter().try_for_each(|code| self.send(code, enigo::Direction::Press))
    }

    fn release(&mut self, key: Key) -> Result<()> {
        let index = self.down.iter().rposition(|(down, _)| *down == key);
        let mut codes = index.map_or(Vec::new(), |index| self.down.remove(index).1);
        codes.retain(|&code| !self.is_down(code));
        codes.into_iter().rev().try_for_each(|code| self.send(code, enigo::Direction::Release))
    }
}

impl Backend for Desk {
    fn size(&mut self) -> Result<Size> {
        Ok(self.measure()?.0)
    }

    fn capture(&mut self) -> Result<Frame<'_>> {
        let image = self.measure()?.1.capture_image().map_err(|_| {
            ToolError::new("the screen could not be captured; it may be locked or asleep")
        })?;
        let size = Size::new(image.width(), image.height());
        self.pixels = image.into_raw();
        self.pixels.chunks_exact_mut(4).for_each(|pixel| pixel.swap(0, 2));
        self.arrow.at = self.pointer()?;
        Ok(Frame { size, bgrx: &self.pixels, damage: None, pointer: Some(&self.arrow) })
    }

    fn pointer(&mut self) -> Result<DisplayPoint> {
        let at = native::pointer()?;
        if at == self.to_system(self.aim) {
            return Ok(self.aim);
        }
        let pixel = |point: i32| (f64::from(point) * self.scale).round() as i32;
        Ok(DisplayPoint { x: pixel(at.x - self.origin.x), y: pixel(at.y - self.origin.y) })
    }

    fn move_pointer(&mut self, to: DisplayPoint) -> Result<()> {
        // On macOS enigo counts clicks by time alone, and would join two that are far apart.
        if self.down.is_empty() && self.last_button.take_if(|it| *it == Stroke::Release).is_some() {
            self.enigo = enigo(self.mark)?;
        }
        let (target, end) = (self.to_system(to), Instant::now() + ARRIVAL);
        self.aim = to;
        TAKEOVER.lock().agent_moves(target);
        native::move_pointer(&mut self.enigo, target).map_err(blocked)?;
        let undisturbed = TAKEOVER.lock().tick();
        while native::pointer()? != target {
            if Instant::now() >= end || TAKEOVER.lock().tick() != undisturbed {
                return Err(ToolError::new(
                    "the pointer did not arrive: an application has confined or frozen it",
                ));
            }
            thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }

    fn button(&mut self, button: Button, stroke: Stroke) -> Result<()> {
        let button = match (button, native::buttons_are_swapped()) {
            (Button::Middle, _) => enigo::Button::Middle,
            (Button::Left, false) | (Button::Right, true) => enigo::Button::Left,
            _ => enigo::Button::Right,
        };
        let direction = match stroke {
            Stroke::Press => enigo::Direction::Press,
            Stroke::Release => enigo::Direction::Release,
        };
        self.last_button = Some(stroke);
        self.enigo.button(button, direction).map_err(blocked)
    }

    fn wheel(&mut self, direction: Direction) -> Result<()> {
        let (notches, axis) = match direction {
            Direction::Up => (-1, Axis::Vertical),
            Direction::Down => (1, Axis::Vertical),
            Direction::Left => (-1, Axis::Horizontal),
            Direction::Right => (1, Axis::Horizontal),
        };
        self.enigo.scroll(notches, axis).map_err(blocked)
    }

    fn key(&mut self, key: Key, stroke: Stroke) -> Result<()> {
        match stroke {
            Stroke::Press => self.press(key),
            Stroke::Release => self.release(key),
        }
    }

    /// As Unicode, which no layout, lock or dead key alters. Tab and Return come as keys, so enigo's
    /// faults with those are never met.
    fn type_text(&mut self, text: &[char]) -> Result<()> {
        // One at a time, because macOS cuts an event's text short.
        text.iter().try_for_each(|c| self.enigo.text(c.encode_utf8(&mut [0; 4])).map_err(blocked))
    }

    fn keys_pressed(&mut self, chord: &Chord) -> Result<Vec<Key>> {
        let found = chord.keys().iter().filter_map(|&key| native::codes(key, true));
        let codes = found.flat_map(|it| it.modifiers.into_iter().chain([it.code]));
        Ok(codes.flat_map(native::meanings).chain(chord.keys().iter().copied()).collect())
    }
}

fn enigo(mark: u32) -> Result<Enigo> {
    let settings = Settings {
        windows_dw_extra_info: Some(mark as usize),
        event_source_user_data: Some(mark.into()),
        open_prompt_to_get_permissions: false,
        ..Settings::default()
    };
    Enigo::new(&settings).map_err(ToolError::unexpected)
}

fn blocked(_: enigo::InputError) -> ToolError {
    ToolError::new("the system did not take the input; the screen may be locked")
}
