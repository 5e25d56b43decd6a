//! A desktop for each agent, and the end of each.

use rig::{
    Era, OwnDisplay, Probe, Terminal,
    http::{Agent, Server, TOKEN},
    json,
    process::{self, Signal, descendants, is_alive},
    project, wait_eq, wait_until,
};

use super::ERAS;

fn displays(server: &Server) -> Vec<u32> {
    let family = descendants(server.pid()).into_iter();
    family.filter(|&pid| process::name(pid) == "Xvfb").collect()
}

fn look(agent: &mut Agent) -> rig::Reply {
    agent.call("screenshot", json!({}))
}

#[test]
fn agents_type_at_once_without_cross_talk() {
    let server = Server::start(&["--size", "640x480"]);
    let mut agents: Vec<_> = ERAS.repeat(2).into_iter().map(|era| server.agent(era)).collect();
    let terminals: Vec<_> = agents.iter_mut().map(|it| Terminal::open(&it.display())).collect();
    let text = |number| format!("agent {number} écrit 天 ").repeat(20);
    let sent = agents.iter_mut().zip(0..).map(|(it, n)| it.send("type", json!({"text": text(n)})));
    for (call, agent) in sent.collect::<Vec<_>>().into_iter().zip(&mut agents) {
        agent.finish(call).ok();
    }
    for (terminal, number) in terminals.iter().zip(0..) {
        wait_eq(text(number), || terminal.text());
    }
}

#[test]
fn a_call_that_names_no_desktop_gets_none() {
    let server = Server::start(&[]);
    let mut owner = server.connect(Era::Handshake);
    owner.open();
    let handle = owner.handle.take().unwrap();
    for mut agent in [server.connect(Era::Stateless), owner] {
        for given in [json!(null), json!(""), json!(&handle[1..])] {
            let message = agent.call("screenshot", json!({"desktop": given})).error();
            assert!(message.contains("computer_desktop") && !message.contains(&handle[1..]));
        }
        agent.call("desktop", json!({"action": "close"})).error();
        agent.call("desktop", json!({"action": "shut", "desktop": handle})).error();
        agent.call("screenshot", json!({"desktop": format!(" {} ", handle.to_uppercase())})).ok();
    }
    assert_eq!(displays(&server).len(), 1);
}

#[test]
fn a_session_takes_its_own_desktop_along_and_leaves_those_with_handles() {
    let server = Server::start(&[]);
    let mut first = server.connect(Era::Handshake);
    first.request("tools/list", json!({}));
    assert_eq!(displays(&server), [0; 0]);
    assert!(look(&mut first).ok().text().contains("new desktop"));
    assert!(!look(&mut first).ok().text().contains("new desktop"));
    let lasting = first.open().display();
    assert_eq!(displays(&server).len(), 2);

    assert!((200..300).contains(&first.leave()));
    assert_eq!(displays(&server).len(), 1);
    assert_eq!(first.begin("ping", json!({})).connection.status(), 404);
    for era in ERAS {
        let mut next = server.connect(era);
        next.handle = first.handle.clone();
        assert_eq!(look(&mut next).ok().display(), lasting);
    }
}

#[test]
fn the_limit_refuses_until_a_desktop_is_closed() {
    let server = Server::start(&["--max-desktops", "1"]);
    let (mut first, mut second) = (server.agent(Era::Stateless), server.connect(Era::Handshake));
    assert!(look(&mut second).error().contains("--max-desktops"));
    assert!(second.call("desktop", json!({"action": "open"})).error().contains("--max-desktops"));

    first.call("desktop", json!({"action": "close"})).ok();
    look(&mut second).ok();
    assert!(look(&mut first).error().contains("closed on request"));
}

#[test]
fn a_desktop_that_cannot_start_keeps_no_place() {
    let missing = rig::Hidden::new("Xvfb");
    let mut command = project::through(&missing.wrapper());
    command.args(["serve", "--http", "0", "--max-desktops", "1"]);
    let server = Server::of(command.env("DESKHAND_TOKEN", TOKEN));
    for era in ERAS {
        let message = server.connect(era).call("desktop", json!({"action": "open"})).error();
        assert!(message.contains("Xvfb is not installed"), "{message}");
    }
}

#[test]
fn closing_a_desktop_stops_its_running_call() {
    let server = Server::start(&[]);
    let mut agent = server.agent(Era::Stateless);
    let probe = Probe::open(&agent.display());
    let hold = agent.send("hold_key", json!({"text": "shift", "duration": 30}));
    probe.expect(&["+Shift_L"]);
    agent.call("desktop", json!({"action": "close"})).ok();
    agent.finish(hold).error();
    assert_eq!(descendants(server.pid()), [0; 0]);
}

#[test]
fn an_idle_desktop_closes_but_not_during_a_call() {
    let server = Server::start(&["--idle-timeout", "3"]);
    let mut agents = ERAS.map(|era| server.connect(era));
    agents[1].open();
    let calls = agents.each_mut().map(|agent| agent.send("wait", json!({"duration": 4})));
    for (agent, call) in agents.iter_mut().zip(calls) {
        agent.finish(call).ok();
    }
    wait_eq([0; 0], || displays(&server));

    let [with_session, with_handle] = &mut agents;
    for agent in [&mut *with_session, &mut *with_handle] {
        assert!(look(agent).error().contains("closed after 3s without a call"));
    }
    look(with_session).ok();
    assert!(look(with_handle).error().contains("computer_desktop"));
}

#[test]
fn a_frozen_or_dead_desktop_delays_no_other() {
    let server = Server::start(&[]);
    let mut unlucky = server.agent(Era::Stateless);
    let xvfb = displays(&server)[0];
    process::signal(xvfb, Signal::STOP);
    let stuck = unlucky.send("left_click", json!({"x": 9, "y": 9}));

    let mut other = server.agent(Era::Stateless);
    look(&mut other).ok();
    other.call("desktop", json!({"action": "close"})).ok();
    assert!(!server.log().contains("left_click"), "the other waited for the frozen one");

    process::signal(xvfb, Signal::KILL);
    unlucky.finish(stuck).error();
    wait_until("a new display under the same handle", || !look(&mut unlucky).is_error());
}

#[test]
fn sigterm_closes_every_desktop() {
    let mut server = Server::start(&[]);
    let mut agents = ERAS.map(|era| server.agent(era));
    agents.iter_mut().for_each(|agent| drop(look(agent).ok()));
    let _calls = agents.each_mut().map(|agent| agent.send("wait", json!({"duration": 30})));
    let family = descendants(server.pid());
    assert!(server.stop().unwrap().success());
    assert!(family.len() >= 4 && !family.into_iter().any(is_alive));
}

#[test]
fn a_low_limit_of_open_files_is_raised() {
    let mut command = project::bare("sh");
    command.args(["-c", r#"ulimit -Sn 24 && exec "$0" serve --http 0 --size 320x240"#]);
    let server = Server::of(command.arg(project::binary()).env("DESKHAND_TOKEN", TOKEN));
    let _agents = [(); 6].map(|()| server.agent(Era::Stateless));
    assert_eq!(displays(&server).len(), 6);
}

#[test]
fn the_real_screen_serves_one_agent_at_a_time() {
    let screen = OwnDisplay::start(640, 480);
    let mut command = screen.display.command(project::binary());
    command.args(["serve", "--http", "0", "--backend", "host"]).env("DESKHAND_TOKEN", TOKEN);
    let server = Server::of(&mut command);
    let (mut first, mut second) = (server.connect(Era::Handshake), server.connect(Era::Stateless));
    look(&mut first).ok();
    assert!(second.call("desktop", json!({"action": "open"})).error().contains("one real screen"));
    first.leave();
    assert_eq!(second.open().display().unwrap(), screen.display.name());
}
