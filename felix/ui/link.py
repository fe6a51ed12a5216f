"""The link that unlocks the board. The key follows `#`, so it reaches no server log."""

import ipaddress
import secrets
import sys
from socket import AF_INET
from typing import NamedTuple

import marimo
import psutil

from felix.home.keys import access_key
from felix.home.paths import Home
from felix.server.guard import LOOPBACK

TAILSCALE = ipaddress.ip_network("100.64.0.0/10")
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "bridge")

_announced: set[int] = set()
_unused_codes: set[str] = set()


class Links(NamedTuple):
    here: str
    phone: str | None  # Only if the board can be reached from elsewhere.


def links_to(home: Home, host: str, port: int, url: str | None) -> Links:
    outside = _outside_address() if host == "0.0.0.0" else None if host in (*LOOPBACK, "::") else host
    origin = url or (outside and _origin(outside, port))
    return Links(unlock_link(home, host, port), origin and f"{origin}/mobile#key={access_key(home)}")


def unlock_link(home: Home, host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    _announced.add(port)
    return f"{_origin(host, port)}/#key={access_key(home)}"


def _origin(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _outside_address() -> str | None:
    """The local network's before Tailscale's, and no container's."""
    states = psutil.net_if_stats()
    found = [
        ipaddress.ip_address(each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == AF_INET and name in states and states[name].isup and not name.startswith(VIRTUAL)
    ]
    usable = [each for each in found if not each.is_loopback and not each.is_link_local]
    return next((str(each) for each in sorted(usable, key=TAILSCALE.__contains__)), None)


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
