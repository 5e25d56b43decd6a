//! The toolset's doors: the library, `deskhand toolset`, and `deskhand run` with its loop.

mod agent;
mod bridge;
mod calculator;
mod differential;
mod program;
mod run;

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

/// The first line of a result, without the desktop's notes.
fn headline(result: &rig::Value) -> String {
    rig::api::as_reply(result).text().lines().next().unwrap_or_default().to_owned()
}

/// A PNG of one colour.
fn png(width: u32, height: u32) -> deskhand_core::picture::Image {
    let mut file = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(width, height).write_to(&mut file, image::ImageFormat::Png).unwrap();
    deskhand_core::picture::Image::from_bytes(file.get_ref()).unwrap()
}
