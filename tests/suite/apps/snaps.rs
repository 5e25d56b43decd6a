//! Ubuntu's snaps and their stubs, laid out in a mount namespace that only the server sees.
//!
//! The browser is a script here. `cargo xtask machines snaps` does this with real ones.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use rig::{Session, Setup, json, wait_for};
use tempfile::TempDir;

use super::{home_in, patient};

const FIREFOX: &str = "
name: firefox
base: core24
plugs:
  home: null
  gnome-46-2404: {interface: content, target: $SNAP/gnome-platform, default-provider: gnome-46-2404}
  printing: {interface: content, target: $SNAP_DATA/cups, default-provider: 'cups:cups'}
";
const BROWSER: &str = r#"#!/bin/sh
{ echo "$0 $*"; echo "$LD_LIBRARY_PATH"; only-in-base; } >~/new; mv ~/new ~/seen
exec xterm -T Snapped"#;

struct Ubuntu(TempDir);

impl Ubuntu {
    /// With stubs for three snaps, and none of the snaps.
    fn new() -> Self {
        let ubuntu = Self(TempDir::new().unwrap());
        ubuntu.write("snap/README", "");
        for (stub, snap) in
            [("firefox", "firefox"), ("chromium-browser", "chromium"), ("mail", "thunderbird")]
        {
            let script = format!("#!/bin/sh\n# A transition.\nexec /snap/bin/{snap} \"$@\"\n\n");
            ubuntu.write(&format!("opt/bin/{stub}"), &script);
        }
        ubuntu
    }

    fn path(&self, path: &str) -> PathBuf {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.path(path), text).unwrap();
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn install(&self, name: &str, about: &str) {
        self.write(&format!("snap/{name}/7/meta/snap.yaml"), about);
        symlink("7", self.path(&format!("snap/{name}/current"))).unwrap();
        symlink("/bin/false", self.path(&format!("snap/bin/{name}"))).unwrap();
    }

    fn install_firefox(&self) {
        self.install("firefox", FIREFOX);
        self.write("snap/firefox/7/usr/lib/firefox/firefox", BROWSER);
        self.install("gnome-46-2404", "name: gnome-46-2404");
        self.write("snap/gnome-46-2404/7/usr/lib/any-linux-gnu/libgtk", "");
        let entry = "[Desktop Entry]\nName=Snapped Browser\n\
                     Exec=env BAMF_DESKTOP_FILE_HINT=/x /snap/bin/firefox %u";
        self.write("opt/share/applications/firefox_firefox.desktop", entry);
    }

    /// Its libraries are this machine's.
    fn install_base(&self) {
        self.install("core24", "name: core24");
        for program in ["sh", "mv", "xterm"] {
            let copy = self.path(&format!("snap/core24/7/usr/bin/{program}"));
            fs::copy(Path::new("/usr/bin").join(program), copy).unwrap();
        }
        self.write("snap/core24/7/usr/bin/only-in-base", "#!/bin/sh\necho base");
    }

    fn serve(&self) -> Session {
        // /snap can be added only to a new root.
        let mut words = vec![PathBuf::from("bwrap")];
        for folder in fs::read_dir("/").unwrap().map(|entry| entry.unwrap().path()) {
            match folder.read_link() {
                Ok(target) => words.extend(["--symlink".into(), target, folder]),
                Err(_) => words.extend(["--dev-bind-try".into(), folder.clone(), folder]),
            }
        }
        words.extend(["--bind".into(), self.path("snap"), "/snap".into()]);
        words.extend(["--bind".into(), self.path("opt"), "/opt".into()]);
        words.extend(["--ro-bind", "/usr/lib", "/snap/core24/7/usr/lib"].map(PathBuf::from));
        let words: Vec<_> = words.iter().map(|word| word.to_str().unwrap()).collect();
        let setup = patient(Setup::through(&words)).env("PATH", "/opt/bin:/usr/bin:/bin");
        setup.env("XDG_DATA_DIRS", "/opt/share").start()
    }
}

#[test]
fn a_browser_snap_runs_confined_on_its_own_libraries_by_any_of_its_names() {
    let ubuntu = Ubuntu::new();
    ubuntu.install_firefox();
    ubuntu.install_base();
    symlink("/snap/bin/firefox", ubuntu.path("opt/bin/www")).unwrap();
    let mut session = ubuntu.serve();
    assert!(session.ok("launch", json!({})).text().contains("Snapped Browser"));
    for app in ["firefox", "/snap/bin/firefox", "Snapped Browser", "www"] {
        let text = session.ok("launch", json!({"app": app, "args": ["about:blank"]})).text();
        assert!(text.contains("\"Snapped\"") && text.contains("it sees none"), "{text}");
        let file = home_in(&text).join("seen");
        let seen = wait_for("the script", || fs::read_to_string(&file).ok());
        fs::remove_file(file).unwrap();
        let [command, libraries, base] = seen.lines().collect::<Vec<_>>()[..] else {
            panic!("{seen}")
        };
        assert!(command.starts_with("/snap/firefox/7/usr/lib/firefox/firefox --"), "{command}");
        assert!(command.contains("--profile") && command.ends_with(" about:blank"), "{command}");
        assert!(libraries.contains("/snap/gnome-46-2404/7/usr/lib/any-linux-gnu:"), "{libraries}");
        assert_eq!(base, "base");
    }
}

#[test]
fn a_missing_snap_is_named() {
    let ubuntu = Ubuntu::new();
    ubuntu.install_firefox();
    let mut session = ubuntu.serve();
    assert!(!session.ok("launch", json!({})).text().contains("Snapped Browser"));
    let cases =
        [("chromium-browser", "chromium"), ("mail", "thunderbird"), ("Snapped Browser", "core24")];
    for (app, snap) in cases {
        let refusal = session.error("launch", json!({"app": app}));
        assert!(refusal.contains(&format!("sudo snap install {snap}`")), "{refusal}");
    }
}
