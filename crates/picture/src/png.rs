//! A PNG whose bands are deflated apart, so that any of them can be replaced.

use std::cell::RefCell;

use zlib_rs::{
    Deflate, DeflateFlush,
    adler32::{adler32, adler32_combine},
    crc32::crc32,
};

use crate::{Size, format::Band, rows::Rows};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// Eight bits a channel, RGB, deflate, standard filters, not interlaced.
const LAYOUT: [u8; 5] = [8, 2, 0, 0, 0];
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
const EMPTY_LAST_BLOCK: [u8; 2] = [0x03, 0x00];
/// The fastest level with codes fitted to the data. Level 1 sends a quarter more bytes.
const LEVEL: i32 = 2;

thread_local! {
    static DEFLATE: RefCell<(Deflate, Vec<u8>)> =
        RefCell::new((Deflate::new(LEVEL, false, 15), Vec::new()));
}

pub(crate) fn compress(rows: &Rows) -> Band {
    let input = &rows.scanlines;
    let data = DEFLATE.with_borrow_mut(|(deflate, output)| {
        // Deflate spends at most nine bits on a byte.
        output.resize(output.len().max(input.len() + input.len() / 8 + 64), 0);
        deflate.reset();
        // A sync flush ends on a whole byte and leaves the stream open for the next band.
        deflate.compress(input, output, DeflateFlush::SyncFlush).expect("the stream is new");
        assert!(deflate.total_out() < output.len() as u64, "the flush had room to finish");
        output[..deflate.total_out() as usize].to_vec()
    });
    Band { height: rows.size.height, data, adler: adler32(1, input), ..Band::default() }
}

pub(crate) fn join(size: Size, bands: &[&Band]) -> Vec<u8> {
    let line = 1 + u64::from(size.width) * 3;
    let adler = bands
        .iter()
        .fold(1, |adler, band| adler32_combine(adler, band.adler, line * u64::from(band.height)));
    let adler = adler.to_be_bytes();
    let mut stream = vec![&ZLIB_HEADER[..]];
    stream.extend(bands.iter().map(|band| &band.data[..]));
    stream.extend([&EMPTY_LAST_BLOCK[..], &adler]);

    let mut file = Vec::with_capacity(64 + stream.iter().map(|part| part.len()).sum::<usize>());
    file.extend(SIGNATURE);
    chunk(&mut file, b"IHDR", &[&size.width.to_be_bytes(), &size.height.to_be_bytes(), &LAYOUT]);
    chunk(&mut file, b"IDAT", &stream);
    chunk(&mut file, b"IEND", &[]);
    file
}

fn chunk(file: &mut Vec<u8>, name: &[u8; 4], parts: &[&[u8]]) {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    file.extend((length as u32).to_be_bytes());
    let start = file.len();
    file.extend(name);
    parts.iter().for_each(|part| file.extend_from_slice(part));
    file.extend(crc32(0, &file[start..]).to_be_bytes());
}
