"""Links between the notebooks. `felix board` serves them all; plain `marimo run` serves only one."""

import atexit
import threading
from contextlib import ExitStack

from felix.domain.errors import FelixError
from felix.home.children import Child, start_serving

SERVED = ("run", "history")

serves_all = threading.Event()
_starting = threading.Lock()
_helpers: list[Child] = []
_lifetime = ExitStack()
atexit.register(_lifetime.close)


def notebook_address(name: str) -> str | None:
    return f"/{name}/" if serves_all.is_set() else None


def served_address(name: str, query: str) -> str:
    """Where this server has no such page, a second one is started, which ends with this process."""
    if address := notebook_address(name):
        return f"{address}?{query}"
    with _starting:
        if not _helpers or _helpers[-1].process.poll() is not None:
            _helpers.append(start_serving(_lifetime, "board", "--port", "0"))
        link = _helpers[-1].link
    if not link:
        raise FelixError("The notebooks could not be served. Start the board with `felix` to have them.")
    origin = link.partition("/#")[0]  # The rest is the owner's key. A page brings its own.
    return f"{origin}/{name}/?{query}"
