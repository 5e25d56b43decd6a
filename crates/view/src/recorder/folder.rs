//! The files of one recording. They only grow, by whole lines, so they are whole at any moment.

use std::{
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use deskhand_core::{picture::Image, private, secret};
use serde_json::{Value, json};

use crate::page::Page;

pub struct Folder {
    path: PathBuf,
    log: Lines,
    /// A page opened from disk may not read the log, so it holds the same lines.
    page: Lines,
    /// The latest picture and its file, which an unchanged screen shares.
    latest: Option<(Image, String)>,
    /// Whether the last picture was lost, and so reported.
    losing_images: bool,
}

impl Folder {
    pub fn create(root: &Path, start: &Value) -> io::Result<Self> {
        let time = start["time"].as_str().unwrap_or_default().replace(':', "-");
        let path = root.join(format!("{time}-{:.6}", secret::unguessable()?));
        private::folder(&path)?;
        let folder = Self::begin(path.clone(), start);
        match &folder {
            Ok(_) => tracing::info!("recording to {}", path.display()),
            Err(_) => _ = fs::remove_dir_all(path),
        }
        folder
    }

    fn begin(path: PathBuf, start: &Value) -> io::Result<Self> {
        let log = Lines::create(&path.join("log.jsonl"))?;
        let mut page = Lines::create(&path.join("index.html"))?;
        page.append(&Page::replay().html)?;
        let mut folder = Self { path, log, page, latest: None, losing_images: false };
        folder.append(start)?;
        Ok(folder)
    }

    /// Pictures go first, so that a line never names a file that is not whole.
    pub fn append_with(&mut self, mut event: Value, images: &[Image]) -> io::Result<()> {
        let mut saved = Vec::new();
        for (number, image) in (1..).zip(images) {
            let file = self.save(image, event["call"].as_u64().unwrap_or(0), number);
            if let (Err(why), false) = (&file, self.losing_images) {
                tracing::error!("the recording is losing pictures, and the desktop goes on: {why}");
            }
            self.losing_images = file.is_err();
            let size = [image.size().width, image.size().height];
            saved.push(file.ok().map(|file| json!({"file": file, "size": size})));
        }
        let lost = saved.iter().filter(|file| file.is_none()).count();
        if lost > 0 {
            event["images_lost"] = lost.into();
        } else if !saved.is_empty() {
            event["images"] = saved.into();
        }
        self.append(&event)
    }

    pub fn append(&mut self, event: &Value) -> io::Result<()> {
        let (line, before) = (event.to_string(), self.log.length);
        self.log.append(&format!("{line}\n"))?;
        // With no `<` in it, the text can neither end its element nor start a comment.
        let inert = line.replace('<', "\\u003c");
        let element = format!("<script type=\"application/json\">{inert}</script>\n");
        self.page.append(&element).inspect_err(|_| self.log.cut_to(before))
    }

    fn save(&mut self, image: &Image, call: u64, number: u32) -> io::Result<String> {
        if let Some((_, file)) = self.latest.as_ref().filter(|(latest, _)| latest == image) {
            return Ok(file.clone());
        }
        let ending = if image.media_type() == "image/png" { "png" } else { "jpg" };
        let name = format!("{call:06}-{number}.{ending}");
        let path = self.path.join(&name);
        let written = private::file(&path)?.write_all(&image.bytes());
        written.inspect_err(|_| _ = fs::remove_file(&path))?;
        self.latest = Some((image.clone(), name.clone()));
        Ok(name)
    }
}

/// A file that keeps no half of a line when the disk fills.
struct Lines {
    file: File,
    length: u64,
}

impl Lines {
    fn create(path: &Path) -> io::Result<Self> {
        Ok(Self { file: private::file(path)?, length: 0 })
    }

    fn append(&mut self, text: &str) -> io::Result<()> {
        self.file.write_all(text.as_bytes()).inspect_err(|_| self.cut_to(self.length))?;
        self.length += text.len() as u64;
        Ok(())
    }

    fn cut_to(&mut self, length: u64) {
        self.length = length;
        _ = self.file.set_len(length);
        _ = self.file.seek(SeekFrom::Start(length));
    }
}
