//! Start-up time, memory and idle processor time.

use std::{thread::sleep, time::Duration};

use rig::{
    Browser, Setup, json, pages,
    process::{cpu_time, resident_bytes},
};

use super::{
    Options, median,
    report::{Table, ms, verdict},
    timed,
};

const IDLE: Duration = Duration::from_secs(3);

pub fn measure(options: &Options) -> Table {
    let mut table = Table::new(
        "Start-up and footprint",
        "The start runs from spawning the server, through the handshake and the start of Xvfb and its \
         window manager, to the first screenshot. Memory and processor time are those of the server's \
         own process, after 20 rounds of click and screenshot on a page of documentation.",
        &["measure", "Deskhand", "target"],
    );
    let start = median((0..options.rounds(15)).map(|_| {
        let (time, (_session, reply)) = timed(|| {
            let mut session = Setup::new().start();
            let reply = session.ok("screenshot", json!({}));
            (session, reply)
        });
        assert_eq!(reply.picture().size(), (1280, 800));
        time
    }));
    let target = verdict("under 300 ms", start < Duration::from_millis(300));
    table.row(["start to first screenshot".into(), ms(start), target]);

    let mut session = Setup::new().start();
    let browser = Browser::chromium(session.display(), pages::DOCS);
    for page in 1..=20 {
        browser.eval(&format!("turn({page})"));
        session.click(page * 50, 400);
        session.screenshot();
    }
    let server = session.client.pid();
    let megabytes = resident_bytes(server) as f64 / 1e6;
    let target = verdict("under 30 MB", megabytes < 30.0);
    table.row(["resident memory".into(), format!("{megabytes:.1} MB"), target]);

    let before = cpu_time(server);
    assert!(!before.is_zero(), "this kernel does not count processor time in schedstat");
    sleep(IDLE);
    let used = cpu_time(server).saturating_sub(before);
    let target = verdict("under 0.1%", used < IDLE / 1000);
    table.row([format!("processor time in {IDLE:?} of idleness"), ms(used), target]);
    table
}
