//! Keeps a result under the 1 MB that Claude Desktop allows, and says what that cost.

use deskhand_core::picture::Image;

/// Bytes of JSON for pictures and text. The rest is for the envelope and our own remarks.
const ROOM: usize = 990_000;
/// What long text leaves to the pictures: enough for any one screenshot as it was taken.
const ROOM_FOR_PICTURES: usize = 700_000;
/// Enough for the remark that ends a line that was cut.
const ROOM_FOR_REMARK: usize = 100;
/// With fewer bytes than one for this many pixels, a page of text is no longer legible.
const PIXELS_PER_BYTE: usize = 8;

pub struct Content {
    /// In the order in which they were taken.
    pub pictures: Vec<Image>,
    pub lines: Vec<String>,
}

impl Content {
    pub fn fits(&self) -> bool {
        self.picture_bytes() + self.text_bytes() <= ROOM
    }

    /// No picture changes its dimensions, since points are read off it.
    pub fn reduced(mut self) -> Self {
        self.cut_lines(ROOM - self.picture_bytes().min(ROOM_FOR_PICTURES));
        self.compress_pictures(ROOM.saturating_sub(self.text_bytes()));
        self
    }

    fn picture_bytes(&self) -> usize {
        self.pictures.iter().map(|picture| picture.base64().len()).sum()
    }

    fn text_bytes(&self) -> usize {
        self.lines.iter().map(|line| line_bytes(line)).sum()
    }

    /// Only the longest are cut, so that a warning after a long reading is not lost.
    fn cut_lines(&mut self, room: usize) {
        let share = largest_share(self.lines.iter().map(|line| line_bytes(line)), room);
        for line in self.lines.iter_mut().filter(|line| line_bytes(line) > share) {
            let mut used = ROOM_FOR_REMARK;
            let end = line.find(|character| {
                used += json_bytes(character);
                used > share
            });
            let lost = line.split_off(end.unwrap_or(line.len())).chars().count();
            *line += &format!("\n[{lost} more characters are left out, to stay under 1 MB.]");
        }
    }

    fn compress_pictures(&mut self, room: usize) {
        let taken = std::mem::take(&mut self.pictures);
        let first = first_to_keep(&taken, room);
        let share = largest_share(taken[first..].iter().map(|it| it.base64().len()), room);

        let (mut compressed, mut left_out) = (Vec::new(), Vec::new());
        for (index, picture) in taken.iter().enumerate() {
            let number = (index + 1).to_string();
            if index < first {
                left_out.push(number);
            } else if picture.base64().len() <= share {
                self.pictures.push(picture.clone());
            } else if let Ok(smaller) = picture.compressed_to(share / 4 * 3) {
                self.pictures.push(smaller);
                compressed.push(number);
            } else {
                left_out.push(number);
            }
        }
        for (numbers, fate) in [(left_out, "left out"), (compressed, "sent at a lower quality")] {
            if !numbers.is_empty() {
                let (total, numbers) = (taken.len(), numbers.join(", "));
                let remark =
                    format!("To stay under 1 MB, these of the {total} pictures are {fate}");
                self.lines.push(format!("{remark}: {numbers}."));
            }
        }
    }
}

/// The oldest pictures go until the others can be legible. The newest always stays.
fn first_to_keep(pictures: &[Image], room: usize) -> usize {
    let least = |picture: &Image| {
        let pixels = picture.size().width as usize * picture.size().height as usize;
        picture.base64().len().min(pixels / PIXELS_PER_BYTE)
    };
    let mut first = 0;
    while first + 1 < pictures.len() && pictures[first..].iter().map(least).sum::<usize>() > room {
        first += 1;
    }
    first
}

/// The most that any one of `sizes` may keep, if together they are to fit in `room`.
fn largest_share(sizes: impl Iterator<Item = usize>, mut room: usize) -> usize {
    let mut sizes: Vec<_> = sizes.collect();
    sizes.sort_unstable();
    for (done, &size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - done);
        if size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

fn line_bytes(line: &str) -> usize {
    line.chars().chain(['\n']).map(json_bytes).sum()
}

fn json_bytes(character: char) -> usize {
    match character {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        '\0'..' ' => 6,
        _ => character.len_utf8(),
    }
}
