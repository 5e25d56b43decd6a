//! What applications reach over the network. Each test has a machine and a neighbour of its own, in
//! namespaces: see `python/machine.py`.

use std::fs;

use rig::{Answer, Era, Session, Setup, Value, json, project, wait_for, website::Website};
use tempfile::TempDir;

use super::{PLAIN_USER, in_terminal, sharing};

/// Who answers at each of the machine's and the neighbour's addresses, in this order.
const PLACES: [&str; 9] = [
    "tcp/198.51.100.2/7001",
    "tcp/2001:db8::2/7001",
    "tcp/neighbour.test/7001",
    "tcp/127.0.0.1/7001",
    "tcp/::1/7001",
    "tcp/198.51.100.1/7001",
    "tcp/2001:db8::1/7001",
    "tcp/127.0.0.1/7002",
    "tcp/169.254.7.2/7001",
];

fn machine() -> Setup {
    let script = project::root().join("tests/python/machine.py");
    let own = ["unshare", "-Urnm", "/usr/bin/python3", script.to_str().unwrap()];
    Setup::through(&[&own, PLAIN_USER].concat())
}

/// The first letter of who answers at each place, or `-` for a refusal.
fn answers((session, shared): &mut (Session, TempDir), places: &[&str]) -> String {
    let ask = "exec 3<>/dev/$0 && echo >&3 && head -c 1 <&3";
    let script = format!(
        "for place in {}; do timeout 10 bash -c '{ask}' $place 2>/dev/null || printf -; done",
        places.join(" ")
    );
    in_terminal(session, shared.path(), &script)
}

fn open_address(address: &str) -> Value {
    json!({"app": "true", "args": [address]})
}

#[test]
fn other_hosts_are_open_and_this_machine_is_closed_until_it_is_allowed() {
    let cases: [(&[&str], &str); 7] = [
        (&[], "nnn------"),
        (&["--allow-net", "LocalHost:7001"], "nnnmmmm--"),
        (&["--allow-net", "localhost"], "nnnmmmmm-"),
        (&["--allow-net", "198.51.100.1:7001, 169.254.7.2:7001"], "nnn--m--n"),
        (&["--launch", "true http://localhost:7002/a", "--confirm", "never"], "nnn----m-"),
        (&["--offline"], "---------"),
        (&["--sandbox", "off"], "nnnmmmmmn"),
    ];
    for (flags, expected) in cases {
        assert_eq!(answers(&mut sharing(machine().flags(flags)), &PLACES), expected, "{flags:?}");
    }
}

#[test]
fn a_container_of_this_machine_is_closed_too() {
    for (flags, expected) in [(&[][..], "-"), (&["--allow-net", "203.0.113.2"], "c")] {
        assert_eq!(
            answers(&mut sharing(machine().flags(flags)), &["tcp/203.0.113.2/7001"]),
            expected
        );
    }
}

#[test]
fn datagrams_follow_the_same_rule() {
    let script = "/usr/bin/python3 -c \"
import socket
own = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)
own.settimeout(20)
for host in '::ffff:198.51.100.1', '::1', '::ffff:169.254.7.2', '::ffff:198.51.100.2', '2001:db8::2':
    own.sendto(bytes(1200), (host, 7001))
senders = sorted(own.recvfrom(99)[1][0] for _ in range(2))
own.settimeout(1)
try: senders.append(own.recvfrom(99))
except TimeoutError: print(*senders)\"";
    let (mut session, shared) = sharing(machine());
    let heard = in_terminal(&mut session, shared.path(), script);
    assert_eq!(heard, "2001:db8::2 ::ffff:198.51.100.2\n");
}

#[test]
fn many_large_transfers_at_once_arrive_whole() {
    let script = "/usr/bin/python3 -c \"
import concurrent.futures, os, socket, threading
def transfer(_):
    sent, line = os.urandom(300_000), socket.create_connection(('198.51.100.2', 7001))
    threading.Thread(target=lambda: (line.sendall(sent), line.shutdown(socket.SHUT_WR))).start()
    return line.makefile('rb').read()[10:] == sent
print(sum(concurrent.futures.ThreadPoolExecutor(30).map(transfer, range(90))))
try: socket.create_connection(('198.51.100.2', 7009))
except ConnectionRefusedError: print('refused')\"";
    let (mut session, shared) = sharing(machine());
    assert_eq!(in_terminal(&mut session, shared.path(), script), "90\nrefused\n");
}

#[test]
fn the_applications_of_a_desktop_share_a_localhost_of_their_own() {
    for flags in [&[][..], &["--offline"]] {
        let mut desktop = sharing(machine().flags(flags));
        let ready = desktop.1.path().join("ready");
        let server = format!(
            "import socket\nserver = socket.create_server(('', 7001))\nopen({ready:?}, 'w')\n\
             while True: line = server.accept()[0]; line.recv(1); line.send(b'own')"
        );
        let args = ["-e", "/usr/bin/python3", "-c", &server];
        desktop.0.ok("launch", json!({"app": "xterm", "args": args}));
        wait_for("the desktop's server", || fs::read(&ready).ok());
        // Its port is also the neighbour's and the machine's, and needs no approval.
        let expected = if flags.is_empty() { "on" } else { "o-" };
        assert_eq!(answers(&mut desktop, &[PLACES[3], PLACES[0]]), expected);
        desktop.0.ok("launch", open_address("http://localhost:7001/"));
    }
}

#[test]
fn a_refusal_is_named_in_the_next_result_and_only_where_a_service_is() {
    let mut session = machine().start();
    let script =
        "for it in 127.0.0.1/7009 ::1/7002 169.254.7.2/7001; do : </dev/tcp/$it; done; true";
    let text = session.ok("launch", json!({"app": "bash", "args": ["-c", script]})).text();
    assert!(text.contains("--allow-net localhost:7002,169.254.7.2:7001."), "{text}");
    assert!(!session.ok("screenshot", json!({})).text().contains("--allow-net"));
}

#[test]
fn a_launch_of_a_closed_address_asks_once_for_its_port() {
    for era in [Era::Handshake, Era::Stateless] {
        let mut desktop = sharing(machine().era(era).answering(Answer::Refuse));
        let address = open_address("--app=http://127.0.0.1:7001/page");
        assert!(desktop.0.error("launch", address.clone()).contains("declined"));
        assert_eq!(answers(&mut desktop, &PLACES[3..]), "------");

        desktop.0.client.answer = Some(Answer::Approve);
        desktop.0.ok("launch", address);
        desktop.0.ok("launch", open_address("localhost:7001"));
        desktop.0.ok("launch", open_address("http://198.51.100.2:7001/"));
        let prompts = &desktop.0.client.prompts;
        assert_eq!(prompts.len(), 2);
        assert!(prompts[1]["message"].as_str().unwrap().contains("It opens localhost:7001 to"));
        assert_eq!(answers(&mut desktop, &PLACES[3..]), "mmmm--");
    }
}

#[test]
fn without_a_persons_yes_a_launch_opens_nothing() {
    for setup in [machine(), machine().answering(Answer::Approve).flags(&["--confirm", "never"])] {
        let mut desktop = sharing(setup);
        let step = json!({"action": "launch", "app": "true", "args": ["http://localhost:7001"]});
        let refusal = desktop.0.error("batch", json!({"actions": [step]}));
        assert!(refusal.contains("--allow-net localhost:7001"), "{refusal}");
        assert!(!refusal.contains("with --confirm never"), "{refusal}");
        assert_eq!(answers(&mut desktop, &PLACES[3..4]), "-");
    }
}

#[test]
fn with_all_of_localhost_allowed_a_server_that_starts_later_is_reached() {
    let mut desktop = sharing(Setup::new().env("DESKHAND_ALLOW_NET", "localhost"));
    desktop.0.ok("launch", json!({"app": "true"}));
    let site = Website::start("late");
    let ask =
        format!("exec 3<>/dev/tcp/127.0.0.1/{}; printf \"GET / \\n\\n\" >&3; cat <&3", site.port());
    let page = in_terminal(&mut desktop.0, desktop.1.path(), &format!("bash -c '{ask}'"));
    assert!(page.ends_with("late"), "{page}");
}
