//! A fresh desktop is ready for work, and what a user has set in their `--home` wins.

use std::{fs, os::unix::fs::symlink, path::Path};

use rig::{Session, Setup, Value, json, wait_eq, wait_for, wait_until, website::Website};
use tempfile::TempDir;

use super::{browsing, patient, sharing};

const OFFICE_SETTINGS: &str = ".config/libreoffice/4/user/registrymodifications.xcu";
const NO_OTHER_HOST: &str = "user_pref(\"network.dns.disabled\", true);\n";
const PAGE_COLOUR: u32 = 0x2244cc;

fn write(home: &Path, file: &str, text: &str) {
    let path = home.join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn at_home(home: &TempDir) -> Session {
    browsing(Setup::new()).env("DESKHAND_HOME", home.path()).start()
}

/// An empty document in LibreOffice's one-file format, of the kind `text` or `spreadsheet`.
fn document(folder: &Path, name: &str, kind: &str) -> String {
    let text = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" office:version="1.3"
 office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:body><office:{kind}/></office:body></office:document>"#
    );
    write(folder, name, &text);
    folder.join(name).display().to_string()
}

/// Types `text` into the document that is opening, saves it, and gives the paragraphs in its file.
fn paragraphs_after_typing(session: &mut Session, file: &str, text: &str) -> Vec<String> {
    let name = file.rsplit('/').next().unwrap();
    wait_until("the document", || session.display().active_title().contains(name));
    session.screenshot();
    session.type_text(text);
    session.key("ctrl+s");
    let body = wait_for("the saved file", || {
        let saved = fs::read_to_string(file).ok()?;
        let body = saved.split_once("<office:body>")?.1.split_once("</office:body>")?.0;
        body.contains("<text:p").then(|| body.to_owned())
    });
    let paragraphs = body.split("<text:p").filter_map(|it| it.split_once("</text:p>"));
    paragraphs.filter_map(|(it, _)| Some(it.split_once('>')?.1.to_owned())).collect()
}

#[test]
fn calc_keeps_what_was_typed() {
    let (mut session, folder) = sharing(Setup::new());
    let file = document(folder.path(), "names.fods", "spreadsheet");
    session.ok("launch", json!({"app": "LibreOffice Calc", "args": [file]}));
    let cells = ["Annabel", "Ann", "teh", "1/2", "TWo (c)"];
    assert_eq!(paragraphs_after_typing(&mut session, &file, &(cells.join("\n") + "\n")), cells);
    assert_eq!(session.display().windows().len(), 1);
}

#[test]
fn writer_does_too_when_a_terminal_starts_it() {
    let (mut session, folder) = sharing(Setup::new());
    let file = document(folder.path(), "notes.fodt", "text");
    session.ok("launch", json!({"app": "xterm", "args": ["-e", "lowriter", file]}));
    let lines = [
        "git log --oneline now",
        "extraordinarily 1st www.example.org",
        "- extra",
        "---",
        "+--+--+",
        "1. *one*",
        "teh 1/2 end",
    ];
    assert_eq!(paragraphs_after_typing(&mut session, &file, &lines.join("\n")), lines);
    assert_eq!(session.display().windows().len(), 2);
    let reading = session.ok("read", json!({})).text();
    assert!(reading.contains("oneline") && !reading.contains("Release Notes"), "{reading}");
}

#[test]
fn libreoffice_keeps_the_users_setting_and_opens_despite_a_dead_lock() {
    let home = TempDir::new().unwrap();
    let completes = r#"<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Input"><prop oor:name="AutoInput" oor:op="fuse"><value>true</value></prop></item>
</oor:items>"#;
    write(home.path(), OFFICE_SETTINGS, completes);
    let lock = "[Lockdata]\nUser=ada\nHost=another-host\nStamp=1\nTime=then\nIPCServer=true\n";
    write(home.path(), ".config/libreoffice/4/.lock", lock);
    let (mut session, file) = (at_home(&home), document(home.path(), "names.fods", "spreadsheet"));
    session.ok("launch", json!({"app": "soffice", "args": [file]}));
    let cells = paragraphs_after_typing(&mut session, &file, "Annabel\nAnn\nteh\n");
    assert_eq!(cells, ["Annabel", "Annabel", "teh"]);
}

/// Signs in to a site in French, whose pages are of one colour but for a form at the bottom.
fn sign_in_with_nothing_over_the_page(session: &mut Session, launch: impl Fn(&Website) -> Value) {
    let site = Website::start(&format!(
        r#"<title>Connexion</title><body style="background: #{PAGE_COLOUR:06x}">
        <script>document.documentElement.lang = "fr"</script>
        <form style="position: fixed; bottom: 0" method="post" action="/">
          Veuillez saisir votre nom et votre mot de passe pour accéder à votre espace personnel.
          <input name="nom" autofocus><input name="secret" type="password"><button>Entrer</button>
        </form>
        <script>
          if (sessionStorage.sent) document.forms[0].remove(), document.title = "Bienvenue";
          onsubmit = event => {{ event.preventDefault(); sessionStorage.sent = 1; location.reload() }};
        </script>"#
    ));
    session.ok("launch", launch(&site));
    session.ok("wait_for", json!({"window": "Connexion", "timeout": 30}));
    wait_until("the page", || session.screenshot().colour(640, 300) == PAGE_COLOUR);
    session.ok("mouse_move", json!({"x": 5, "y": 720}));
    session.type_text("ada\tkite-Tr0ub4dor\n");
    session.ok("wait_for", json!({"window": "Bienvenue", "timeout": 30}));
    // A bubble comes a moment after the page.
    session.ok("wait", json!({"duration": 3}));
    let picture = session.screenshot();
    let page = (115..700).flat_map(|y| (20..1260).map(move |x| (x, y)));
    assert_eq!(page.filter(|&(x, y)| picture.colour(x, y) != PAGE_COLOUR).count(), 0);
}

#[test]
fn chromium_shows_no_bubble_and_opens_despite_a_dead_lock() {
    let home = TempDir::new().unwrap();
    let folder = home.path().join(".config/chromium");
    fs::create_dir_all(&folder).unwrap();
    symlink("another-host-4242", folder.join("SingletonLock")).unwrap();
    symlink("/tmp/gone/SingletonSocket", folder.join("SingletonSocket")).unwrap();
    symlink("1234", folder.join("SingletonCookie")).unwrap();
    let mut session = at_home(&home);
    sign_in_with_nothing_over_the_page(&mut session, Website::in_chromium);
    let toolbar = session.ok("read", json!({})).text();
    assert!(toolbar.contains("Reload") && !toolbar.contains("Sign in"), "{toolbar}");
}

#[test]
fn chromium_keeps_the_users_settings() {
    let home = TempDir::new().unwrap();
    let file = ".config/chromium/Default/Preferences";
    write(home.path(), file, r#"{"translate": {"enabled": true}, "profile": {"name": "Ada"}}"#);
    at_home(&home).ok("launch", json!({"app": "chromium", "args": ["--version"]}));
    let now: Value = serde_json::from_slice(&fs::read(home.path().join(file)).unwrap()).unwrap();
    assert_eq!(
        (&now["translate"]["enabled"], &now["profile"]["name"]),
        (&json!(true), &json!("Ada"))
    );
    assert_eq!((&now["credentials_enable_service"], &now["signin"]), (&json!(false), &Value::Null));
}

#[test]
fn firefox_shows_no_bubble_and_opens_despite_a_dead_lock() {
    let home = TempDir::new().unwrap();
    write(home.path(), ".firefox/prefs.js", NO_OTHER_HOST);
    symlink("192.0.2.7:4242", home.path().join(".firefox/lock")).unwrap();
    let launch = |site: &Website| json!({"app": "firefox", "args": [site.url()]});
    sign_in_with_nothing_over_the_page(&mut at_home(&home), launch);
}

#[test]
fn firefox_keeps_the_users_settings_in_a_home_of_the_first_release() {
    let (home, site) = (TempDir::new().unwrap(), Website::start("<title>Own start page</title>"));
    let forced = "// Written by Deskhand, so that Firefox opens on the page that was asked for.\n\
                  user_pref(\"browser.startup.page\", 0);\n";
    write(home.path(), ".firefox/user.js", &format!("{forced}{NO_OTHER_HOST}"));
    let chosen = format!(
        "user_pref(\"browser.startup.page\", 1);\nuser_pref(\"browser.startup.homepage\", {:?});\n",
        site.url()
    );
    write(home.path(), ".firefox/prefs.js", &chosen);
    let mut session = at_home(&home);
    session.ok("launch", json!({"app": "firefox"}));
    session.ok("wait_for", json!({"window": "Own start page", "timeout": 30}));
    assert_eq!(fs::read_to_string(home.path().join(".firefox/user.js")).unwrap(), NO_OTHER_HOST);
}

#[test]
fn no_link_in_the_home_is_followed() {
    let (home, outside) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let files = ["SingletonLock", "prefs.js", "settings"];
    files.iter().for_each(|name| write(outside.path(), name, "private</oor:items>"));
    let settings = home.path().join(OFFICE_SETTINGS);
    fs::create_dir_all(settings.parent().unwrap()).unwrap();
    symlink(outside.path().join("settings"), &settings).unwrap();
    for folder in [".config/chromium", ".firefox"] {
        symlink(outside.path(), home.path().join(folder)).unwrap();
    }
    let mut session = at_home(&home);
    for browser in ["chromium", "firefox"] {
        session.ok("launch", json!({"app": browser, "args": ["--version"]}));
    }
    session.client.close();
    assert!(settings.is_symlink());
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), files.len());
    for name in files {
        assert_eq!(fs::read_to_string(outside.path().join(name)).unwrap(), "private</oor:items>");
    }
}

#[test]
fn presets_that_were_not_used_leave_nothing_behind() {
    let mut session = Setup::new().start();
    session.ok("launch", json!({"app": "true"}));
    session.client.close();
    let desktops = session.home().join(".local/state/deskhand/desktops");
    assert_eq!(fs::read_dir(desktops).unwrap().count(), 0);

    let home = TempDir::new().unwrap();
    let mut session = at_home(&home);
    session.ok("launch", json!({"app": "true"}));
    assert!(home.path().join(OFFICE_SETTINGS).exists());
    session.client.close();
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn no_window_opens_partly_off_the_screen() {
    let mut session = patient(Setup::new()).start();
    for geometry in ["300x100", "80x24+1100+700", "80x24+-200+-100"] {
        session.ok("launch", json!({"app": "xterm", "args": ["-geometry", geometry]}));
        let display = session.display();
        let window = display.active_window().unwrap();
        wait_eq(true, || display.is_on_screen(window));
    }
    session.ok("launch", json!({"app": "xterm", "args": ["-geometry", "40x10+300+200"]}));
    let display = session.display();
    assert!(display.rect(display.active_window().unwrap()).x.abs_diff(300) < 5);
}
