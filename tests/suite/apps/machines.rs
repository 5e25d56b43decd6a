//! Stand-ins for machines that differ from the one that runs the tests, and `doctor` on them.

use std::{fs, os::unix::fs::PermissionsExt};

use rig::{Setup, json, project, wait_until};
use tempfile::TempDir;

use super::{PLAIN_USER, in_terminal, sharing};

const TITLE_PAGE: &str = "<script>document.title='online:'+navigator.onLine</script>";
const NO_USER_NAMESPACES: &str = r#"echo 0 >/proc/sys/user/max_user_namespaces && exec "$0" "$@""#;

/// A shell that is root of namespaces of its own runs `script`, which ends by running its arguments.
fn after(script: &str) -> [&str; 5] {
    ["unshare", "-Urm", "sh", "-c", script]
}

fn doctor(wrapper: &[&str], flags: &[&str]) -> (bool, String) {
    let (home, mut command) = (TempDir::new().unwrap(), project::through(wrapper));
    command.arg("doctor").args(flags);
    let output = command.env("HOME", home.path()).output().unwrap();
    let desktops = fs::read_dir(home.path().join(".local/state/deskhand/desktops"));
    assert_eq!(desktops.into_iter().flatten().count(), 0);
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_kernel_without_landlock_confines_as_well() {
    // A seccomp program that fails system call 444, `landlock_create_ruleset`, with ENOSYS.
    let program: [(u16, [u8; 2], u32); 4] =
        [(0x20, [0, 0], 0), (0x15, [0, 1], 444), (6, [0, 0], 0x5_0026), (6, [0, 0], 0x7fff_0000)];
    let bytes = program
        .map(|(code, jumps, k)| [&code.to_ne_bytes()[..], &jumps, &k.to_ne_bytes()].concat());
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes.concat()).unwrap();
    let filtered =
        format!(r#"exec bwrap --dev-bind / / --seccomp 3 "$0" "$@" 3<{:?}"#, file.path());

    let mut neighbour = Setup::new().start();
    let (mut session, shared) = sharing(Setup::through(&["sh", "-c", &filtered]));
    let script = format!(
        "/usr/bin/python3 -c 'import ctypes; print(ctypes.CDLL(None).syscall(444, 0, 0, 1))'; \
         xdpyinfo >/dev/null && echo own; xdpyinfo -display {} >/dev/null 2>&1 && echo other",
        neighbour.display().name(),
    );
    assert_eq!(in_terminal(&mut session, shared.path(), &script), "-1\nown\n");
}

#[test]
fn without_user_namespaces_a_launch_and_doctor_say_why_nothing_starts() {
    let mut session = Setup::through(&after(NO_USER_NAMESPACES)).start();
    let refusal = session.error("launch", json!({"app": "xterm"}));
    for part in ["cannot be confined here", "namespace", "deskhand setup", "--sandbox off"] {
        assert!(refusal.contains(part), "{refusal}");
    }
    assert!(session.display().windows().is_empty());

    let (works, said) = doctor(&after(NO_USER_NAMESPACES), &[]);
    assert!(!works && said.contains("FAIL  applications: nothing was started"), "{said}");
    let (works, said) = doctor(&after(NO_USER_NAMESPACES), &["--sandbox", "off"]);
    assert!(works && said.contains("applications: not confined"), "{said}");
}

#[test]
fn doctor_shows_a_page_in_a_browser_and_fails_when_none_can() {
    let (works, said) = doctor(PLAIN_USER, &["--size", "640x480", "--http", "0"]);
    assert!(works && said.contains("screenshot: 640x480"), "{said}");
    assert!(said.contains("ok    browser: chromium showed a page"), "{said}");

    let broken = r#"for it in chromium chromium-browser google-chrome firefox firefox-esr \
        brave-browser microsoft-edge epiphany epiphany-browser; do
            for path in /usr/local/bin/$it /usr/bin/$it; do
                test ! -e $path || mount --bind /usr/bin/false $path
            done
        done; exec "$0" "$@""#;
    let (works, said) = doctor(&after(broken), &[]);
    assert!(!works && said.contains("virtual: not ready"), "{said}");
    assert!(
        said.contains(r#"FAIL  browser: "chromium" ended before it opened a window"#),
        "{said}"
    );
    assert!(!doctor(PLAIN_USER, &["--share", "/"]).0);
}

/// As with LDAP or Active Directory: the module that knows the user has no data in the sandbox.
#[test]
fn a_user_who_is_not_in_the_password_file_can_launch() {
    let elsewhere = r#"mount -t tmpfs none /var/lib/extrausers && cd /var/lib/extrausers &&
        echo 'ada:x:54321:54321::/:/bin/sh' >passwd && echo 'passwd: files extrausers' >switch &&
        mount --bind switch /etc/nsswitch.conf &&
        exec unshare --map-user=54321 --map-group=54321 "$0" "$@""#;
    let (mut session, shared) = sharing(Setup::through(&after(elsewhere)).env("USER", "ada"));
    assert_eq!(in_terminal(&mut session, shared.path(), "whoami"), "ada\n");
}

/// As on WSL2.
#[test]
fn a_read_only_folder_of_sockets_is_no_obstacle() {
    let read_only =
        r#"mkdir -p /tmp/.X11-unix; mount -t tmpfs -o ro none /tmp/.X11-unix && exec "$0" "$@""#;
    let (mut session, shared) = sharing(Setup::through(&[&after(read_only), PLAIN_USER].concat()));
    let file = shared.path().join("note");
    fs::write(&file, "in plain sight").unwrap();
    session.ok("launch", json!({"app": "mousepad", "args": [file]}));
    let reply = session.ok("wait_for", json!({"text": "in plain sight", "timeout": 30}));
    let mut from_a_shell = project::bare("xdpyinfo");
    assert!(
        from_a_shell.env("DISPLAY", reply.display().unwrap()).output().unwrap().status.success()
    );
}

#[test]
fn browsers_start_with_their_own_sandboxes_and_know_that_they_are_online() {
    // The network leads nowhere, so no browser calls home. Root under another number is not enough:
    // bubblewrap would cover parts of its /proc, and WebKit could then mount none of its own.
    let as_nobody = r#"test $(id -u) = 0 || exec unshare -Ucn "$0" "$@"
        cp "$0" ~/deskhand && chown -R 65534 ~ &&
        exec unshare -n setpriv --reuid=65534 --regid=65534 --clear-groups ~/deskhand "$@""#;
    let site = TempDir::new().unwrap();
    let page = site.path().join("page.html");
    fs::write(&page, TITLE_PAGE).unwrap();
    fs::set_permissions(&site, fs::Permissions::from_mode(0o755)).unwrap();
    for browser in ["chromium", "firefox", "epiphany"] {
        let flags = ["--share-read-only", site.path().to_str().unwrap()];
        let mut session = Setup::through(&["sh", "-c", as_nobody]).flags(&flags).start();
        session.ok("launch", json!({"app": browser, "args": [page]}));
        wait_until(browser, || {
            !session.call("wait_for", json!({"window": "online:true"})).is_error()
        });
    }
}

#[test]
fn a_failure_that_confinement_causes_is_put_down_to_it() {
    let mut session = Setup::through(PLAIN_USER).start();
    // As under Ubuntu's own profile for bubblewrap.
    let args = ["--unshare-user", "--disable-userns", "--dev-bind", "/", "/", "chromium"];
    let error = session.error("launch", json!({"app": "bwrap", "args": args}));
    assert!(
        error.contains("confinement is the cause") && error.contains("deskhand setup"),
        "{error}"
    );

    let hidden = session.home().join("script");
    fs::write(&hidden, "exec xterm").unwrap();
    let error = session.error("launch", json!({"app": "sh", "args": ["-e", hidden]}));
    assert!(error.contains("confinement hides the file that its argument 2 names"), "{error}");
    assert!(!session.client.log().contains("script"));
}
