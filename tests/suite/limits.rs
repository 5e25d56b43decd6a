//! Past each limit comes a quick, clear refusal, from a server whose memory is capped.

use std::time::{Duration, Instant};

use rig::{Client, Era, Value, json, process, project};

/// Thread stacks count against the cap, and so does all that is allocated.
const MEMORY_CAP: u64 = 512 << 20;
/// Generous for an unoptimised build on a busy machine; doing the work would take far longer.
const QUICK: Duration = Duration::from_secs(20);

fn capped() -> Client {
    let mut command = project::bare("prlimit");
    command.arg(format!("--data={MEMORY_CAP}")).arg(project::binary()).arg("serve");
    Client::start(&mut command, Era::Handshake, None)
}

#[track_caller]
fn refused(client: &mut Client, tool: &str, arguments: Value, limit: &str) {
    let start = Instant::now();
    let message = client.call(&format!("computer_{tool}"), arguments).error();
    assert!(message.contains(limit) && message.len() < 500, "{tool}: {message:.500}");
    assert!(start.elapsed() < QUICK, "{tool} took {:?}", start.elapsed());
}

#[test]
fn arguments_past_their_limits_are_refused() {
    let client = &mut capped();
    let wait = json!({"action": "wait", "duration": 30});
    refused(client, "type", json!({"text": "x".repeat(1_000_000)}), "100000");
    refused(client, "key", json!({"text": "a ".repeat(1001)}), "at most");
    refused(client, "key", json!({"text": "a+b+c+d+e+f+g+h+i+j+k"}), "at most");
    refused(client, "batch", json!({"actions": vec![wait; 1000]}), "100");
    refused(client, "clipboard", json!({"text": "é".repeat(2_100_000)}), "4194304");
    refused(client, "launch", json!({"app": "xterm", "args": vec!["x"; 1000]}), "100");
    assert_eq!(process::descendants(client.pid()), [0; 0], "nothing was started for them");
}

#[test]
fn a_display_past_the_limit_is_refused() {
    let output = project::deskhand().args(["serve", "--size", "20000x20000"]).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && message.contains("8192"), "{message}");
}

#[test]
fn a_line_of_a_gigabyte_is_skipped_and_not_stored() {
    let mut client = capped();
    let megabyte = vec![b'x'; 1 << 20];
    (0..1024).for_each(|_| client.write_bytes(&megabyte));
    client.write_line("");
    assert!(!client.tools().is_empty());
    assert!(client.complaints[0].contains("MiB"), "{:?}", client.complaints);
}

#[test]
fn deep_or_wide_json_is_refused() {
    let mut client = capped();
    let call = r#"{"jsonrpc":"2.0","id":"x","method":"tools/call","params":{"name":"computer_type","arguments":{"text":"#;
    client.write_line(&format!("{call}{}", "[".repeat(1_000_000)));
    client.write_line(&format!("{call}[{}0]}}}}}}", "0,".repeat(7_000_000)));
    assert!(!client.tools().is_empty());
    let [deep, wide] = &client.complaints[..] else { panic!("{:?}", client.complaints) };
    assert!(deep.contains("at most") || deep.contains("recursion limit"), "{deep}");
    assert!(wide.contains("at most"), "{wide}");
}

#[test]
fn a_full_queue_refuses_the_next_call() {
    let mut client = capped();
    let wait = || json!({"duration": 30});
    let queued: Vec<_> = (0..1024).map(|_| client.send("computer_wait", wait())).collect();
    refused(&mut client, "wait", wait(), "1024 calls are waiting");
    queued.into_iter().for_each(|call| client.cancel(call));
    rig::wait_until("room in the queue", || {
        !client.call("computer_screenshot", json!({})).is_error()
    });
}
