"""Every marimo tab is a thread of one process. All share this connection, so no run depends on a tab."""

import atexit
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from felix.client.connection import Connection, Duty, connect
from felix.domain.errors import Locked
from felix.home.paths import Home

_connections: dict[Home, Connection] = {}
_connecting = threading.Lock()
_this_tab = threading.local()


def board_connection() -> Connection:
    home = Home.locate()
    with _connecting:
        if home not in _connections:
            _connections[home] = Connection(home, Duty.BOARD)
            # Notebooks load off the main thread, where no signal handler can be set.
            atexit.register(_connections[home].close)
        return _connections[home]


def reading_connection() -> Connection:
    """This process's own if it has one, and otherwise one that keeps no lock between calls."""
    if (is_welcome := getattr(_this_tab, "is_welcome", None)) and not is_welcome():
        raise Locked
    home = Home.locate()
    return _connections.get(home) or connect()


def read_only_while(is_welcome: Callable[[], bool]) -> None:
    """For this thread, which runs one tab's cells. They rerun without passing the gate again."""
    _this_tab.is_welcome = is_welcome


@contextmanager
def hosting() -> Iterator[None]:
    """For a command that makes many calls: the database is opened once, and others are served meanwhile."""
    home = Home.locate()
    with connect(Duty.HOST) as _connections[home]:
        try:
            yield
        finally:
            del _connections[home]
