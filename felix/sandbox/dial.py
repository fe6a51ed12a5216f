"""Runs first in the sandbox, and becomes the command. Its child connects to that command when it is asked."""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

LISTENING = "0A"


def listening_ports() -> set[int]:
    tables = [path for path in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if path.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == LISTENING}


def answer(outside: socket.socket, wanted: int, granted: set[int]) -> None:
    """Many servers ignore $PORT, so any that listens here will do."""
    while outside.recv(1):
        ports = listening_ports() - granted
        with suppress(OSError):
            port = wanted if wanted in ports else min(ports, default=wanted)
            with socket.create_connection((loopback_of(port), port)) as connection:
                socket.send_fds(outside, [b"."], [connection.fileno()])
                continue
        outside.send(b".")


def loopback_of(port: int) -> str:
    return (
        "127.0.0.1"
        if f":{port:04X} 00000000:0000 {LISTENING}" in Path("/proc/net/tcp").read_text()
        else "::1"
    )


if __name__ == "__main__":
    channel, wanted, granted, *command = sys.argv[1:]
    with socket.socket(fileno=int(channel)) as outside:
        if os.fork() == 0:
            answer(outside, int(wanted), set(map(int, granted.split())))
            sys.exit()
    os.execv(command[0], command)
