//! `cargo xtask soak`: a long run in which the server must not grow.

use std::{fs, thread};

use anyhow::{Result, ensure};
use rig::{
    Era, Terminal, Value,
    http::{Agent, Server},
    json,
    process::{descendants, resident_bytes},
    wait_eq,
};

use crate::{setup, shell};

const ROUNDS: usize = 10;
/// In each round, two desktops that last the whole run get this many calls each.
const LASTING_CALLS: usize = 4000;
/// Meanwhile this many desktops are opened, given that many calls, and closed.
const BRIEF: (usize, usize) = (20, 100);
/// Caches and the allocator's arenas fill in the first rounds.
const WARM_UP: usize = 3;
/// What resident memory may gain after that: about 60 bytes a call.
const SLACK: u64 = 4 << 20;

#[derive(Debug, PartialEq)]
struct Holdings {
    descriptors: usize,
    shared_mappings: usize,
    threads: usize,
    processes: usize,
}

impl Holdings {
    fn of(server: u32) -> Self {
        let count =
            |folder| fs::read_dir(format!("/proc/{server}/{folder}")).map_or(0, Iterator::count);
        let maps = fs::read_to_string(format!("/proc/{server}/maps")).unwrap_or_default();
        Self {
            descriptors: count("fd"),
            shared_mappings: maps.lines().filter(|line| line.contains("s 0")).count(),
            threads: count("task"),
            processes: descendants(server).len(),
        }
    }
}

pub fn run() -> Result<()> {
    if cfg!(debug_assertions) {
        return shell::rerun_in_release();
    }
    setup::packages(&[setup::DESKTOP, setup::RIG])?;
    let server = Server::start(&[]);
    let mut lasting = [Era::Handshake, Era::Stateless].map(|era| {
        let mut agent = server.agent(era);
        (Terminal::open(&agent.display()), agent, String::new())
    });
    let mut baseline = None;
    for round in 1..=ROUNDS {
        thread::scope(|scope| {
            for (terminal, agent, typed) in &mut lasting {
                scope.spawn(|| {
                    *typed += &exercise(agent, LASTING_CALLS);
                    wait_eq(&**typed, || terminal.text());
                });
            }
            (0..BRIEF.0).for_each(|_| visit(&server));
        });
        if let Some((_, holdings)) = &baseline {
            // Threads and connections end a moment after their desktop.
            rig::poll(rig::PATIENCE, || (Holdings::of(server.pid()) == *holdings).then_some(()));
        } else {
            thread::sleep(std::time::Duration::from_secs(1));
        }
        let (memory, holdings) = (resident_bytes(server.pid()), Holdings::of(server.pid()));
        let (calls, desktops) = (round * (2 * LASTING_CALLS + BRIEF.0 * BRIEF.1), round * BRIEF.0);
        println!("{calls} calls, {desktops} desktops: {:.1} MB, {holdings:?}", memory as f64 / 1e6);
        match &baseline {
            Some((start, held)) => {
                ensure!(holdings == *held, "the server held {held:?} after warming up");
                ensure!(memory <= start + SLACK, "memory has grown from {start} bytes");
            }
            None if round == WARM_UP => baseline = Some((memory, holdings)),
            None => {}
        }
    }
    Ok(())
}

/// The whole life of a desktop, with a confined application on it.
fn visit(server: &Server) {
    let mut agent = server.agent(Era::Stateless);
    agent.call("launch", json!({"app": "xterm", "args": ["-e", "cat"]})).ok();
    exercise(&mut agent, BRIEF.1);
    agent.call("desktop", json!({"action": "close"})).ok();
}

/// Makes `count` mixed calls, some of them bad, and gives the text that they typed.
fn exercise(agent: &mut Agent, count: usize) -> String {
    let mut typed = String::new();
    for number in 0..count {
        let (x, y) = (560 + number / 50 % 8 * 20, 400);
        let (tool, input): (_, Value) = match number % 50 {
            0 => ("left_click", json!({"x": x, "y": y})),
            1 => ("type", json!({"text": format!("call {number} 天\n")})),
            2 => ("key", json!({"text": "ctrl+alt+Delete"})),
            3 => ("batch", json!({"actions": [{"action": "mouse_move", "x": x, "y": 9}]})),
            4 => ("scroll", json!({"scroll_direction": "down", "scroll_amount": 1})),
            5 => ("mouse_move", json!({"x": 5000, "y": y})),
            6 => ("clipboard", json!({"text": number.to_string().repeat(1000)})),
            7 => ("clipboard", json!({})),
            8 | 9 => ("zoom", json!({"x0": x, "y0": 300, "x1": x + 200, "y1": y})),
            10..20 => ("windows", json!({})),
            20..30 => ("cursor_position", json!({})),
            _ => ("screenshot", json!({})),
        };
        if tool == "type" {
            typed += input["text"].as_str().unwrap_or_default();
        }
        let reply = agent.call(tool, input);
        assert_eq!(reply.is_error(), [2, 5].contains(&(number % 50)), "{tool}: {}", reply.text());
    }
    typed
}
