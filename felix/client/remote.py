"""Call a Felix in another process: the owner of this machine's database, or a board elsewhere."""

import http.client
import json
import threading
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from felix.domain.errors import FelixError, Forbidden, Locked
from felix.domain.limits import LARGEST_REQUEST_BYTES

CONNECT_SECONDS = 10
REUSE_SECONDS = 2  # Well within the time for which the server keeps an idle connection.

_idle = threading.local()


class NotDelivered(Exception):
    """The server did not take the command, so sending it again is safe."""


class OwnerLeft(FelixError):
    def __init__(self) -> None:
        super().__init__("The running Felix ended before it answered. Check whether the change was made.")


def post(origin: str, key: str, name: str, arguments: Mapping[str, Any], *, only_reads: bool) -> Any:
    """A change never goes over a used connection, whose end would leave it unknown whether it was made."""
    if not (key.isascii() and key.isprintable()):
        raise Locked
    if len(sent := json.dumps(arguments).encode()) > LARGEST_REQUEST_BYTES:
        # The server would refuse it unread, which looks from here as if it had ended.
        raise FelixError(f"The request has {len(sent):,} bytes, and the limit is {LARGEST_REQUEST_BYTES:,}.")
    used_at, used_for, connection = vars(_idle).pop("last", (0, None, None))
    if not (connection and only_reads and used_for == origin and time.monotonic() < used_at + REUSE_SECONDS):
        if connection:
            connection.close()
        connection = _connect(origin)
    try:
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        connection.request("POST", f"/api/{quote(name, safe='')}", sent, headers)
        response = connection.getresponse()
        body = response.read()
    except (OSError, http.client.HTTPException) as error:
        connection.close()
        raise OwnerLeft from error
    _idle.last = (time.monotonic(), origin, connection)
    return _result(origin, response, body)


def _connect(origin: str) -> http.client.HTTPConnection:
    # http.client, because it imports in no time, and takes the key to no proxy and through no redirect.
    parts = urlsplit(origin)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    try:
        connection = kind(parts.netloc, timeout=CONNECT_SECONDS)
        connection.connect()
    except (OSError, http.client.InvalidURL, UnicodeError) as error:
        raise NotDelivered(str(error)) from error
    connection.sock.settimeout(None)
    return connection


def _result(origin: str, response: http.client.HTTPResponse, body: bytes) -> Any:
    if response.status == 503:
        raise NotDelivered("It is not in service.")
    if response.status == 410:
        raise OwnerLeft
    is_json = response.getheader("Content-Type") == "application/json"
    answer = json.loads(body) if is_json else {}
    if "result" in answer:
        return answer["result"]
    if "error" not in answer:
        raise FelixError(
            f"{origin} answered {response.status} {response.reason}, and not as a Felix board does."
        )
    if response.status == 401:
        raise Locked
    raise (Forbidden if response.status == 403 else FelixError)(answer["error"])
