//! Files in the applications' home. They can write there, so no link is ever followed.

use std::{
    fs::File,
    io::{self, Read, Write},
    os::fd::OwnedFd,
    path::Path,
};

use rustix::{
    fs::{AtFlags, Mode, OFlags, mkdirat, open, openat, renameat, unlinkat},
    io::Errno,
};

/// No settings file is as large as this.
const LARGEST: u64 = 64 << 20;
const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::CLOEXEC);

/// A folder inside the home.
pub struct Folder(OwnedFd);

impl Folder {
    /// The folder at `path`, relative to `home`.
    pub fn open(home: &Path, path: &str) -> io::Result<Self> {
        Self::descend(home, path, |_, _| {})
    }

    /// The same, made if it is missing.
    pub fn create(home: &Path, path: &str) -> io::Result<Self> {
        Self::descend(home, path, |parent, name| _ = mkdirat(parent, name, Mode::RWXU))
    }

    fn descend(home: &Path, path: &str, before: impl Fn(&OwnedFd, &str)) -> io::Result<Self> {
        let mut folder = open(home, FOLDER, Mode::empty())?;
        for name in path.split_terminator('/') {
            before(&folder, name);
            folder = openat(&folder, name, FOLDER | OFlags::NOFOLLOW, Mode::empty())
                .map_err(|error| io::Error::other(format!("~/{path}: {error}")))?;
        }
        Ok(Self(folder))
    }

    /// The text of a file, or `None` if there is none.
    pub fn read(&self, name: &str) -> io::Result<Option<String>> {
        // Opening a pipe would otherwise wait for its writer.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = match openat(&self.0, name, flags, Mode::empty()) {
            Err(Errno::NOENT) => return Ok(None),
            file => File::from(file?),
        };
        let about = file.metadata()?;
        if !about.is_file() || about.len() > LARGEST {
            return Err(io::Error::other(format!("{name} is not a settings file")));
        }
        io::read_to_string(file.take(LARGEST)).map(Some)
    }

    /// Replaces a file in one step, so that a full disk or a crash loses none of the old one.
    pub fn write(&self, name: &str, text: &str) -> io::Result<()> {
        let draft = format!("{name}.deskhand");
        self.remove(&draft);
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let mut file = File::from(openat(&self.0, &draft, flags, Mode::RUSR | Mode::WUSR)?);
        let written = file.write_all(text.as_bytes());
        let placed = written.and_then(|()| Ok(renameat(&self.0, &draft, &self.0, name)?));
        placed.inspect_err(|_| self.remove(&draft))
    }

    /// Removes a file or a link, if it is there.
    pub fn remove(&self, name: &str) {
        _ = unlinkat(&self.0, name, AtFlags::empty());
    }
}

/// Removes the folder at `path` and those above it in `home`, as far as they are empty.
pub fn remove_empty(home: &Path, path: &str) -> io::Result<()> {
    let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
    unlinkat(Folder::open(home, parent)?.0, name, AtFlags::REMOVEDIR)?;
    if parent.is_empty() { Ok(()) } else { remove_empty(home, parent) }
}
