//! A JPEG whose bands are its restart intervals, so that any of them can be replaced.

use jpeg_encoder::{ColorType, Encoder, SamplingFactor};

use crate::{Size, format::Band, rows::Rows};

const START_OF_FRAME: u8 = 0xc0;
const RESTART: u8 = 0xd0;
const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;
const RESTART_INTERVAL: u8 = 0xdd;
/// The side of the squares that are coded one after another under 4:2:0 sampling.
const UNIT: u32 = 16;

pub(crate) fn compress(rows: &Rows, quality: u8) -> Band {
    let Size { width, height } = rows.size;
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, quality);
    encoder.set_sampling_factor(SamplingFactor::R_4_2_0);
    let rgb = rows.to_rgb();
    encoder.encode(&rgb, width as u16, height as u16, ColorType::Rgb).expect("sizes are checked");
    let scan = segment_end(&file, find(&file, START_OF_SCAN));
    let (header, data) = file[..file.len() - 2].split_at(scan);
    Band { height, data: data.to_vec(), header: header.to_vec(), ..Band::default() }
}

/// Every band has the same tables, so the first one's header serves all, once it has the height
/// of the whole picture and the length of a band.
pub(crate) fn join(size: Size, bands: &[&Band]) -> Vec<u8> {
    let header = &bands[0].header;
    let (tables, scan_header) = header.split_at(find(header, START_OF_SCAN));
    let mut file = tables.to_vec();
    let height = find(header, START_OF_FRAME) + 5;
    file[height..height + 2].copy_from_slice(&(size.height as u16).to_be_bytes());
    let units = size.width.div_ceil(UNIT) * bands[0].height.div_ceil(UNIT);
    file.extend([0xff, RESTART_INTERVAL, 0, 4]);
    file.extend((units as u16).to_be_bytes());
    file.extend(scan_header);
    for (index, band) in bands.iter().enumerate() {
        let is_last = index + 1 == bands.len();
        file.extend(&band.data);
        file.extend([0xff, if is_last { END_OF_IMAGE } else { RESTART + (index % 8) as u8 }]);
    }
    file
}

/// Where the segment with this marker starts.
fn find(file: &[u8], marker: u8) -> usize {
    let mut start = 2;
    while file[start + 1] != marker {
        start = segment_end(file, start);
    }
    start
}

fn segment_end(file: &[u8], start: usize) -> usize {
    start + 2 + usize::from(u16::from_be_bytes([file[start + 2], file[start + 3]]))
}
