"""Links between the notebooks. `felix board` serves them all; plain `marimo run` serves only one."""

import atexit
import re
import subprocess
import sys
import threading

from felix.domain.errors import FelixError

SERVED = ("run", "history")

serves_all = threading.Event()
_starting = threading.Lock()
_helper: list[tuple[subprocess.Popen[str], str]] = []


def notebook_address(name: str) -> str | None:
    return f"/{name}/" if serves_all.is_set() else None


def served_address(name: str, query: str) -> str:
    """Where this server has no such page, a second one is started, which ends with this process."""
    if address := notebook_address(name):
        return f"{address}?{query}"
    with _starting:
        if not _helper or _helper[-1][0].poll() is not None:
            _helper.append(_start_helper())
        origin = _helper[-1][1].partition("/#")[0]  # The rest is the owner's key. A page brings its own.
    return f"{origin}/{name}/?{query}"


def _start_helper() -> tuple[subprocess.Popen[str], str]:
    argv = [sys.executable, "-P", "-m", "felix", "board", "--headless", "--port", "0", "--until-input-ends"]
    helper = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert helper.stdout is not None
    atexit.register(helper.terminate)
    for line in helper.stdout:
        if link := re.search(r"http://\S+", line):
            return helper, link[0]
    raise FelixError("The notebooks could not be served. Start the board with `felix` to have them.")
