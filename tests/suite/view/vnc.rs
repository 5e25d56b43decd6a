//! `--vnc`, seen with gtk-vnc's client.

use std::{fs, io::Write, path::Path, process::Stdio};

use rig::{
    PATIENCE, Probe, Process, Session, Setup,
    process::{self, Signal},
    project, viewer, wait_until,
};

/// The picture that the client gets with this password.
fn capture(port: u16, password: &str, file: &Path) -> Option<image::RgbImage> {
    _ = fs::remove_file(file);
    // It reads a password only from a terminal, which `script` lends it.
    let line = format!("gvnccapture 127.0.0.1:{} {}", port - 5900, file.display());
    let (mut command, prompts) = (project::bare("script"), file.with_extension("log"));
    command.args(["--quiet", "--return", "--flush", "--command", &line]).arg(&prompts);
    let mut client = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::null()));
    wait_until("the client to ask", || {
        fs::read_to_string(&prompts).is_ok_and(|text| text.contains("Password"))
    });
    let mut keyboard = client.input();
    writeln!(keyboard, "{password}").unwrap();
    client.exit_within(PATIENCE).expect("the client ends");
    fs::remove_file(prompts).unwrap();
    Some(image::open(file).ok()?.into_rgb8())
}

/// The addresses on which a process listens, as procfs spells them.
fn listening(pid: u32) -> Vec<String> {
    let open = fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten();
    let sockets: Vec<_> = open.filter_map(|fd| fs::read_link(fd.path()).ok()).collect();
    let tables = ["tcp", "tcp6"].map(|it| fs::read_to_string(format!("/proc/net/{it}")));
    let rows = tables.iter().flatten().flat_map(|table| table.lines());
    rows.map(|row| row.split_whitespace().collect::<Vec<_>>())
        .filter(|row| row[3] == "0A" && sockets.contains(&format!("socket:[{}]", row[9]).into()))
        .map(|row| row[1].to_owned())
        .collect()
}

fn x11vnc_of(session: &Session) -> u32 {
    let children = process::descendants(session.client.pid());
    children.into_iter().find(|&pid| process::name(pid) == "x11vnc").unwrap()
}

#[test]
fn a_vnc_client_sees_the_desktop_only_with_the_password() {
    let mut session = Setup::new().flags(&["--vnc"]).start();
    let probe = Probe::open(session.display());
    probe.mark(600, 400, 40, 0x123456);
    let listing = viewer::listing(session.home());
    assert!(listing.starts_with(&format!("DISPLAY={} ", session.display().name())), "{listing}");
    let (port, password) =
        listing.split_once("127.0.0.1:").unwrap().1.split_once(" password ").unwrap();
    let (port, file) = (port.parse().unwrap(), session.home().join("seen.png"));

    assert!(capture(port, "", &file).is_none());
    assert!(capture(port, "guessing", &file).is_none());
    wait_until("the mark", || {
        capture(port, password, &file).expect("a picture").get_pixel(620, 420).0
            == [0x12, 0x34, 0x56]
    });

    let server = x11vnc_of(&session);
    assert_eq!(listening(server), [format!("0100007F:{port:04X}")]);
    let told = ["cmdline", "environ"]
        .map(|it| fs::read_to_string(format!("/proc/{server}/{it}")).unwrap());
    assert!(!(told.concat() + &session.client.log()).contains(password));

    process::signal(server, Signal::KILL);
    wait_until("x11vnc to die", || !process::is_alive(server));
    session.screenshot();
    assert_ne!(viewer::listing(session.home()), listing);
    let server = x11vnc_of(&session);
    process::signal(session.client.pid(), Signal::KILL);
    wait_until("x11vnc to end", || !process::is_alive(server));
}
