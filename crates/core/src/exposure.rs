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
        self.0.iter().any(|folder| leads_through(path, folder))
    }

    /// Whether `path` goes by way of a link that an application may have made.
    pub fn has_link_on(&self, path: &Path) -> bool {
        links_on(path).iter().any(|link| self.0.iter().any(|folder| link.starts_with(folder)))
    }
}

/// Whether `path`, which need not exist, lies in `folder` or goes by way of it.
pub fn leads_through(path: &Path, folder: &Path) -> bool {
    let real = path.ancestors().filter_map(|part| part.canonicalize().ok());
    real.chain(links_on(path)).any(|part| part.starts_with(folder))
}

/// Where the links really are that `path` goes through, with those that they lead to.
fn links_on(path: &Path) -> Vec<PathBuf> {
    let mut links = Vec::new();
    let mut paths: Vec<_> = std::path::absolute(path).into_iter().collect();
    while let Some(path) = paths.pop() {
        // Without a closing slash, which would have the link followed.
        let path: PathBuf = path.components().collect();
        for part in path.ancestors() {
            if let Ok(target) = part.read_link()
                && let Some(Ok(folder)) = part.parent().map(Path::canonicalize)
                && let link = folder.join(part.file_name().unwrap_or_default())
                && !links.contains(&link)
            {
                links.push(link);
                paths.push(folder.join(target));
            }
        }
    }
    links
}

fn state() -> Option<PathBuf> {
    Some(env::home_dir()?.canonicalize().ok()?.join(private::STATE))
}
