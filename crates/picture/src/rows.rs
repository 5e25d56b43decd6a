//! The pixels of a band, ready to be compressed.

use std::sync::Mutex;

use crate::Size;

/// Used buffers, shared by the process: fresh memory costs more to fault in than to fill.
static SPARE: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());
const MAX_SPARE: usize = 16;

/// Pixels laid out as PNG compresses them: each row is a zero for "no filter", then its RGB.
/// Filters make text larger, because they hide that one letter repeats another.
pub(crate) struct Rows {
    pub size: Size,
    pub scanlines: Vec<u8>,
}

impl Rows {
    /// Converts rows that start `stride` bytes apart.
    pub fn from_bgrx(size: Size, bgrx: &[u8], stride: usize) -> Self {
        let (width, height) = (size.width as usize, size.height as usize);
        let line = 1 + width * 3;
        let spare = SPARE.try_lock().ok().and_then(|mut spare| spare.pop());
        let mut scanlines = spare.unwrap_or_default();
        scanlines.resize(line * height, 0);
        for (from, to) in bgrx.chunks(stride).zip(scanlines.chunks_mut(line)) {
            to[0] = 0;
            garb::bytes::bgra_to_rgb(&from[..width * 4], &mut to[1..])
                .expect("both rows have the same width");
        }
        Self { size, scanlines }
    }

    pub fn to_rgb(&self) -> Vec<u8> {
        let lines = self.scanlines.chunks(1 + self.size.width as usize * 3);
        lines.map(|line| &line[1..]).collect::<Vec<_>>().concat()
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        if let Ok(mut spare) = SPARE.try_lock()
            && spare.len() < MAX_SPARE
        {
            spare.push(std::mem::take(&mut self.scanlines));
        }
    }
}
