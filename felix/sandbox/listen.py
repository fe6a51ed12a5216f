"""Runs first in the sandbox: listens on the granted ports, hands the sockets out, becomes the command."""

import os
import socket
import sys
from contextlib import suppress

if __name__ == "__main__":
    channel, ports, *command = sys.argv[1:]
    listeners = [socket.create_server(("127.0.0.1", int(port))) for port in ports.split(",")]
    with suppress(OSError):
        listeners += [
            socket.create_server(("::1", int(port)), family=socket.AF_INET6) for port in ports.split(",")
        ]
    with socket.socket(fileno=int(channel)) as outside:
        socket.send_fds(outside, [b"."], [listener.fileno() for listener in listeners])
    os.execv(command[0], command)
