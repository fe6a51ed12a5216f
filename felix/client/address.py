"""Which board to call, and as whom."""

import os
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from felix.domain.errors import FelixError


class Address(NamedTuple):
    origin: str | None = None  # None for this machine's own board.
    key: str | None = None  # None for its owner.


def address_of(url: str | None = None, token: str | None = None) -> Address:
    """What is not given comes from FELIX_URL and FELIX_TOKEN. A whole link holds both."""
    if url is None:
        url, token = os.environ.get("FELIX_URL", ""), token or os.environ.get("FELIX_TOKEN", "").strip()
    if not (url := url.strip()):
        return Address(key=token or None)
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
        raise FelixError("A board's address must look like https://felix.example.com or http://HOST:2727.")
    if not (key := token or parse_qs(parts.fragment).get("key", [""])[0]):
        raise FelixError(f"The board at {parts.netloc} needs your token. Put it in FELIX_TOKEN.")
    return Address(f"{parts.scheme}://{parts.netloc}", key)
