//! MCP over HTTP: what the transport adds to a call, and many desktops at once.

use std::{thread, time::Duration};

use rig::{
    Browser, Era, PATIENCE, Reply, Setup, Terminal,
    http::{Agent, Server},
    json, pages, poll,
    process::resident_bytes,
};

use super::{
    Options, median,
    report::{Table, ms, verdict},
    timed,
};

pub fn measure_overhead(options: &Options) -> Table {
    let mut table = Table::new(
        "What HTTP adds",
        "The same call goes over stdio and over HTTP on loopback, in a session and with a handle, in \
         turns for 400 rounds. Both servers show the same page at rest, so that the transport is most \
         of what is timed, and must return the same picture.",
        &["call", "stdio", "HTTP, session", "HTTP, stateless", "adds at most", "target"],
    );
    for (work, member, page) in [
        ("cursor position", "cursor_position", pages::DOCS),
        ("screenshot of documentation", "screenshot", pages::DOCS),
        ("screenshot of a photograph", "screenshot", pages::PHOTO),
    ] {
        let (mut piped, server) = (Setup::new().start(), Server::start(&[]));
        let mut stateless = server.agent(Era::Stateless);
        let mut in_session = server.connect(Era::Handshake);
        in_session.handle = stateless.handle.clone();
        let _pages = [piped.display(), &stateless.display()].map(|it| Browser::chromium(it, page));

        let mut round = || {
            [
                timed(|| piped.ok(member, json!({}))),
                timed(|| in_session.call(member, json!({})).ok()),
                timed(|| stateless.call(member, json!({})).ok()),
            ]
        };
        let image = |reply: &Reply| reply.0["content"][0]["data"].as_str().map(str::to_owned);
        let agreed = poll(PATIENCE, || {
            let [first, others @ ..] = round().map(|(_, reply)| image(&reply));
            others.iter().all(|other| *other == first).then_some(first)
        });
        let Some(picture) = agreed else {
            table.faults.push(format!("{work} over HTTP"));
            continue;
        };
        let rounds: Vec<_> = (0..options.rounds(400)).map(|_| round().map(|it| it.0)).collect();
        let [stdio, session, handle] = [0, 1, 2].map(|way| median(rounds.iter().map(|it| it[way])));
        let added = session.max(handle).saturating_sub(stdio);
        let size = picture.map(|base64| format!(", {} KB", base64.len() * 3 / 4000));
        let times = [stdio, session, handle, added].map(ms);
        let target = verdict("under 1 ms", added < Duration::from_millis(1));
        let work = format!("{work}{}", size.unwrap_or_default());
        table.row([work].into_iter().chain(times).chain([target]));
    }
    table
}

pub fn measure_crowd(options: &Options) -> Table {
    let mut table = Table::new(
        "Many desktops",
        "One server on loopback has a client for each desktop, half of them in sessions and half with \
         handles. All at once, each types 1,000 characters of its own into its own xterm, which must \
         receive exactly those. Then each takes 100 screenshots, moving the pointer before each so \
         that no picture repeats; the rate includes the moves. Memory is the server's own process, \
         without Xvfb, the window manager or xterm.",
        &[
            "desktops",
            "typing",
            "screenshots a second",
            "median",
            "p99",
            "memory a desktop",
            "target",
        ],
    );
    for count in [1, 8, 32] {
        let server = Server::start(&[]);
        let eras = [Era::Handshake, Era::Stateless].into_iter().cycle().take(count);
        let bare = resident_bytes(server.pid());
        let mut desks: Vec<_> = eras.zip(0..).map(|(era, n)| Desk::open(&server, era, n)).collect();

        let (typing, _) = timed(|| together(&mut desks, Desk::type_own_text));
        if !desks.iter().all(Desk::has_own_text) {
            table.faults.push(format!("typing on {count} desktops"));
        }
        let (total, times) = timed(|| together(&mut desks, |it| it.shoot(options.rounds(100))));
        let mut times = times.concat();
        times.sort();
        let megabytes =
            resident_bytes(server.pid()).saturating_sub(bare) as f64 / 1e6 / count as f64;
        table.row([
            count.to_string(),
            ms(typing),
            format!("{:.0}", times.len() as f64 / total.as_secs_f64()),
            ms(times[times.len() / 2]),
            ms(times[(times.len() * 99).div_ceil(100) - 1]),
            format!("{megabytes:.1} MB"),
            verdict("under 15 MB", megabytes < 15.0),
        ]);
    }
    table
}

struct Desk {
    agent: Agent,
    terminal: Terminal,
    text: String,
}

impl Desk {
    fn open(server: &Server, era: Era, number: usize) -> Self {
        let mut agent = server.agent(era);
        let terminal = Terminal::open(&agent.display());
        Self { agent, terminal, text: format!("agent {number:03} ").repeat(100) }
    }

    fn type_own_text(&mut self) {
        self.agent.call("type", json!({"text": self.text})).ok();
    }

    fn has_own_text(&self) -> bool {
        poll(PATIENCE, || (self.terminal.text() == self.text).then_some(())).is_some()
    }

    fn shoot(&mut self, rounds: usize) -> Vec<Duration> {
        let shot = |round| {
            self.agent.call("mouse_move", json!({"x": 20 + round * 12, "y": 20 + round * 7})).ok();
            timed(|| self.agent.call("screenshot", json!({})).ok()).0
        };
        (0..rounds).map(shot).collect()
    }
}

fn together<T: Send>(desks: &mut [Desk], work: impl Fn(&mut Desk) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let threads: Vec<_> = desks.iter_mut().map(|desk| scope.spawn(|| work(desk))).collect();
        threads.into_iter().map(|thread| thread.join().expect("a client failed")).collect()
    })
}
