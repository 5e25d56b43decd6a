"""Runs a command on a machine of the test's own, which has a neighbour and a container.

Start it as root of new user, network and mount namespaces, in which all these addresses lie. Every
server answers with the name of its host, and then sends back what it gets.
"""

import ctypes
import os
import socket
import subprocess
import sys
import tempfile
import threading

PORTS = (7001, 7002)
NAME_SERVER = ("127.0.0.53", 53)
NEIGHBOUR = "198.51.100.2"
NEW_NETWORK = 0x40000000
LIBC = ctypes.CDLL(None)


def ip(*commands: str) -> None:
    subprocess.run(
        ["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True
    )


def bring_up(link: str, host: int) -> None:
    ip(
        "link set lo up",
        f"link set {link} up",
        f"address add 198.51.100.{host}/24 dev {link}",
        f"address add 169.254.7.{host}/24 dev {link}",
        f"address add 2001:db8::{host}/64 dev {link} nodad",
    )


def listen(name: bytes) -> list[tuple[socket.socket, bytes]]:
    servers = []
    for port in PORTS:
        for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
            server = socket.socket(socket.AF_INET6, kind)
            server.bind(("::", port))
            if kind == socket.SOCK_STREAM:
                server.listen(512)
            servers.append((server, name))
    return servers


def echo(connection: socket.socket, name: bytes) -> None:
    with connection:
        connection.sendall(name + b"\n")
        while data := connection.recv(65536):
            connection.sendall(data)


def serve(server: socket.socket, name: bytes) -> None:
    while server.type == socket.SOCK_STREAM:
        threading.Thread(target=echo, args=(server.accept()[0], name)).start()
    while True:
        server.sendto(name + b"\n", server.recvfrom(65536)[1])


def serve_names(server: socket.socket) -> None:
    """Every name has the neighbour's IPv4 address, and no other."""
    record = bytes.fromhex("c00c 0001 0001 0000003c 0004") + socket.inet_aton(NEIGHBOUR)
    while True:
        query, client = server.recvfrom(512)
        question = query[12 : query.index(0, 12) + 5]
        answers = [record] if question[-4:-2] == b"\0\1" else []
        header = query[:2] + bytes([0x81, 0x80, 0, 1, 0, len(answers), 0, 0, 0, 0])
        server.sendto(b"".join([header, question, *answers]), client)


def main() -> None:
    machine = os.open("/proc/self/ns/net", os.O_RDONLY)
    assert LIBC.unshare(NEW_NETWORK) == 0
    ip(f"link add far type veth peer name near netns /proc/{os.getpid()}/fd/{machine}")
    bring_up("far", 2)
    servers = listen(b"neighbour")
    assert LIBC.unshare(NEW_NETWORK) == 0
    ip(
        f"link add inner type veth peer name outer netns /proc/{os.getpid()}/fd/{machine}"
    )
    ip("link set inner up", "address add 203.0.113.2/24 dev inner")
    servers += listen(b"container")
    assert LIBC.setns(machine, NEW_NETWORK) == 0
    ip("link add containers up type bridge", "link set outer up master containers")
    ip("address add 203.0.113.1/24 dev containers")
    subprocess.run(["mount", "-t", "sysfs", "none", "/sys"], check=True)
    bring_up("near", 1)
    servers += listen(b"machine")

    names = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    names.bind(NAME_SERVER)
    with tempfile.NamedTemporaryFile(
        "w", dir=os.environ["HOME"], delete=False
    ) as resolver:
        resolver.write(f"nameserver {NAME_SERVER[0]}\n")
    subprocess.run(["mount", "--bind", resolver.name, "/etc/resolv.conf"], check=True)

    if os.fork() != 0:
        os.execvp(sys.argv[1], sys.argv[1:])
    os.closerange(0, 3)
    for server in servers:
        threading.Thread(target=serve, args=server).start()
    serve_names(names)


main()
