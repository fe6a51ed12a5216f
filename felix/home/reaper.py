"""Ends Felix's child processes if Felix is killed. Run as a script, it is the process that stands watch."""

import functools
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_telling = threading.Lock()


@contextmanager
def watched(group: int) -> Iterator[None]:
    """While this lasts, the process group ends if this process does."""
    _tell(f"+{group}\n")
    try:
        yield
    finally:
        _tell(f"-{group}\n")


def _tell(line: str) -> None:
    with _telling, suppress(BrokenPipeError):
        os.write(_pipe_to_watcher(), line.encode())


@functools.cache
def _pipe_to_watcher() -> int:
    """No file or running Popen is kept: each would warn as Python exits, and a warning then can hang."""
    heard, told = os.pipe()
    watcher = subprocess.Popen(
        [sys.executable, "-I", "-S", __file__],
        stdin=heard,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={},
        start_new_session=True,
    )
    watcher.returncode = 0
    os.close(heard)
    return told


def _stand_watch() -> None:
    groups: set[int] = set()
    for line in sys.stdin:  # Ends when Felix does, however it does.
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    # Asked first, git removes its lock files.
    for ending in (signal.SIGTERM, signal.SIGKILL) if groups else ():
        for group in groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, ending)
        time.sleep(0.2)


if __name__ == "__main__":
    _stand_watch()
