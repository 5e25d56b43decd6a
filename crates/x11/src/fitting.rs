//! Bringing new windows wholly onto the screen. A window manager grants whatever place and size an
//! application insists on, and a screenshot shows nothing beyond its edge.

use std::{
    thread,
    time::{Duration, Instant},
};

use deskhand_core::picture::Rect;
use x11rb::protocol::{
    Event,
    xproto::{ClientMessageEvent, ConnectionExt as _, EventMask, Gravity, Window},
};

use crate::{Address, Error, Link, Result, link::FROM_PAGER};

/// Some applications restore a window's place just after they have opened it.
const OPENING: Duration = Duration::from_secs(1);
/// Says that a request gives all of x, y, width and height.
const WHOLE_GEOMETRY: u32 = 0xf << 8;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        _NET_CLIENT_LIST,
        _NET_MOVERESIZE_WINDOW,
    }
}

struct Fitter {
    link: Link,
    atoms: Atoms,
    known: Vec<Window>,
    opening: Vec<Opening>,
}

struct Opening {
    window: Window,
    since: Instant,
    /// Where it last was. One whose least size is too large is not asked twice.
    seen: Option<Rect>,
}

/// Fits each window that opens on the display at `address`, from a thread that ends with it.
pub fn fit_new_windows(address: &Address) -> Result<()> {
    let link = Link::connect(address)?;
    link.listen(link.root, EventMask::PROPERTY_CHANGE | EventMask::SUBSTRUCTURE_NOTIFY)?;
    let atoms = Atoms::new(&link.x)?.reply()?;
    let mut fitter = Fitter { link, atoms, known: Vec::new(), opening: Vec::new() };
    thread::Builder::new().name("fitter".into()).spawn(move || {
        while let Ok(()) | Err(Error::Stalled | Error::Refused(_)) = fitter.follow() {}
    })?;
    Ok(())
}

impl Fitter {
    /// Waits for the next event, and deals with it.
    fn follow(&mut self) -> Result<()> {
        match self.link.next_event(None)? {
            Some(Event::PropertyNotify(it)) if it.atom == self.atoms._NET_CLIENT_LIST => {
                let open = self.link.numbers(self.link.root, it.atom)?;
                for &window in open.iter().filter(|window| !self.known.contains(window)) {
                    self.opening.push(Opening { window, since: Instant::now(), seen: None });
                }
                self.known = open;
            }
            Some(Event::ConfigureNotify(_)) => {}
            _ => return Ok(()),
        }
        let mut opening = std::mem::take(&mut self.opening);
        opening.retain(|it| it.seen.is_none() || it.since.elapsed() < OPENING);
        // One that has closed fails here.
        opening.retain_mut(|it| self.fit(it).is_ok());
        self.opening = opening;
        Ok(())
    }

    fn fit(&self, Opening { window, seen, .. }: &mut Opening) -> Result<()> {
        let Link { x, root, atoms, .. } = &self.link;
        let (size, place) =
            (x.get_geometry(*window)?, x.translate_coordinates(*window, *root, 0, 0)?);
        let screen = x.get_geometry(*root)?.reply()?;
        let borders = self.link.numbers(*window, atoms._NET_FRAME_EXTENTS)?;
        let [left, right, top, bottom] =
            <[u32; 4]>::try_from(borders).unwrap_or_default().map(|side| side.min(100));
        let (size, place) = (size.reply()?, place.reply()?);
        let frame = Rect {
            x: i32::from(place.dst_x) - left as i32,
            y: i32::from(place.dst_y) - top as i32,
            width: u32::from(size.width) + left + right,
            height: u32::from(size.height) + top + bottom,
        };
        let (x, width) = within(frame.x, frame.width, screen.width.into());
        let (y, height) = within(frame.y, frame.height, screen.height.into());
        if seen.replace(frame) == Some(frame) || frame == (Rect { x, y, width, height }) {
            return Ok(());
        }
        // The place is the frame's, and the size is that of the contents.
        let how = u32::from(Gravity::NORTH_WEST) | WHOLE_GEOMETRY | FROM_PAGER << 12;
        let (width, height) =
            (width.saturating_sub(left + right), height.saturating_sub(top + bottom));
        let request = ClientMessageEvent::new(
            32,
            *window,
            self.atoms._NET_MOVERESIZE_WINDOW,
            [how, x as u32, y as u32, width, height],
        );
        // Not `ask_manager`, which would drop the events that have come meanwhile.
        self.link.x.send_event(false, *root, EventMask::SUBSTRUCTURE_REDIRECT, request)?;
        Ok(())
    }
}

/// The nearest start and length that lie within `0..limit`.
fn within(start: i32, length: u32, limit: u32) -> (i32, u32) {
    let length = length.min(limit);
    (start.clamp(0, (limit - length) as i32), length)
}
