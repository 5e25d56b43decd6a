//! `cargo xtask conformance`: the official MCP conformance suite, in both eras.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use anyhow::{Result, ensure};
use rig::{
    http::{Server, TOKEN},
    project,
};

use crate::{conda, setup, shell};

const SUITE: &str = "@modelcontextprotocol/conformance";
const SUITE_VERSION: &str = "0.2.0-alpha.12";
/// Each has its expected failures in `xtask/conformance`.
const REVISIONS: [&str; 2] = ["2025-11-25", "2026-07-28"];

pub fn run() -> Result<()> {
    setup::packages(&[setup::DESKTOP])?;
    let folder = project::target().join("conformance");
    let node = conda::install(&folder.join("node"), "nodejs=24")?;
    let suite = install_suite(&node, &folder.join(SUITE_VERSION))?;

    let server = Server::start(&[]);
    let url = format!("http://{}/mcp", signing_proxy(server.address)?);
    let mut failed = Vec::new();
    for revision in REVISIONS {
        let mut command = Command::new(node.join("node"));
        command.arg(&suite).args(["server", "--url", &url, "--suite", "all"]);
        command.args(["--spec-version", revision]);
        command.args(["--expected-failures", &format!("xtask/conformance/{revision}.yaml")]);
        command.arg("--output-dir").arg(folder.join("results").join(revision));
        failed.extend(shell::run(&mut command).err().map(|_| revision));
    }
    ensure!(failed.is_empty(), "unexpected results for {}", failed.join(" and "));
    Ok(())
}

fn install_suite(node: &Path, folder: &Path) -> Result<PathBuf> {
    let program = folder.join("node_modules").join(SUITE).join("dist/index.js");
    if !program.exists() {
        let mut npm = Command::new(node.join("node"));
        npm.arg(node.join("npm")).args(["install", "--ignore-scripts", "--prefix"]).arg(folder);
        shell::run(npm.arg(format!("{SUITE}@{SUITE_VERSION}")))?;
    }
    Ok(program)
}

/// The suite cannot send a token, and the server always wants one. This relay adds that header, and
/// changes nothing else.
fn signing_proxy(server: SocketAddr) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            thread::spawn(move || relay(&client, &TcpStream::connect(server)?));
        }
    });
    Ok(address)
}

fn relay(client: &TcpStream, server: &TcpStream) -> io::Result<()> {
    thread::scope(|scope| {
        scope.spawn(|| {
            _ = io::copy(&mut &*server, &mut &*client);
            client.shutdown(Shutdown::Both)
        });
        _ = copy_signed(client, server);
        server.shutdown(Shutdown::Both)
    })
}

fn copy_signed(mut client: &TcpStream, mut server: &TcpStream) -> io::Result<()> {
    // A request line comes in one piece, and JSON holds no bare line break.
    const END: &[u8] = b" HTTP/1.1\r\n";
    let mut buffer = vec![0; 1 << 16];
    while let length @ 1.. = client.read(&mut buffer)? {
        let mut piece = buffer[..length].to_vec();
        if let Some(start) = piece.windows(END.len()).position(|window| window == END) {
            let after = start + END.len();
            piece.splice(after..after, format!("Authorization: Bearer {TOKEN}\r\n").into_bytes());
        }
        server.write_all(&piece)?;
    }
    Ok(())
}
