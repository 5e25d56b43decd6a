//! Reading and replacing a file that belongs to another program.

use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

/// A missing file reads as empty.
pub fn read(path: &Path) -> Result<String> {
    match fs::read(path) {
        Ok(bytes) => String::from_utf8(bytes).ok().context("it is not UTF-8 text"),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(error.into()),
    }
}

/// Replaces the text at one stroke. Links, permissions and the owner stay.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let path = behind_links(path)?;
    let folder = path.parent().context("it is not a file")?;
    let old = fs::metadata(&path).ok();
    if let Some(old) = &old {
        ensure!(!old.permissions().readonly(), "{} is read-only", path.display());
        if has_other_names(old) {
            return Ok(fs::write(&path, text)?);
        }
    }
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Some(old) = &old {
        copy_owner(old, draft.as_file())?;
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}

/// Unlike `canonicalize`, it also follows a link to a file that does not exist yet.
fn behind_links(path: &Path) -> Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        match fs::read_link(&path) {
            Ok(target) => path = path.with_file_name(target),
            Err(_) => return Ok(path),
        }
    }
    bail!("its links go round in a circle")
}

/// A new file would part from the other names, so such a one is written in place.
#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(unix)]
fn copy_owner(old: &Metadata, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(new, Some(old.uid()), Some(old.gid()))
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}
