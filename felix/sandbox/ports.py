"""Carry connections to a granted port from the sandbox's private loopback to the host's."""

import selectors
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

LISTEN = Path(__file__).with_name("listen.py").read_text(encoding="utf-8")


class PortRelay:
    def __init__(self, ports: Sequence[int]) -> None:
        self._ports = ports
        self._outside, self.inside = socket.socketpair()
        self._thread = threading.Thread(target=self._serve, name="felix-ports", daemon=True)
        self._thread.start()

    def wrap(self, argv: list[str]) -> list[str]:
        ports = ",".join(map(str, self._ports))
        return [sys.executable, "-I", "-S", "-c", LISTEN, str(self.inside.fileno()), ports, *argv]

    def close(self) -> None:
        self.inside.close()
        self._thread.join()

    def _serve(self) -> None:
        with self._outside, selectors.DefaultSelector() as selector, ExitStack() as listeners:
            for descriptor in socket.recv_fds(self._outside, 1, 2 * len(self._ports))[1]:
                listener = listeners.enter_context(socket.socket(fileno=descriptor))
                selector.register(listener, selectors.EVENT_READ, listener)
            selector.register(self._outside, selectors.EVENT_READ)
            while True:
                for key, _ in selector.select():
                    if key.data is None:
                        return
                    with suppress(ConnectionError):
                        threading.Thread(target=_carry_out, args=(key.data.accept()[0],), daemon=True).start()


def _carry_out(inside: socket.socket) -> None:
    with inside, suppress(OSError), socket.create_connection(("localhost", inside.getsockname()[1])) as host:
        carry(inside, host)


def carry(client: socket.socket, server: socket.socket) -> None:
    answers = threading.Thread(target=_copy, args=(server, client), daemon=True)
    answers.start()
    _copy(client, server)
    answers.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while chunk := source.recv(65_536):
            target.sendall(chunk)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
