//! The files that a confined application sees.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    fs, io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use deskhand_core::{Result, backend::Launching};

use super::shares;

/// Read-only, where they exist. The rest of `/var` and all of `/run` hold data and sockets.
const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/opt",
    "/nix/store",
    "/snap",
    "/sys/block",
    "/sys/bus",
    "/sys/class",
    "/sys/dev",
    "/sys/devices",
    "/var/cache/fontconfig",
    "/var/lib/aspell",
    "/var/lib/ca-certificates",
    "/var/lib/ghostscript",
    "/var/lib/libreoffice",
];
/// Each sets up a sandbox of its own, through services that are out of reach.
const OTHER_SANDBOXES: &[&str] = &["/usr/bin/snap", "/usr/bin/flatpak"];

/// What appears at a path.
enum Content {
    Writable(PathBuf),
    ReadOnly(PathBuf),
    Link(PathBuf),
    /// An empty folder, in which nothing can be saved.
    Nothing,
}

#[derive(Default)]
pub struct Mounts(Vec<(PathBuf, Content)>);

/// Whether confined applications can use the program or folder at `path`.
pub fn shows(settings: &Launching, path: &Path) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let open = || SYSTEM.iter().map(Path::new).chain(shares::opened(settings));
    [path, &real].iter().all(|path| open().any(|folder| path.starts_with(folder)))
        && !OTHER_SANDBOXES.iter().any(|other| real == Path::new(other))
}

impl Mounts {
    /// The system's folders, and those that the user has opened.
    pub fn new(settings: &Launching) -> Result<Self> {
        let mut mounts = Self::default();
        for path in SYSTEM.iter().map(Path::new).filter(|path| path.exists()) {
            match path.read_link() {
                Ok(target) => mounts.add(path, Content::Link(target)),
                Err(_) => mounts.read_only(path, path),
            }
        }
        let in_system = |path: &PathBuf| SYSTEM.iter().any(|folder| path.starts_with(folder));
        let home = env::home_dir().and_then(|home| home.canonicalize().ok());
        home.iter().filter(|it| in_system(it)).for_each(|home| mounts.hide(home));
        if rustix::process::geteuid().is_root() {
            mounts.hide_private(Path::new("/etc"))?;
        }
        settings.shared.iter().for_each(|folder| mounts.writable(folder, folder));
        settings.shared_read_only.iter().for_each(|folder| mounts.read_only(folder, folder));
        mounts.add(Path::new("/var/run"), Content::Link("/run".into()));
        Ok(mounts)
    }

    pub fn writable(&mut self, source: &Path, at: impl AsRef<Path>) {
        self.add(at.as_ref(), Content::Writable(source.into()));
    }

    pub fn read_only(&mut self, source: &Path, at: impl AsRef<Path>) {
        self.add(at.as_ref(), Content::ReadOnly(source.into()));
    }

    pub fn hide(&mut self, folder: impl AsRef<Path>) {
        self.add(folder.as_ref(), Content::Nothing);
    }

    fn add(&mut self, at: &Path, content: Content) {
        self.0.push((at.into(), content));
    }

    /// Root owns the machine's keys and passwords, so their permissions would not keep it out.
    fn hide_private(&mut self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)?.flatten() {
            let Ok(about) = entry.metadata() else { continue };
            match (about.permissions().mode() & 0o004 != 0, about.is_dir()) {
                (true, true) => self.hide_private(&entry.path())?,
                (true, false) => {}
                (false, true) => self.hide(entry.path()),
                (false, false) => self.read_only(Path::new("/dev/null"), entry.path()),
            }
        }
        Ok(())
    }

    /// Makes mount points of the folders between a writable mount and one inside it. Otherwise an
    /// application could move the inner one aside, and put a writable folder in its place.
    fn pin(&mut self) -> io::Result<()> {
        let inner: Vec<_> = self.0.iter().map(|(at, _)| at.clone()).collect();
        for between in inner.iter().flat_map(|at| at.ancestors().skip(1)) {
            let around = self.0.iter().filter(|(at, _)| between.starts_with(at));
            if let Some((at, Content::Writable(source))) = around.max_by_key(|(at, _)| at)
                && at != between
                && let Ok(rest) = between.strip_prefix(at)
            {
                let source = source.join(rest);
                fs::create_dir_all(&source)?;
                self.writable(&source, between);
            }
        }
        Ok(())
    }

    /// bubblewrap's arguments for showing an application the tree that [`Self::into_arguments`] built.
    /// Nothing can be changed at its top, so no application can redirect these mounts.
    pub fn showing_arguments(&self) -> Vec<OsString> {
        let mut tops = BTreeMap::new();
        for (at, content) in &self.0 {
            // Each application has a /dev of its own.
            let depth = if at.starts_with("/dev") { usize::MAX } else { 2 };
            let top: PathBuf = at.components().take(depth).collect();
            let mount = match content {
                Content::Link(target) if top == *at => ["--symlink".into(), target.clone()],
                _ => ["--bind".into(), top.clone()],
            };
            tops.insert(top, mount);
        }
        let words = tops.into_iter().flat_map(|(top, [option, source])| [option, source, top]);
        words.chain(["--remount-ro".into(), "/".into()]).map(OsString::from).collect()
    }

    /// bubblewrap's arguments for building the tree, outer folders first.
    pub fn into_arguments(mut self) -> io::Result<Vec<OsString>> {
        self.pin()?;
        self.0.sort_by(|(one, _), (other, _)| one.cmp(other));
        let (mut arguments, mut sealed) = (Vec::new(), vec![PathBuf::from("/")]);
        for (at, content) in self.0 {
            let (option, source) = match content {
                Content::Writable(source) => ("--bind", Some(source)),
                Content::ReadOnly(source) => ("--ro-bind", Some(source)),
                Content::Link(target) => ("--symlink", Some(target)),
                Content::Nothing => {
                    sealed.push(at.clone());
                    ("--tmpfs", None)
                }
            };
            arguments.push(option.into());
            arguments.extend(source.into_iter().chain([at]).map(OsString::from));
        }
        // A file saved in one of these would vanish; this way, saving fails.
        arguments.extend(sealed.into_iter().flat_map(|at| ["--remount-ro".into(), at.into()]));
        Ok(arguments)
    }
}
