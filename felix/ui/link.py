"""The link that unlocks the board. The key follows `#`, so it reaches no server log."""

import secrets
import sys

import marimo
import psutil

from felix.home.keys import access_key
from felix.home.paths import Home

_announced: set[int] = set()
_unused_codes: set[str] = set()


def unlock_link(home: Home, host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    link = f"http://{f'[{host}]' if ':' in host else host}:{port}/#key={access_key(home)}"
    _announced.add(port)
    return link


def single_use(link: str) -> str:
    """For the browser's command line, which other users of this machine can read."""
    _unused_codes.add(code := secrets.token_urlsafe(24))
    return f"{link.partition('#')[0]}#code={code}"


def redeem(code: object) -> bool:
    try:
        _unused_codes.remove(str(code))
    except KeyError:
        return False
    return True


def announce_under_marimo(home: Home) -> None:
    """The visitor names the port, so it counts only if this process listens on it."""
    if (request := marimo.app_meta().request) is None or (port := request.base_url["port"]) in _announced:
        return
    for socket in psutil.Process().net_connections("tcp"):
        if socket.status == psutil.CONN_LISTEN and socket.laddr and socket.laddr.port == port:
            is_by_name = request.base_url["hostname"] == "localhost"
            link = unlock_link(home, "localhost" if is_by_name else socket.laddr.ip, socket.laddr.port)
            # marimo keeps a cell's `print` for the notebook.
            print(f"Open the Felix board: {link}", file=sys.__stdout__, flush=True)
            return
