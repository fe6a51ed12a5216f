"""Every marimo tab is a thread of one process. All share this connection, so no run depends on a tab."""

import atexit
import threading

from felix.client.connection import Connection, Role
from felix.home.paths import Home

_connections: dict[Home, Connection] = {}
_connecting = threading.Lock()


def board_connection() -> Connection:
    home = Home.locate()
    with _connecting:
        if home not in _connections:
            _connections[home] = Connection(home, Role.BOARD)
            # Notebooks load off the main thread, where no signal handler can be set.
            atexit.register(_connections[home].close)
        return _connections[home]
