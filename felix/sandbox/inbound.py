"""Carry connections from a port of the host's loopback to a server in the sandbox."""

import re
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from felix.sandbox.ports import carry

DIAL = Path(__file__).with_name("dial.py").read_text(encoding="utf-8")
DIAL_SECONDS = 5
# A web page can point a name of its own at the loopback, and would then be let read the answers.
FOREIGN_HOST = re.compile(
    rb"\r\nhost:(?! *(127\.0\.0\.1|\[::1]|([\w.-]+\.)?localhost)(:\d+)?\r\n)", re.IGNORECASE
)
REFUSAL = b"HTTP/1.1 403 Use localhost\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class Inbound:
    """Where the sandbox has no loopback of its own, the server is simply given the port."""

    def __init__(self, *, is_private: bool) -> None:
        self.is_private = is_private
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self._outside, self.inside = socket.socketpair()
        self._outside.settimeout(DIAL_SECONDS)
        self._dialling = threading.Lock()
        if is_private:
            threading.Thread(target=self._serve, name="felix-inbound", daemon=True).start()
        else:
            self._listener.close()

    def wrap(self, argv: list[str], granted: Sequence[int]) -> list[str]:
        options = [str(self.inside.fileno()), str(self.port), " ".join(map(str, granted))]
        return [sys.executable, "-I", "-S", "-c", DIAL, *options, *argv]

    def dial(self) -> socket.socket | None:
        """A connection to the server, once it listens."""
        with self._dialling, suppress(OSError):
            if not self.is_private:
                return socket.create_connection(("localhost", self.port))
            self._outside.send(b".")
            for descriptor in socket.recv_fds(self._outside, 1, 1)[1]:
                return socket.socket(fileno=descriptor)
        return None

    def close(self) -> None:
        for each in (self._listener, self._outside, self.inside):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)  # Closing alone would not wake the thread.
            each.close()

    def _serve(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=(self._listener.accept()[0],), daemon=True).start()

    def _carry(self, visitor: socket.socket) -> None:
        with visitor, suppress(OSError):
            if FOREIGN_HOST.search(visitor.recv(4096, socket.MSG_PEEK)):
                visitor.recv(65_536)  # Closing on what is unread would reset the connection.
                visitor.sendall(REFUSAL)
            elif server := self.dial():
                with server:
                    carry(visitor, server)
