//! The user's folders in which confined applications have been able to write.
//!
//! What an application leaves there outlasts its desktop, so the list is kept between runs. Nothing
//! that is found there by searching is run with the user's rights.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use crate::{private, secret};

/// The name of the list, in [`private::STATE`]. It is a folder with a file for each path, so that
/// servers can add to it at the same time.
pub const FOLDER: &str = "shared";

/// The list, as it was when it was read.
pub struct Exposure(Vec<PathBuf>);

impl Exposure {
    /// Reads the list. Deskhand's own folder is always on it, since the desktops' homes are there.
    pub fn read() -> Self {
        let Some(state) = state() else { return Self(Vec::new()) };
        let files = fs::read_dir(state.join(FOLDER)).into_iter().flatten().flatten();
        let paths = files.filter_map(|file| fs::read_to_string(file.path()).ok());
        let absolute = paths.map(PathBuf::from).filter(|path| path.is_absolute());
        Self(absolute.chain([state]).collect())
    }

    /// Adds `folder`, whose path is free of links, before any application gets it.
    pub fn add(&mut self, folder: &Path) -> io::Result<()> {
        if self.covers(folder) {
            return Ok(());
        }
        let list = state().ok_or_else(|| io::Error::other("there is no home folder"))?.join(FOLDER);
        private::folder(&list)?;
        // A name that is not text is covered by the nearest folder above it that has one.
        let text = folder.ancestors().find_map(Path::to_str).unwrap_or("/");
        fs::write(list.join(secret::unguessable()?), text)?;
        self.0.push(text.into());
        Ok(())
    }

    /// Whether `path` lies in one of the folders, or leads through one.
    pub fn covers(&self, path: &Path) -> bool {
        let mut real = path.ancestors().filter_map(|part| part.canonicalize().ok());
        real.any(|part| self.0.iter().any(|folder| part.starts_with(folder)))
    }
}

fn state() -> Option<PathBuf> {
    Some(env::home_dir()?.canonicalize().ok()?.join(private::STATE))
}
