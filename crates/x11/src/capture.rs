//! Pixels: only the rows that were drawn on are fetched again.

use deskhand_core::{
    ToolError,
    picture::{DisplayPoint, Frame, Pointer, Rect, Size},
};
use x11rb::{
    connection::Connection,
    protocol::{
        damage::Damage,
        shm::{ConnectionExt as _, Seg},
        xfixes::{ConnectionExt as _, GetCursorImageReply},
        xproto::{ConnectionExt as _, ImageFormat},
    },
};

use crate::{Area, Link, Result, error::unless_refused, shared_memory::SharedMemory};

struct Buffer {
    memory: SharedMemory,
    segment: Seg,
    size: Size,
}

pub struct Capture {
    damage: Damage,
    /// `None` until it holds a whole frame.
    buffer: Option<Buffer>,
    damaged: Vec<Rect>,
    pointer: Pointer,
}

impl Capture {
    pub fn new(link: &Link) -> Result<Self> {
        if link.x.get_geometry(link.root)?.reply()?.depth != 24 {
            return Err(ToolError::new("the display must have a colour depth of 24 bits").into());
        }
        let pointer = Pointer::arrow(DisplayPoint { x: 0, y: 0 });
        Ok(Self { damage: link.track_damage()?, buffer: None, damaged: Vec::new(), pointer })
    }

    pub fn frame(&mut self, link: &Link, area: &Area) -> Result<Frame<'_>> {
        // Taken out first: after a failure below, the damage is lost and the pixels are suspect.
        let previous = self.buffer.take();
        let cursor = link.x.xfixes_get_cursor_image()?;
        let Rect { x, y, width, height } = area.measure(link)?;
        let (size, whole) = (Size::new(width, height), Rect { x: 0, y: 0, width, height });
        // A real monitor may have a compositor, whose page flips leave no damage.
        let trusted = !area.is_monitor();
        self.damaged = if trusted { link.take_damage(self.damage)? } else { vec![whole] };
        self.pointer = match unless_refused(cursor.reply())?.and_then(sprite) {
            Some(sprite) => sprite,
            None => Pointer::arrow(pointer_position(link)?),
        };
        self.pointer.at = DisplayPoint { x: self.pointer.at.x - x, y: self.pointer.at.y - y };
        let buffer = match previous {
            Some(buffer) if buffer.size == size => buffer,
            outgrown => {
                outgrown.map(|buffer| link.x.shm_detach(buffer.segment)).transpose()?;
                self.damaged = vec![whole];
                Buffer::new(link, size)?
            }
        };
        buffer.fetch_rows(link, DisplayPoint { x, y }, &self.damaged)?;
        link.drop_events()?;
        let bgrx = self.buffer.insert(buffer).memory.bytes();
        Ok(Frame {
            size,
            bgrx,
            damage: trusted.then_some(&self.damaged),
            pointer: Some(&self.pointer),
        })
    }
}

impl Buffer {
    fn new(link: &Link, size: Size) -> Result<Self> {
        let (memory, fd) = SharedMemory::new(size.width as usize * size.height as usize * 4)?;
        let segment = link.x.generate_id()?;
        link.x.shm_attach_fd(segment, fd, false)?.check()?;
        Ok(Self { memory, segment, size })
    }

    fn fetch_rows(&self, link: &Link, origin: DisplayPoint, damaged: &[Rect]) -> Result<()> {
        let Size { width, height } = self.size;
        let row = |y: i32| y.clamp(0, height as i32) as u32;
        let top = damaged.iter().map(|rect| row(rect.y)).min().unwrap_or(0);
        let bottom = damaged.iter().map(|rect| row(rect.y + rect.height as i32)).max().unwrap_or(0);
        if top < bottom {
            let (rows, format, offset) =
                (bottom - top, ImageFormat::Z_PIXMAP.into(), top * width * 4);
            let (x, y) = (origin.x as i16, (origin.y + top as i32) as i16);
            let (width, rows) = (width as u16, rows as u16);
            link.x
                .shm_get_image(link.root, x, y, width, rows, !0, format, self.segment, offset)?
                .reply()?;
        }
        Ok(())
    }
}

pub fn pointer_position(link: &Link) -> Result<DisplayPoint> {
    let pointer = link.x.query_pointer(link.root)?.reply()?;
    Ok(DisplayPoint { x: pointer.root_x.into(), y: pointer.root_y.into() })
}

/// `None` for a cursor that shows nothing, as editors set while text is typed.
fn sprite(cursor: GetCursorImageReply) -> Option<Pointer> {
    let corner = |at: i16, hot: u16| i32::from(at) - i32::from(hot);
    cursor.cursor_image.iter().any(|argb| argb >> 24 != 0).then(|| Pointer {
        at: DisplayPoint { x: corner(cursor.x, cursor.xhot), y: corner(cursor.y, cursor.yhot) },
        size: Size::new(cursor.width.into(), cursor.height.into()),
        argb: cursor.cursor_image,
    })
}
